package chain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/chain"
	"github.com/ramify/ramify/model/modeltest"
)

func ExampleSelfConsistency() {
	runner := ramify.Runner{Model: modeltest.Script( // a stand-in for a real model
		"Three boxes and four eggs.\nAnswer: 7",
		"3 * 4 = 12\nAnswer: 12",
		"4 + 4 + 4\nAnswer: twelve",
	)}
	job := ramify.Job{Problem: "How many eggs are in 3 boxes of 4?"}
	result, err := runner.Run(context.Background(), chain.SelfConsistency{Samples: 3}, job)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Answer)
	// Output: 12
}
