package tot_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/tot"
)

func TestCodeComesBeforeTheJudge(t *testing.T) {
	diamond := table{"start": "a b", "a": "c", "b": "c"}
	for _, tt := range []struct {
		name          string
		tree          tree
		next          table
		nodes, judged string
	}{
		{"a bad step is rejected", tree{}, table{"start": "bad a"}, "bad:rejected a=0.5", "a*1"},
		{"a wrong answer is rejected", tree{}, table{"start": "lose a"}, "lose:rejected a=0.5", "a*1"},
		{"a verified answer ends the run", tree{}, table{"start": "a win b"}, "a win", ""},
		{"equal states merge", tree{}, diamond, "a=0.5 b=0.5 c=0.5 c:merged", "a*1 b*1 c*1"},
		{"a cycle merges", tree{}, table{"start": "a", "a": "start"}, "a=0.5 start:merged", "a*1"},
		{"kept duplicates are judged once", tree{KeepDuplicates: true}, diamond, "a=0.5 b=0.5 c=0.5 c=0.5", "a*1 b*1 c*1"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			m := world{next: tt.next}.model()
			tt.tree.Search = tot.BFS{}
			equal(t, "nodes", outline(solve(t, m, tt.tree, onlyWins)), tt.nodes)
			equal(t, "judged", asked(m, "value"), tt.judged)
		})
	}
}

func TestAShorterWayToAStateIsKept(t *testing.T) {
	w := world{next: table{"start": "a b", "a": "a1", "a1": "c", "b": "c", "c": "win"}}
	equal(t, "answer", solve(t, w.model(), tree{Search: tot.DFS{Depth: 3}}, onlyWins).Answer, "win")
}

func TestChecking(t *testing.T) {
	ranked := world{table{"start": "lose1 win1 win2 lose2"}, table{"lose2": "sure", "win2": "sure likely", "win1": "impossible"}}
	misjudged := world{table{"start": "win lose"}, table{"lose": "sure"}}
	outranked := world{table{"start": "win a"}, table{"a": "sure"}}
	for _, tt := range []struct {
		name            string
		checking        tot.Checking
		world           world
		checked, answer string
		status          ramify.Status
	}{
		{"at once takes the first that passes", tot.CheckAtOnce, ranked, "lose1 win1", "win1", ramify.Answered},
		{"at once reports a rejected attempt", tot.CheckAtOnce, world{next: table{"start": "lose"}}, "lose", "lose", ramify.Unsolved},
		{"in order takes the best that passes", tot.CheckInOrder, ranked, "lose2 win2", "win2", ramify.Answered},
		{"in order looks past an unfinished choice", tot.CheckInOrder, outranked, "win", "win", ramify.Answered},
		{"choice checks nothing else", tot.CheckChoice, misjudged, "lose", "lose", ramify.Unsolved},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var checked []string
			check := func(ctx context.Context, answer string) (string, error) {
				checked = append(checked, answer)
				return onlyWins(ctx, answer)
			}
			r := solve(t, tt.world.model(), tree{Search: tot.BFS{Breadth: 1}, Checking: tt.checking}, check)
			equal(t, "checked", strings.Join(checked, " "), tt.checked)
			equal(t, "answer", r.Answer, tt.answer)
			equal(t, "status", r.Status, tt.status)
			equal(t, "verified", r.Verified, tt.status == ramify.Answered)
		})
	}
}

func TestFailuresEndTheRun(t *testing.T) {
	broken := errors.New("broken")
	noStart := named
	noStart.Start = func(string) (string, error) { return "", broken }
	w := world{next: table{"start": "a", "a": "win"}}
	down := modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) { return nil, broken })
	for _, tt := range []struct {
		name     string
		thoughts tot.Thoughts[string]
		runner   ramify.Runner
		check    ramify.Check
		reason   string
	}{
		{"no Next", tot.Thoughts[string]{}, ramify.Runner{Model: w.model()}, nil, "needs Next and Answer"},
		{"Start", noStart, ramify.Runner{Model: w.model()}, nil, "broken"},
		{"the model", named, ramify.Runner{Model: down}, nil, "broken"},
		{"the judge", named, ramify.Runner{Model: w.model(), Judge: down}, nil, "broken"},
		{"the check", named, ramify.Runner{Model: w.model()}, func(context.Context, string) (string, error) { return "", broken }, "broken"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r, err := tt.runner.Run(t.Context(), tree{Thoughts: tt.thoughts}, ramify.Job{Check: tt.check})
			if err == nil {
				t.Fatal("no error")
			}
			equal(t, "status", r.Status, ramify.Failed)
			contains(t, "reason", r.Reason, tt.reason)
		})
	}
}

func TestASpentBudgetLeavesTheAnswerSoFar(t *testing.T) {
	partial := named
	partial.Answer = func(s string) (string, bool) { return "as far as " + s, false }
	w := world{next: table{"start": "a", "a": "b", "b": "c"}}
	runner := ramify.Runner{Model: w.model(), Budget: ramify.Budget{Requests: 4}}
	r, err := runner.Run(t.Context(), tree{Thoughts: partial}, ramify.Job{})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "status", r.Status, ramify.Unsolved)
	equal(t, "answer", r.Answer, "as far as b")
	contains(t, "reason", r.Reason, "budget")
}

type generatorFunc func(position) []string

func (f generatorFunc) Generate(_ context.Context, p position) ([]string, bool, error) {
	return f(p), false, nil
}

type evaluatorFunc func(context.Context, []position, int) error

func (f evaluatorFunc) Evaluate(ctx context.Context, ps []position, keep int) error {
	return f(ctx, ps, keep)
}

// greedy is a search that always takes the best child.
type greedy struct{}

func (greedy) Search(ctx context.Context, s tot.Space) (*ramify.Node, error) {
	n := s.Root()
	for !s.Finished(n) {
		children, err := s.Expand(ctx, n)
		if err == nil {
			err = s.Judge(ctx, children, 1)
		}
		if err != nil || len(children) == 0 {
			return n, err
		}
		n = slices.MaxFunc(children, func(a, b *ramify.Node) int { return int(100 * (*a.Value - *b.Value)) })
	}
	return n, nil
}

func TestPartsOfOnesOwn(t *testing.T) {
	m := modeltest.Script("unused")
	r := solve(t, m, tree{
		Generator: generatorFunc(func(p position) []string {
			if steps := p.Steps(); len(steps) == 2 {
				return []string{"win-" + strings.Join(steps, "-")}
			}
			return []string{p.State[:1] + "x", p.State[:1] + "xyz" + p.Node.ID}
		}),
		Evaluator: evaluatorFunc(func(_ context.Context, ps []position, _ int) error {
			for _, p := range ps {
				p.Node.Value = new(float64(len(p.State)) / 10)
			}
			return nil
		}),
		Search: greedy{},
	}, onlyWins)
	equal(t, "answer", r.Answer, "win-sxyz0-sxyz0.1")
	equal(t, "verified", r.Verified, true)
	equal(t, "requests", len(m.Requests()), 0)
}

func TestASearchWithoutCallsCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, _ := (&ramify.Runner{Model: modeltest.Script("")}).Run(ctx, tree{
		Thoughts: named,
		Generator: generatorFunc(func(p position) []string {
			cancel()
			return []string{p.State + "x"}
		}),
		Evaluator: evaluatorFunc(func(context.Context, []position, int) error { return nil }),
		Search:    tot.BFS{Depth: 100},
	}, ramify.Job{})
	equal(t, "status", r.Status, ramify.Interrupted)
	equal(t, "nodes", outline(r), "startx")
}
