package ramify_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/store/sqlite"
)

func cachingRunner(t *testing.T, m ramify.Model) (ramify.Runner, *sqlite.Store) {
	store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "runs.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return ramify.Runner{Model: m, ModelID: "m", Journal: store, Cache: store, Price: &ramify.Price{Input: 1, Output: 1}}, store
}

func TestACachedRunIsFreeAndDecidesAlike(t *testing.T) {
	for _, budget := range limits {
		bubble(t, fmt.Sprint(budget), func(t *testing.T) {
			search := bush{width: 3, depth: 3, samples: 2, stopAfter: 7}
			runner, _ := cachingRunner(t, &server{most: 1, delay: jitter(1)})
			runner.Budget = budget
			first, err := runner.Run(t.Context(), search, job)
			if err != nil {
				t.Fatal(err)
			}

			idle, again := &server{}, job
			runner.Model, again.ID = idle, "again"
			got := must(t, first.Status)(runner.Run(t.Context(), search, again))
			equal(t, "requests sent", idle.sent, 0)
			equal(t, "usage", got.Usage, ramify.Usage{Reused: first.Usage.Samples, Cost: new(0.0)})
			replayed := must(t, first.Status)(runner.Replay(t.Context(), search, again.ID))
			equal(t, "differences of the replay", differences(got.Tree, replayed.Tree), "")
			got.ID = first.ID
			equal(t, "differences", differences(first.Tree, got.Tree), "")
		})
	}
}

func TestWhatTheCacheTellsApart(t *testing.T) {
	for _, tt := range []struct {
		name   string
		change func(*ramify.Runner, *ramify.Job, *bush)
		sent   int
	}{
		{"nothing", func(*ramify.Runner, *ramify.Job, *bush) {}, 0},
		{"another judge leaves the model's replies", func(r *ramify.Runner, _ *ramify.Job, _ *bush) { r.Judge, r.JudgeID = r.Model, "j" }, 0},
		{"a longer run pays for the rest", func(_ *ramify.Runner, _ *ramify.Job, b *bush) { b.depth++ }, 1},
		{"another model", func(r *ramify.Runner, _ *ramify.Job, _ *bush) { r.ModelID = "other" }, 2},
		{"a model without an ID", func(r *ramify.Runner, _ *ramify.Job, _ *bush) { r.ModelID = "" }, 2},
		{"another seed", func(_ *ramify.Runner, j *ramify.Job, _ *bush) { j.Seed++ }, 2},
		{"another problem", func(_ *ramify.Runner, j *ramify.Job, _ *bush) { j.Problem += "!" }, 2},
		{"another request", func(_ *ramify.Runner, _ *ramify.Job, b *bush) { b.samples++ }, 2},
		{"no cache", func(r *ramify.Runner, _ *ramify.Job, _ *bush) { r.Cache = nil }, 2},
	} {
		t.Run(tt.name, func(t *testing.T) {
			m, search, again := modeltest.Script("reply"), bush{width: 1, depth: 2, samples: 1}, job
			runner, _ := cachingRunner(t, m)
			must(t, ramify.Answered)(runner.Run(t.Context(), search, job))
			again.ID = "again"
			tt.change(&runner, &again, &search)
			got := must(t, ramify.Answered)(runner.Run(t.Context(), search, again))
			equal(t, "requests sent, and counted", []int{len(m.Requests()) - 2, got.Usage.Requests}, []int{tt.sent, tt.sent})
		})
	}
}

func TestAReplyLeavesTheCacheWithItsLastRun(t *testing.T) {
	runner, store := cachingRunner(t, modeltest.Script("reply"))
	search := bush{width: 1, depth: 1, samples: 1}
	sent := func(id string, deleted ...string) int {
		if err := store.Delete(t.Context(), deleted...); err != nil {
			t.Fatal(err)
		}
		return must(t, ramify.Answered)(runner.Run(t.Context(), search, ramify.Job{ID: id})).Usage.Requests
	}
	equal(t, "requests", []int{sent("a"), sent("b"), sent("c", "a"), sent("d", "b", "c")}, []int{1, 0, 0, 1})

	redone := must(t, ramify.Answered)(runner.Fork(t.Context(), search, ramify.Job{}, ramify.Fork{From: "d", At: "0"}))
	equal(t, "requests of a fork that is to ask anew", redone.Usage.Requests, 1)
}
