package tot_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/tot"
)

// A search over a state type of one's own, here an int.
func Example() {
	tree := tot.Tree[int]{Thoughts: tot.Thoughts[int]{
		Step: `"add 3" or "double"`,
		Next: func(n int, thought string) (int, error) {
			switch thought {
			case "add 3":
				return n + 3, nil
			case "double":
				return 2 * n, nil
			}
			return 0, errors.New("there is no such move")
		},
		Answer: func(n int) (string, bool) { return fmt.Sprint(n), n == 12 },
	}}

	// A stand-in for a real model.
	model := &modeltest.Fake{Reply: func(req ramify.Request) string {
		if req.Role == "propose" {
			return "double\nadd 3\nadd 12"
		}
		return "Verdict: likely"
	}}

	runner := ramify.Runner{Model: model}
	result, err := runner.Run(context.Background(), tree, ramify.Job{Problem: "Get from 0 to 12."})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range result.Path() {
		fmt.Println(step.Thought, "->", step.State)
	}
	// Output:
	// add 3 -> 3
	// double -> 6
	// double -> 12
}
