package ramify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
)

// untilRight is a strategy that samples until the check accepts an answer.
type untilRight struct{}

func (untilRight) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	for {
		n := root.Add("")
		resp, err := n.Generate(ctx, "answer", ramify.Prompt(root.Problem()))
		if err != nil {
			return nil, err
		}
		if len(resp.Replies) == 0 { // a recording may hold none
			return nil, ramify.ErrUnsolved
		}
		if ok, err := n.Submit(ctx, resp.Replies[0].Text); ok || err != nil {
			return n, err
		}
	}
}

func Example() {
	ctx := context.Background()
	runner := ramify.Runner{Model: modeltest.Script("41", "42"), Journal: &ramify.MemoryJournal{}}
	res, err := runner.Run(ctx, untilRight{}, ramify.Job{
		Problem: "What is 6 times 7?",
		Check: func(_ context.Context, answer string) (string, error) {
			if answer != "42" {
				return "that is not the product", nil
			}
			return "", nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("run:", res.Answer, res.Verified, res.Spent.Requests)

	if res, err = runner.Replay(ctx, untilRight{}, res.ID); err != nil {
		log.Fatal(err)
	}
	fmt.Println("replay:", res.Answer, res.Verified, res.Spent.Requests)
	// Output:
	// run: 42 true 2
	// replay: 42 true 0
}
