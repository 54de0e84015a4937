package ramify_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
)

// spendthrift writes all that it may.
func spendthrift(billed *int) modeltest.Func {
	return func(_ context.Context, req *ramify.Request) (*ramify.Response, error) {
		*billed += req.MaxTokens
		return &ramify.Response{Replies: []ramify.Reply{{Text: "reply"}}, OutputTokens: req.MaxTokens}, nil
	}
}

func TestARaisedBudgetCountsRequestsThatTheRunHasYetToComeTo(t *testing.T) {
	longOrShort := strategy(func(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
		_, err := root.Generate(ctx, "long", question("q", 1, 2000))
		if errors.Is(err, ramify.ErrBudget) {
			_, err = root.Generate(ctx, "short", question("q", 1, 900))
		}
		return nil, err
	})
	billed := 0
	runner := ramify.Runner{Model: spendthrift(&billed), Journal: &ramify.MemoryJournal{}, Budget: ramify.Budget{Tokens: 1000}}
	must(t, ramify.Unsolved)(runner.Run(t.Context(), longOrShort, job))
	for _, step := range [][2]int{{2500, 900}, {3000, 2900}} {
		runner.Budget.Tokens = step[0]
		got := must(t, ramify.Unsolved)(runner.Resume(t.Context(), longOrShort, job))
		equal(t, "billed", billed, step[1])
		replayed := must(t, ramify.Unsolved)(runner.Replay(t.Context(), longOrShort, job.ID))
		equal(t, "differences of the replay", differences(got.Tree, replayed.Tree), "")
	}
}

func TestAResumeCountsWhatADeadProcessHadNotAddedUp(t *testing.T) {
	journal, saved := &ramify.MemoryJournal{}, ramify.Usage{Requests: 3, Samples: 1, InputTokens: 10, Cost: new(1.0)} // two were lost
	if err := journal.Save(t.Context(), ramify.Run{ID: job.ID, Status: ramify.Running, Usage: saved}, nil); err != nil {
		t.Fatal(err)
	}
	for key, u := range map[string]ramify.Usage{
		"0/a": {Requests: 1, Samples: 1, InputTokens: 10, Cost: new(1.0)},
		"0/b": {Requests: 1, Samples: 1, InputTokens: 20, Cost: new(2.0)},
		"0/c": {Reused: 1},
	} {
		if _, err := journal.Put(t.Context(), job.ID, ramify.Entry{Key: key, Usage: u}); err != nil {
			t.Fatal(err)
		}
	}
	idle := strategy(func(context.Context, *ramify.Node) (*ramify.Node, error) { return nil, ramify.ErrUnsolved })
	got := must(t, ramify.Unsolved)((&ramify.Runner{Model: &server{}, Journal: journal}).Resume(t.Context(), idle, job))
	equal(t, "usage", got.Usage, ramify.Usage{Requests: 3, Samples: 2, InputTokens: 30, Reused: 1, Cost: new(3.0)})
}

func TestAFailureDoesNotShrinkTheRequestsThatWaitForIt(t *testing.T) {
	search, budget := bush{width: 2, depth: 1, samples: 4}, ramify.Budget{Tokens: 1000}
	want := must(t, ramify.Answered)((&ramify.Runner{Model: &server{delay: instantly}, Budget: budget}).Run(t.Context(), search, job))

	m := &server{delay: instantly, deaf: true, fail: func(req *ramify.Request) error {
		if req.State == "0/0" {
			return errBoom
		}
		return nil
	}}
	runner := ramify.Runner{Model: m, Journal: &ramify.MemoryJournal{}, Budget: budget}
	must(t, ramify.Failed)(runner.Run(t.Context(), search, job))
	m.fail = nil
	got := must(t, ramify.Answered)(runner.Resume(t.Context(), search, job))
	equal(t, "differences from a run without the failure", differences(want.Tree, got.Tree), "")
}

func instantly(*ramify.Request) time.Duration { return 0 }
