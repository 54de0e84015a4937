// Countdown searches for a way to reach a number, over a state type of its own.
//
//	OPENAI_BASE_URL=... OPENAI_API_KEY=... go run ./examples/countdown MODEL
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/openai"
	"github.com/ramify/ramify/tot"
)

type game struct {
	total  int
	unused []int
}

func play(g game, move string) (game, error) {
	op, n := "", 0
	_, err := fmt.Sscan(move, &op, &n)
	total, known := map[string]int{"add": g.total + n, "subtract": g.total - n, "times": g.total * n}[op]
	i := slices.Index(g.unused, n)
	if err != nil || !known || i < 0 {
		return g, errors.New(`write "add", "subtract" or "times", then an unused number`)
	}
	return game{total, slices.Concat(g.unused[:i], g.unused[i+1:])}, nil
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: countdown MODEL")
	}
	tree := tot.Tree[game]{Thoughts: tot.Thoughts[game]{
		Step:     `"add N", "subtract N" or "times N", where N is an unused number`,
		Start:    func(string) (game, error) { return game{7, []int{2, 3, 10}}, nil },
		Next:     play,
		Describe: func(g game) string { return fmt.Sprintf("total %d, unused %v", g.total, g.unused) },
		Answer:   func(g game) (string, bool) { return fmt.Sprint(g.total), g.total == 98 },
	}}
	model := openai.New(openai.Options{BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"), Model: os.Args[1]})
	runner := ramify.Runner{Model: model, Budget: ramify.Budget{Requests: 100}}
	result, err := runner.Run(context.Background(), tree, ramify.Job{Problem: "Bring the total to 98."})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range result.Path() {
		fmt.Println(step.Thought, "->", step.State)
	}
	if result.Status != ramify.Answered {
		log.Fatal(result.Reason)
	}
}
