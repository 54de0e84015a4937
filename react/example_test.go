package react_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/react"
	"github.com/ramify/ramify/tool"
)

func Example() {
	runner := ramify.Runner{Model: modeltest.Script( // a stand-in for a real model
		"Thought: Days times hours.\nAction: calculator[366 * 24]",
		"Thought: That is all.\nAction: finish[8784]",
	)}
	agent := react.Agent{Tools: []ramify.Tool{tool.Calculator()}}
	result, err := runner.Run(context.Background(), agent, ramify.Job{Problem: "How many hours has a leap year?"})
	if err != nil {
		log.Fatal(err)
	}
	first := result.Path()[0]
	fmt.Println(first.Thought, first.Action.Input, "=", first.Observation)
	fmt.Println("Answer:", result.Answer)
	// Output:
	// Days times hours. 366 * 24 = 8784
	// Answer: 8784
}
