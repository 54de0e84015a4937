package react_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/react"
)

// A corridor is won by digging at 2, and lost by digging elsewhere. It allows one
// episode at a time.
type corridor struct {
	resets, at int
	open       bool
	drifts     bool
}

func (c *corridor) Reset(context.Context, string, int64) (ramify.Episode, ramify.Observation, error) {
	if c.open {
		return nil, ramify.Observation{}, errors.New("one at a time")
	}
	c.resets, c.at, c.open = c.resets+1, 0, true
	return c, c.view(), nil
}

func (c *corridor) view() ramify.Observation {
	seen := ramify.Observation{Text: fmt.Sprint("You are at ", c.at), Actions: []string{"on", "back", "dig", "say[…]"}}
	if c.drifts {
		seen.Text += fmt.Sprint(" on day ", c.resets)
	}
	return seen
}

func (c *corridor) Step(_ context.Context, action string) (ramify.Observation, error) {
	switch action {
	case "dig":
		return ramify.Observation{Text: "You dig.", Done: true, Reward: map[int]float64{2: 1}[c.at]}, nil
	case "break":
		return ramify.Observation{}, errors.New("the roof fell")
	}
	c.at += map[string]int{"on": 1, "back": -1}[action]
	return c.view(), nil
}

func (c *corridor) Close() error {
	c.open = false
	return nil
}

func script(replies string) *modeltest.Fake { return modeltest.Script(strings.Split(replies, "|")...) }

func TestEnvironment(t *testing.T) {
	for _, tt := range []struct {
		name, replies string
		agent         react.Agent
		steps         int
		reason        string
	}{
		{name: "thoughts stand where the model puts them", replies: "think: Twice on.|on|Thought: Once more.\nAction: on|say[hello]|dig", steps: 5},
		{name: "an unreadable reply is no step", replies: "I am lost, sorry.|on|on|dig", steps: 3},
		{name: "Act takes no thought", agent: react.Agent{Style: react.Act}, replies: "think: Hm.|on|on|dig", steps: 3},
		{name: "no reward is no success", replies: "dig", steps: 1, reason: "reward of 0"},
		{name: "the limit counts thoughts", agent: react.Agent{MaxSteps: 3}, replies: "think: Hm.|on", steps: 3, reason: "limit of 3 steps"},
		{name: "a loop stops at its fourth repeat", replies: "wait", steps: 4, reason: "kept repeating"},
		{name: "so does one of thoughts", replies: "think: Hm.", steps: 4, reason: "kept repeating"},
		{name: "after another move nothing is a repeat", replies: strings.Repeat("on|back|", 5) + "on|on|dig", steps: 13},
		{name: "coming back after news is no loop", replies: "wait|say[a]|wait|say[b]|wait|say[c]|wait|on|on|dig", steps: 10},
	} {
		t.Run(tt.name, func(t *testing.T) {
			env := &corridor{}
			tt.agent.Env = env
			r := solve(t, script(tt.replies), tt.agent, nil)
			holds(t, "reason", r.Reason, tt.reason)
			equal(t, "steps", len(r.Path()), tt.steps)
			equal(t, "won", r.Metrics["reward"] == 1, tt.reason == "")
			equal(t, "episodes, and whether one is open", fmt.Sprint(env.resets, env.open), "1 false")
		})
	}
}

func TestAnAgentThatCirclesIsTold(t *testing.T) {
	m := script("on|back|on|back|dig")
	solve(t, m, react.Agent{Env: &corridor{}}, nil)
	holds(t, "last message", lastMessage(m), "repeating yourself")
}

// A house has rooms that are reached by name. What the agent holds shows only in its valid actions.
type house struct{ holds bool }

func (h *house) Reset(context.Context, string, int64) (ramify.Episode, ramify.Observation, error) {
	seen, err := h.Step(context.Background(), "enter")
	return h, seen, err
}

