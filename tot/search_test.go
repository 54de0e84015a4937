package tot_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tot"
)

// A spy notes the batches of states that a search expands.
type spy struct {
	tot.Space
	inner   tot.Search
	batches []string
}

func (s *spy) Search(ctx context.Context, space tot.Space) (*ramify.Node, error) {
	s.Space = space
	return s.inner.Search(ctx, s)
}

func (s *spy) Expand(ctx context.Context, nodes ...*ramify.Node) ([]*ramify.Node, error) {
	var states []string
	for _, n := range nodes {
		states = append(states, n.State)
	}
	s.batches = append(s.batches, strings.Join(states, "+"))
	return s.Space.Expand(ctx, nodes...)
}

func TestOrderOfSearch(t *testing.T) {
	fork := world{
		table{"start": "a b c", "a": "a1", "b": "b1", "c": "c1", "a1": "win"},
		table{"b": "sure", "c": "impossible"},
	}
	hidden := world{table{"start": "a b", "a": "win"}, table{"a": "impossible"}}
	late := world{next: table{"start": "a | b", "b": "win"}}
	deep := world{next: table{"start": "a b", "a": "a1", "a1": "a2", "a2": "win"}}
	doubted := world{table{"start": "win1 a", "a": "win2"}, table{"a": "sure", "win2": "sure"}}

	for _, tt := range []struct {
		name     string
		search   tot.Search
		world    world
		expanded string
		answer   string // empty if unsolved
	}{
		{"BFS keeps the best of each level", tot.BFS{Breadth: 2}, fork, "start b+a b1+a1", "win"},
		{"BFS never returns to what it dropped", tot.BFS{Breadth: 1}, fork, "start b b1", ""},
		{"BFS keeps five by default", tot.BFS{}, world{next: table{"start": "a b c d e f"}}, "start a+b+c+d+e", ""},
		{"BFS stops at its depth", tot.BFS{Depth: 2}, deep, "start a+b", ""},
		{"BFS goes on while an answer is outranked", tot.BFS{}, doubted, "start a", "win2"},
		{"BFS falls back on an outranked answer", tot.BFS{Depth: 1}, doubted, "start", "win1"},

		{"DFS follows the best and backtracks", tot.DFS{}, fork, "start b b1 a a1", "win"},
		{"DFS prunes the impossible", tot.DFS{}, hidden, "start b", ""},
		{"DFS with NoPrune tries it last", tot.DFS{NoPrune: true}, hidden, "start b a", "win"},
		{"DFS with NoBacktrack ends at a dead end", tot.DFS{NoBacktrack: true}, fork, "start b b1", ""},
		{"DFS with NoBacktrack steps over the pruned", tot.DFS{NoBacktrack: true, InOrder: true}, hidden, "start b", ""},
		{"DFS InOrder follows the generator", tot.DFS{InOrder: true}, fork, "start a a1", "win"},
		{"DFS keeps to its breadth", tot.DFS{Breadth: 1}, fork, "start b b1", ""},
		{"DFS keeps to its depth", tot.DFS{Depth: 2}, fork, "start b a", ""},
		{"DFS keeps to its visits", tot.DFS{Visits: 3}, fork, "start b b1", ""},
		{"DFS goes past an answer if Exhaustive", tot.DFS{InOrder: true, Exhaustive: true}, doubted, "start win1 a win2", "win2"},

		{"BestFirst takes the sure alone, then the deepest first", tot.BestFirst{}, fork, "start b b1+a a1", "win"},
		{"BestFirst keeps to its breadth", tot.BestFirst{Breadth: 1}, deep, "start a a1 a2", "win"},
		{"BestFirst batches equals", tot.BestFirst{}, deep, "start a+b a1 a2", "win"},
		{"BestFirst only postpones the impossible", tot.BestFirst{}, hidden, "start b a", "win"},
		{"BestFirst asks again when no state is left", tot.BestFirst{}, late, "start a start b", "win"},
		{"BestFirst gives up once nothing new comes", tot.BestFirst{Depth: 2}, deep, "start a+b start a+b", ""},
		{"BestFirst goes on while an answer is outranked", tot.BestFirst{}, doubted, "start a", "win2"},

		{"MCTS starts with the best and leaves a dead end", tot.MCTS{Explore: 0.01}, fork, "start b b1 a a1", "win"},
		{"MCTS asks again when no state is left", tot.MCTS{}, late, "start a start b", "win"},
		{"MCTS keeps to its depth", tot.MCTS{Depth: 2}, deep, "start a b start a b", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := &spy{inner: tt.search}
			r := solve(t, tt.world.model(), tree{Search: s, NoRepair: true}, nil)
			equal(t, "expanded", strings.Join(s.batches, " "), tt.expanded)
			equal(t, "answer", r.Answer, tt.answer)
			equal(t, "answered", r.Status == ramify.Answered, tt.answer != "")
		})
	}
}

func TestMCTSLeavesABranchThatKeepsFailing(t *testing.T) {
	w := world{table{"start": "a b", "a": "a1 a2 a3 a4 a5 a6", "b": "win"}, table{"a": "sure"}}
	for _, state := range strings.Fields(w.next["a"]) {
		w.verdicts[state] = "sure"
	}
	greedy, mcts := &spy{inner: tot.BestFirst{Breadth: 1}}, &spy{inner: tot.MCTS{}}
	for _, s := range []*spy{greedy, mcts} {
		equal(t, "answer", solve(t, w.model(), tree{Search: s}, onlyWins).Answer, "win")
	}
	equal(t, "best-first expanded", strings.Join(greedy.batches, " "), "start a a1 a2 a3 a4 a5 a6 b")
	equal(t, "MCTS expanded", strings.Join(mcts.batches, " "), "start a a1 b")
}

func TestEveryCombinationOfParts(t *testing.T) {
	w := world{
		table{"start": "a bad b", "a": "lose1", "b": "b1 b2", "b1": "lose2", "b2": "lose3 win"},
		table{"b": "sure", "b2": "sure", "win": "sure"},
	}
	for _, search := range []tot.Search{tot.BFS{Breadth: 1}, tot.DFS{}, tot.BestFirst{}, tot.MCTS{}} {
		for _, generator := range []tot.Generator[string]{propose{}, sample{}} {
			for _, evaluator := range []tot.Evaluator[string]{value{}, vote{}} {
				for _, check := range []ramify.Check{nil, onlyWins} {
					t.Run(fmt.Sprintf("%T,%T,%T,checked=%t", search, generator, evaluator, check != nil), func(t *testing.T) {
						r := solve(t, w.model(), tree{Search: search, Generator: generator, Evaluator: evaluator}, check)
						var path []string
						for _, n := range r.Path() {
							path = append(path, n.Thought)
						}
						equal(t, "path", strings.Join(path, " "), "b b2 win")
						equal(t, "status", r.Status, ramify.Answered)
						equal(t, "verified", r.Verified, check != nil)
					})
				}
			}
		}
	}
}
