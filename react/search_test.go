package react_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/chain"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/react"
	"github.com/ramify/ramify/tool"
)

// byRole gives each role its replies in turn. A judge is sure of what holds the word in sure.
func byRole(replies map[string]string, sure string) *modeltest.Fake {
	return &modeltest.Fake{Reply: func(req ramify.Request) string {
		if req.Role == "value" {
			return map[bool]string{true: "sure", false: "impossible"}[strings.Contains(req.Messages[1].Content, sure)]
		}
		list := strings.Split(replies[req.Role], "|")
		return list[min(req.Sample, len(list)-1)]
	}}
}

func TestHybrids(t *testing.T) {
	agent, vote := react.Agent{Tools: []ramify.Tool{echo("echo")}, MaxSteps: 2}, chain.SelfConsistency{Samples: 4}
	plain := agent
	plain.Paper = true
	for _, tt := range []struct {
		name            string
		strategy        ramify.Strategy
		act, cot        string
		answer, warning string
		requests        int
	}{
		{"an agent that answers needs no vote", react.ThenVote{Agent: agent, Vote: vote}, "echo[a]|finish[x]", "y", "x", "", 2},
		{"one that runs out of steps gives way to it", react.ThenVote{Agent: agent, Vote: vote}, "echo[a]|echo[b]", "y|z|z|z", "z", "model alone", 3},
		{"a majority needs no agent", react.VoteThen{Vote: vote, Agent: agent}, "finish[x]", "y|Y|z|y", "y", "", 1},
		{"half is no majority", react.VoteThen{Vote: vote, Agent: agent}, "finish[x]", "y|y|z|z", "x", "", 2},
		{"but in the paper", react.VoteThen{Vote: vote, Agent: plain}, "finish[x]", "y|y|z|z", "y", "", 1},
		{"unreadable chains are no votes", react.VoteThen{Vote: vote, Agent: agent}, "finish[x]", "y|", "x", "", 2},
		{"the commonest answer is the last resort", react.VoteThen{Vote: vote, Agent: agent}, "echo[a]", "w|y|y|z", "y", "without a majority", 3},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := solve(t, byRole(map[string]string{"act": tt.act, "cot": tt.cot}, ""), tt.strategy, nil)
			equal(t, "answer", r.Answer, tt.answer)
			equal(t, "requests", r.Usage.Requests, tt.requests)
			holds(t, "warnings", strings.Join(r.Warnings, ""), tt.warning)
		})
	}
}

func TestLATS(t *testing.T) {
	isSea := func(_ context.Context, answer string) (string, error) {
		return map[bool]string{false: "too small"}[answer == "sea"], nil
	}
	for _, tt := range []struct {
		name, act, sure string
		check           ramify.Check
		actions         string
		status          ramify.Status
		requests        int
	}{
		{"an easy problem costs one attempt", "finish[sea]", "", isSea, "finish[sea]", ramify.Answered, 1},
		{"and without a check one verdict", "finish[sea]", "sea", nil, "finish[sea]", ramify.Answered, 2},
		// The attempt, a verdict, a reflection, three samples, two verdicts, the answer, a verdict.
		{"a failure branches, and the judge picks the branch", "finish[lake]|finish[lake]|echo[bad]|echo[good]|finish[sea]", "good", nil, "echo[good] finish[sea]", ramify.Answered, 8},
		{"a checked answer among the samples ends it at once", "finish[lake]|echo[a]|finish[sea]", "", isSea, "finish[sea]", ramify.Answered, 3},
		{"with no new action to try it gives up", "finish[lake]", "", isSea, "finish[lake]", ramify.Unsolved, 3},
		{"or keeps an answer that only the judge doubts", "finish[lake]", "sea", nil, "finish[lake]", ramify.Answered, 4},
	} {
		t.Run(tt.name, func(t *testing.T) {
			m := byRole(map[string]string{"act": tt.act, "reflect": "Look further."}, tt.sure)
			runner, lats := ramify.Runner{Model: m, Journal: &ramify.MemoryJournal{}}, react.LATS{Agent: react.Agent{Tools: []ramify.Tool{echo("echo")}}}
			r := ended(t, tt.status)(runner.Run(t.Context(), lats, ramify.Job{Check: tt.check}))
			equal(t, "actions", actions(r), tt.actions)
			equal(t, "requests", r.Usage.Requests, tt.requests)
			equal(t, "replayed", actions(ended(t, tt.status)(runner.Replay(t.Context(), lats, r.ID))), tt.actions)
			for _, req := range m.Requests() {
				if req.N > 1 {
					holds(t, "prompt after a failure", text(req), "Look further.")
				}
			}
		})
	}
}

func TestEachBranchHasItsOwnEpisode(t *testing.T) {
	for _, blind := range []bool{false, true} {
		m := byRole(map[string]string{"act": "dig|back|on|say[a]|on|dig"}, "at 1")
		r := solve(t, m, react.LATS{Agent: react.Agent{Env: &corridor{}}, Blind: blind}, nil)
		equal(t, "actions", actions(r), "move[on] move[on] move[dig]")
		equal(t, "reward", r.Metrics["reward"], 1)
		equal(t, "labelled", strings.Contains(strings.Join(r.Warnings, ""), "saw the environment's reward"), !blind)
		for _, req := range m.Requests() {
			if blind && strings.Contains(text(req), "reward") {
				t.Errorf("a blind search was told:\n%s", text(req))
			}
		}
	}
}

func TestEachBranchHasItsOwnPlaceInAPage(t *testing.T) {
	m := byRole(map[string]string{"act": "search[Orla]|lookup[reach]|finish[a]|search[Orla]|search[Orla]|search[Orla]|lookup[Reach]|lookup[reach]|lookup[reach]|finish[b]"}, "finish[b]")
	r := solve(t, m, react.LATS{Agent: riverAgent(t)}, nil)
	equal(t, "actions", actions(r), "search[Orla] lookup[Reach] finish[b]")
	holds(t, "observation", r.Path()[1].Observation, "(Result 1 / 2)")
}

func TestASearchDoesNotTryToolsWithSideEffects(t *testing.T) {
	var sent atomic.Int32
	send := tool.Func(ramify.ToolSpec{Name: "send"}, func(context.Context, string) (string, error) {
		sent.Add(1)
		return "sent", nil
	})
	lats := react.LATS{Agent: react.Agent{Tools: []ramify.Tool{send}}}
	runner := ramify.Runner{Model: byRole(map[string]string{"act": "finish[no]|send[a]|send[good]|send[c]|finish[x]"}, "never"), Journal: &ramify.MemoryJournal{}}
	r := ended(t, ramify.Waiting)(runner.Run(t.Context(), lats, ramify.Job{ID: "r"}))
	equal(t, "calls before approval", sent.Load(), 0)

	runner.Approve = func(context.Context, ramify.Pending) (ramify.Decision, error) {
		return ramify.Decision{Allow: true}, nil
	}
	chosen := r.Pending.Action.String()
	r = ended(t, ramify.Answered)(runner.Resume(t.Context(), lats, ramify.Job{ID: "r"}))
	equal(t, "calls, though the judge liked no ending", sent.Load(), 1)
	equal(t, "actions", actions(r), chosen+" finish[x]")
}