func (h *house) Step(_ context.Context, action string) (ramify.Observation, error) {
	h.holds = h.holds || action == "take"
	actions := []string{"hall", "attic", "cellar", "shed", map[bool]string{false: "take", true: "drop"}[h.holds]}
	return ramify.Observation{Text: "Done: " + action, Actions: actions}, nil
}

func (*house) Close() error { return nil }

func TestASecondLapIsACircle(t *testing.T) {
	for replies, circles := range map[string]bool{
		"hall|attic|cellar|hall":       false,
		"hall|attic|cellar|hall|attic": true,
		"hall|attic|take|hall|attic":   false, // it now holds something
	} {
		m := script(replies + "|look")
		solve(t, m, react.Agent{Env: &house{}, MaxSteps: strings.Count(replies, "|") + 2}, nil)
		equal(t, replies+": told", strings.Contains(lastMessage(m), "repeating yourself"), circles)
		equal(t, replies+": barred", !strings.Contains(lastRequest(m).Grammar, "attic"), circles)
	}
}

func TestOnlyThePapersAgentMayActWithoutAThought(t *testing.T) {
	for _, paper := range []bool{false, true} {
		m := script("on|dig")
		solve(t, m, react.Agent{Env: &corridor{}, Paper: paper}, nil)
		equal(t, "must think", strings.HasPrefix(lastRequest(m).Grammar, `root ::= "Thought: "`), !paper)
		equal(t, "a thought is optional", strings.Contains(lastRequest(m).Grammar, `"\n")?`), paper)
	}
}

func TestAnEpisodeIsRebuiltFromItsPath(t *testing.T) {
	for _, drifts := range []bool{false, true} {
		env := &corridor{drifts: drifts}
		agent := react.Agent{Env: env}
		runner := ramify.Runner{Model: script("on|on|dig"), Journal: &ramify.MemoryJournal{}, Budget: ramify.Budget{Requests: 2}}
		ended(t, ramify.Unsolved)(runner.Run(t.Context(), agent, ramify.Job{ID: "r"}))
		runner.Budget.Requests = 3
		r := ended(t, ramify.Answered)(runner.Resume(t.Context(), agent, ramify.Job{ID: "r"}))
		equal(t, "warned", len(r.Warnings) > 0, drifts)
		ended(t, ramify.Answered)(runner.Replay(t.Context(), agent, "r"))
		equal(t, "episodes", env.resets, 2)
	}
}

func TestABrokenEnvironmentFailsTheRun(t *testing.T) {
	r := ended(t, ramify.Failed)((&ramify.Runner{Model: script("break")}).Run(t.Context(), react.Agent{Env: &corridor{}}, ramify.Job{}))
	holds(t, "reason", r.Reason, "the roof fell")
}

func TestEachStyleSeesItsOwnThoughts(t *testing.T) {
	const example = "A hall.\nThought: Plan.\nMonologue: Goal.\nAction: on\nObservation: The end."
	for style, want := range map[react.Style]string{react.ReAct: "Thought: Plan.\nAction: on", react.Monologue: "Thought: Goal.\nAction: on", react.Act: "Action: on"} {
		m := script("dig")
		solve(t, m, react.Agent{Env: &corridor{}, Style: style, Examples: []string{example}}, nil)
		req := lastRequest(m)
		equal(t, "example", req.Messages[2].Content, want)
		equal(t, "messages", len(req.Messages), 4) // no two of the user's in a row
		equal(t, "the grammar has a thought", strings.Contains(req.Grammar, "Thought"), style != react.Act)
		holds(t, "grammar", req.Grammar, `("dig") | ("say[")`)
	}
}

func TestAPlainAgentIsNotShownTheValidActions(t *testing.T) {
	for _, plain := range []bool{false, true} {
		m := script("dig")
		solve(t, m, react.Agent{Env: &corridor{}, Paper: plain}, nil)
		equal(t, "shown", strings.Contains(text(lastRequest(m))+lastRequest(m).Grammar, "back"), !plain)
	}
}
