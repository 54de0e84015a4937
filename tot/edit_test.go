package tot_test

import (
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tot"
)

func TestEditingATree(t *testing.T) {
	w := world{
		next:     table{"start": "a b", "a": "lose-a", "b": "lose-b", "mine": "win"},
		verdicts: table{"a": "sure", "lose-a": "sure", "lose-b": "sure", "win": "sure", "mine": "impossible"},
	}
	for _, search := range []tot.Search{tot.BFS{Breadth: 1}, tot.DFS{}, tot.BestFirst{Breadth: 1}, tot.MCTS{}} {
		for _, tt := range []struct {
			at               string
			change           ramify.Change
			children, answer string
		}{
			{"0.0", ramify.Change{Edit: ramify.Replace, Thought: "mine"}, "mine b", "win"},
			{"0.0", ramify.Change{Edit: ramify.Insert, Thought: "mine"}, "mine b a", "win"},
			{"0.1", ramify.Change{Edit: ramify.Replace, Thought: "mine"}, "a mine", "win"}, // though the judge is sure of another
			{"0.0", ramify.Change{Edit: ramify.Drop}, "a b", "lose-b"},
			{"0.0", ramify.Change{Edit: ramify.Replace, Thought: "bad"}, "bad b", "lose-b"},
		} {
			tr, m := tree{Thoughts: named, Search: search}, w.model()
			runner := ramify.Runner{Model: w.model(), Journal: &ramify.MemoryJournal{}}
			if _, err := runner.Run(t.Context(), tr, ramify.Job{ID: "r"}); err != nil {
				t.Fatal(err)
			}
			runner.Model = m
			r, err := runner.Fork(t.Context(), tr, ramify.Job{}, ramify.Fork{From: "r", At: tt.at, Change: tt.change})
			if err != nil {
				t.Fatal(err)
			}
			var children []string
			for _, n := range r.Nodes {
				if n.Parent == "0" {
					children = append(children, n.Thought)
				}
			}
			if got := strings.Join(children, " "); got != tt.children || r.Answer != tt.answer || (len(r.Warnings) > 0) != (tt.change.Thought == "bad") {
				t.Errorf("%T, %+v: children %q, answer %q, warnings %q", search, tt, got, r.Answer, r.Warnings)
			}
			for _, req := range m.Requests() {
				if req.State == "start" || req.Role == "value" && req.State == "b" {
					t.Errorf("%T, %+v: %s of %s was asked again", search, tt, req.Role, req.State)
				}
			}
		}
	}
}
