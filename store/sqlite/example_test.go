package sqlite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/chain"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/store/sqlite"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "ramify")
	defer os.RemoveAll(dir)
	store, err := sqlite.Open(ctx, filepath.Join(dir, "runs.db"))
	if err != nil {
		log.Panic(err)
	}
	defer store.Close()

	runner := ramify.Runner{Model: modeltest.Script("Answer: 42"), Journal: store}
	if _, err := runner.Run(ctx, chain.IO{}, ramify.Job{ID: "first", Problem: "What is 6 times 7?"}); err != nil {
		log.Panic(err)
	}
	tree, err := store.Load(ctx, "first")
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(tree.Status, tree.Answer)
	// Output: answered 42
}
