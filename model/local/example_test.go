package local_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/local"
)

// The first run downloads a runtime and weights; later runs need no network.
func Example() {
	ctx := context.Background()
	model, err := local.Start(ctx, local.Options{Notify: func(message string) { log.Print(message) }})
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	resp, err := model.Generate(ctx, &ramify.Request{
		Messages: []ramify.Message{ramify.User("Is 17 a prime number?")},
		Grammar:  `root ::= "yes" | "no"`,
	})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(model.Name(), "says", resp.Replies[0].Text)
}
