package react_test

import (
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/react"
)

func TestEditingAThought(t *testing.T) {
	reply := func(req ramify.Request) string {
		switch prompt := text(req); {
		case strings.Contains(prompt, "right!"):
			return "Action: finish[sea]"
		case strings.Contains(prompt, "wrong!"):
			return "Action: finish[lake]"
		case strings.Contains(prompt, "the river"), strings.Contains(prompt, "ruled out this step, so take another:\nThought: It is a film."):
			return "Thought: Oh.\nAction: echo[right]"
		case strings.Contains(prompt, "first!"):
			return "Thought: It is a film.\nAction: echo[wrong]"
		}
		return "Action: echo[first]"
	}
	for _, tt := range []struct {
		change           ramify.Change
		thoughts, answer string
		requests         int
	}{
		{ramify.Change{Edit: ramify.Replace, Thought: "I mean the river."}, "|I mean the river.|", "sea", 2},
		{ramify.Change{Edit: ramify.Replace, Thought: "This.\nAction: echo[right]"}, "|This.|", "sea", 1},
		{ramify.Change{Edit: ramify.Insert, Thought: "I mean the river."}, "|I mean the river.|Oh.|", "sea", 2},
		{ramify.Change{Edit: ramify.Drop}, "|Oh.|", "sea", 2},
		{ramify.Change{Edit: ramify.Redo}, "|It is a film.|", "lake", 2},
	} {
		for _, native := range []bool{false, true} {
			agent := react.Agent{Tools: []ramify.Tool{echo("echo")}, Native: native}
			runner := ramify.Runner{Model: &modeltest.Fake{Reply: reply}, Journal: &ramify.MemoryJournal{}}
			equal(t, "first answer", ended(t, ramify.Answered)(runner.Run(t.Context(), agent, ramify.Job{ID: "r"})).Answer, "lake")
			r := ended(t, ramify.Answered)(runner.Fork(t.Context(), agent, ramify.Job{}, ramify.Fork{From: "r", At: "0.0.0", Change: tt.change}))
			var thoughts []string
			for _, n := range r.Path() {
				thoughts = append(thoughts, n.Thought)
			}
			equal(t, "thoughts", strings.Join(thoughts, "|"), tt.thoughts)
			equal(t, "answer", r.Answer, tt.answer)
			equal(t, "requests", r.Spent.Requests, tt.requests)
			equal(t, "replayed answer", ended(t, ramify.Answered)(runner.Replay(t.Context(), agent, r.ID)).Answer, tt.answer)
		}
	}
}

func TestAnUnreadableReplyCanBeEdited(t *testing.T) {
	runner := ramify.Runner{Model: script("Hm."), Journal: &ramify.MemoryJournal{}}
	equal(t, "lost to format", ended(t, ramify.Unsolved)(runner.Run(t.Context(), react.Agent{}, ramify.Job{ID: "r"})).Unreadable, true)
	edit := ramify.Fork{From: "r", At: "0.0", Change: ramify.Change{Edit: ramify.Replace, Thought: "Final Answer: x"}}
	equal(t, "answer", ended(t, ramify.Answered)(runner.Fork(t.Context(), react.Agent{}, ramify.Job{}, edit)).Answer, "x")
}
