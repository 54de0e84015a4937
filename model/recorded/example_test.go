package recorded_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/recorded"
)

func Example() {
	m, err := recorded.Open("testdata/replies.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	// In a run, the Runner fills in Task and Problem.
	resp, err := m.Generate(context.Background(), &ramify.Request{Task: "game24", Problem: "1 2 3 4", Role: "value", State: "3 3 4", N: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range resp.Replies {
		fmt.Println(r.Text)
	}
	fmt.Println("no more:", resp.Final)
	// Output:
	// likely
	// sure
	// no more: true
}
