package react_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/chain"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/react"
)

func TestAVoteThatTheBudgetCutShortGoesOnUnderALargerOne(t *testing.T) {
	// Chains disagree and are long; the agent's steps are short.
	m := modeltest.Func(func(_ context.Context, req *ramify.Request) (*ramify.Response, error) {
		if req.Role != "cot" {
			return &ramify.Response{Replies: []ramify.Reply{{Text: "Action: read[x]"}}}, nil
		}
		resp := &ramify.Response{}
		for i := range min(req.N, 2) {
			resp.Replies = append(resp.Replies, ramify.Reply{Text: fmt.Sprint("So.\nAnswer: ", req.Sample+i)})
			resp.OutputTokens += 1000
		}
		return resp, nil
	})
	rejects := func(context.Context, string) (string, error) { return "wrong", nil }
	s := react.VoteThen{Vote: chain.SelfConsistency{Samples: 7}, Agent: react.Agent{Tools: always("!"), Paper: true, MaxSteps: 2}}
	for _, check := range []ramify.Check{nil, rejects} {
		job := ramify.Job{ID: "r", Problem: question, Check: check}
		want := ended(t, ramify.Unsolved)((&ramify.Runner{Model: m}).Run(t.Context(), s, job))
		for tokens := 2500; tokens < 12_000; tokens += 500 {
			runner := ramify.Runner{Model: m, Journal: &ramify.MemoryJournal{}, Budget: ramify.Budget{Tokens: tokens}}
			ended(t, ramify.Unsolved)(runner.Run(t.Context(), s, job))
			runner.Budget.Tokens = 0
			got := ended(t, ramify.Unsolved)(runner.Resume(t.Context(), s, job))
			kept, _ := runner.Journal.Load(t.Context(), job.ID)
			if diff := cmp.Diff(got.Nodes, kept.Nodes, cmpopts.IgnoreUnexported(ramify.Node{})); diff != "" || len(got.Nodes) != len(want.Nodes) {
				t.Errorf("after %d tokens, %d nodes for %d; the journal differs:\n%s", tokens, len(got.Nodes), len(want.Nodes), diff)
			}
		}
	}
}

func TestLATSHasNoEffectOnTheStrengthOfTooFewSamples(t *testing.T) {
	oneAtATime := modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) {
		return &ramify.Response{Replies: []ramify.Reply{{Text: "Action: read[x]"}}}, nil
	})
	runner := ramify.Runner{Model: oneAtATime, Budget: ramify.Budget{Requests: 1}}
	got, err := runner.Run(t.Context(), react.LATS{Agent: react.Agent{Tools: always("!"), Paper: true}}, ramify.Job{Problem: question})
	if err != nil || !got.OutOfBudget {
		t.Errorf("the run is %s (%s), %v", got.Status, got.Reason, err)
	}
}
