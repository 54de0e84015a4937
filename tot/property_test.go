package tot_test

import (
	"context"
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/tot"
)

func drawWorld(t *rapid.T) world {
	states := strings.Fields("a b c d e start lose1 lose2 bad win")
	words := func(label string, from []string, least int) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(from), least, 4).Draw(t, label), " ")
	}
	w := world{table{}, table{}}
	for _, state := range states {
		w.next[state] = words("next", states, 1) + "|" + words("later", states, 0)
		w.verdicts[state] = words("verdicts", []string{"sure", "likely", "impossible", "hm"}, 0)
	}
	return w
}

func drawTree(t *rapid.T) tree {
	small := func(label string) int { return rapid.IntRange(0, 4).Draw(t, label) }
	flip := func(label string) bool { return rapid.Bool().Draw(t, label) }
	breadth, depth, samples, eager := small("breadth"), small("depth"), small("samples"), flip("eager")
	return tree{
		Thoughts:  named,
		Generator: rapid.SampledFrom([]tot.Generator[string]{propose{Samples: samples}, sample{Samples: samples}}).Draw(t, "generator"),
		Evaluator: rapid.SampledFrom([]tot.Evaluator[string]{value{Eager: eager}, vote{Eager: eager}}).Draw(t, "evaluator"),
		Search: rapid.SampledFrom([]tot.Search{
			tot.BFS{Breadth: breadth, Depth: depth},
			tot.BestFirst{Breadth: breadth, Depth: depth},
			tot.MCTS{Depth: depth},
			tot.DFS{Breadth: breadth, Depth: depth, InOrder: flip("in order"), Exhaustive: flip("exhaustive"), NoPrune: flip("no prune")},
		}).Draw(t, "search"),
		Checking:       tot.Checking(rapid.IntRange(0, 2).Draw(t, "checking")),
		KeepDuplicates: flip("duplicates"),
		NoRepair:       flip("no repair"),
	}
}

func TestPropertiesOfAnySearch(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		w, tr := drawWorld(t), drawTree(t)
		budget := ramify.Budget{
			Requests: rapid.IntRange(1, 60).Draw(t, "requests"),
			Tokens:   rapid.SampledFrom([]int{0, 3000, 10_000}).Draw(t, "tokens"),
		}
		delays := rapid.SliceOfN(rapid.IntRange(0, 9), 7, 7).Draw(t, "delays")
		mostReplies := rapid.SampledFrom([]int{5, 1}).Draw(t, "replies a request")

		rapid.SyncTest(t, func(t *rapid.T) {
			run := func(unit time.Duration) (*ramify.Runner, *ramify.Result) {
				fake := w.model()
				m := modeltest.Func(func(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
					time.Sleep(time.Duration(delays[req.Seed%7]) * unit)
					part := *req
					part.N = min(req.N, mostReplies)
					return fake.Generate(ctx, &part)
				})
				runner := &ramify.Runner{Model: m, Budget: budget, Journal: &ramify.MemoryJournal{}}
				r, err := runner.Run(t.Context(), tr, ramify.Job{Check: onlyWins})
				if err != nil {
					t.Fatal(err)
				}
				if sent := len(fake.Requests()); sent > budget.Requests || budget.Tokens > 0 && r.Usage.Tokens() > budget.Tokens {
					t.Errorf("%d requests and %d tokens exceed %+v", sent, r.Usage.Tokens(), budget)
				}
				return runner, r
			}
			runner, r := run(time.Second)
			if answered := r.Status == ramify.Answered; answered != r.Verified || answered && r.Answer != "win" {
				t.Errorf("the run is %s with %q, verified: %t", r.Status, r.Answer, r.Verified)
			}

			replayed, err := runner.Replay(t.Context(), tr, r.ID)
			if err != nil {
				t.Fatal(err)
			}
			_, undelayed := run(0)
			for name, other := range map[string]*ramify.Result{"replay": replayed, "run without delays": undelayed} {
				if diff := cmp.Diff(r.Nodes, other.Nodes, cmpopts.IgnoreUnexported(ramify.Node{})); diff != "" || other.AnswerNode != r.AnswerNode {
					t.Errorf("the %s ends at %q, not %q; nodes:\n%s", name, other.AnswerNode, r.AnswerNode, diff)
				}
			}
		})
	})
}
