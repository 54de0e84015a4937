// Package eval solves a data set with several strategies and models, and scores
// them side by side. Only this package and a task's Grade see expected answers.
package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/dataset"
	"github.com/ramify/ramify/internal/spec"
)

// A Store is a journal that can find the runs of an unfinished evaluation again.
type Store interface {
	ramify.Journal
	BeginBatch(ctx context.Context, fingerprint string) (id string, err error)
	FinishBatch(ctx context.Context, id string, result json.RawMessage) error
}

// An Eval says what to compare.
type Eval struct {
	Arms   []spec.Spec   // resolved, and all of one task; the first is the baseline
	Rows   []dataset.Row // with inputs that the task has cleaned
	Repeat int           // runs of each problem; 0 means 1

	Store   Store
	Builder *spec.Builder

	// Progress, if set, is called as each run ends, one call at a time.
	Progress func(arm string, done, total, correct int)
}

// giveUpAfter is how many runs in a row may fail before the rest are left untried.
const giveUpAfter = 10

// Run tries every problem under every arm. An evaluation of the same arms and
// rows that was interrupted, or met outages, is continued: its finished runs are
// read from the store. After an error the report, if any, holds what was done.
func (e Eval) Run(ctx context.Context) (*Report, error) {
	e.Repeat = cmp.Or(e.Repeat, 1)
	report := &Report{Task: e.Arms[0].Task, Repeat: e.Repeat}
	given := len(e.Rows)
	if err := e.keepRecorded(ctx); err != nil {
		return nil, err
	}
	report.LeftOut = given - len(e.Rows)
	for _, arm := range e.Arms { // a model that cannot start should not be found out hours later
		if _, err := e.sample(ctx, arm); err != nil {
			return nil, err
		}
	}
	identity, err := json.Marshal([]any{e.Arms, e.problems(), e.Repeat})
	if err != nil {
		return nil, err
	}
	if report.ID, err = e.Store.BeginBatch(ctx, fmt.Sprintf("%x", sha256.Sum256(identity))); err != nil {
		return nil, err
	}

	for i := range e.Arms {
		result, err := e.runArm(ctx, report, i)
		report.add(result)
		if err != nil {
			return report, err
		}
	}
	if report.Failed() > 0 {
		return report, nil // the batch stays open, so that the same command tries those again
	}
	summary, err := json.Marshal(report.withoutRuns())
	if err == nil {
		err = e.Store.FinishBatch(ctx, report.ID, summary)
	}
	return report, err
}

// sample returns the plan of an arm's first run, which opens its models and tools.
func (e Eval) sample(ctx context.Context, arm spec.Spec) (*spec.Plan, error) {
	arm.Row = e.Rows[0].ID
	return e.Builder.Build(ctx, arm, e.Rows[0].Input)
}

// problems returns what identifies the rows, wherever they stand in their file.
func (e Eval) problems() [][2]string {
	problems := make([][2]string, len(e.Rows))
	for i, row := range e.Rows {
		problems[i] = [2]string{row.ID, row.Input}
	}
	return problems
}

// keepRecorded leaves out the rows that any arm's recording lacks.
func (e *Eval) keepRecorded(ctx context.Context) (err error) {
	for _, arm := range e.Arms {
		e.Rows = slices.DeleteFunc(slices.Clone(e.Rows), func(row dataset.Row) bool {
			held := false
			if arm.Row = row.ID; err == nil {
				held, err = e.Builder.Holds(ctx, arm, row.Input)
			}
			return !held
		})
		if err == nil && len(e.Rows) == 0 {
			return spec.Invalid("%s holds none of these problems: check --task, --data and --range", arm.Model)
		}
	}
	return err
}

func (e Eval) runArm(ctx context.Context, report *Report, arm int) (Result, error) {
	began := time.Now()
	s := e.Arms[arm]
	size := len(e.Rows) * e.Repeat
	outcomes := make([]Outcome, size)
	plan, err := e.sample(ctx, s)
	if err != nil {
		return summarize(s, nil, 0), err
	}

	var mu sync.Mutex
	var done, correct, failures int
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(plan.Parallel)
	for i := 0; i < size && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			s, row := s, e.Rows[i/e.Repeat]
			s.Row, s.Repeat = row.ID, i%e.Repeat
			tree, failure := e.solve(groupCtx, s, row.Input, fmt.Sprintf("%s-%d", report.ID, arm*size+i+1))
			if tree == nil || tree.Status == ramify.Interrupted {
				return failure
			}
			outcomes[i] = grade(s, row, tree)

			mu.Lock()
			defer mu.Unlock()
			if done++; outcomes[i].Correct {
				correct++
			}
			if e.Progress != nil {
				e.Progress(s.Strategy, arm*size+done, len(e.Arms)*size, correct)
			}
			if failures++; failure == nil {
				failures = 0
			} else if failures == min(giveUpAfter, size) {
				return fmt.Errorf("%d of %d runs failed in a row: %w", failures, size, failure)
			}
			return nil
		})
	}
	err = cmp.Or(group.Wait(), ctx.Err())
	outcomes = slices.DeleteFunc(outcomes, func(o Outcome) bool { return o.Run == "" })
	return summarize(plan.Spec, outcomes, time.Since(began)), err
}

// solve returns the run with this ID, after starting or resuming it if it has not ended.
func (e Eval) solve(ctx context.Context, s spec.Spec, problem, id string) (*ramify.Tree, error) {
	tree, err := e.Store.Load(ctx, id)
	var plan *spec.Plan
	var result *ramify.Result
	switch {
	case errors.Is(err, ramify.ErrNoRun):
		if plan, err = e.Builder.Build(ctx, s, problem); err == nil {
			plan.Job.ID = id
			result, err = plan.Runner.Run(ctx, plan.Strategy, plan.Job)
		}
	case err != nil:
	case tree.Status == ramify.Answered || tree.Status == ramify.Unsolved:
		return tree, nil
	case tree.Status == ramify.Running:
		err = spec.Invalid("the same evaluation is going on in another process, at run %s: wait for it, or give another --store", id)
	default:
		if plan, err = e.Builder.Rebuild(ctx, tree.Run, ramify.Budget{}); err == nil {
			result, err = plan.Runner.Resume(ctx, plan.Strategy, id, plan.Job.Check)
		}
	}
	if result == nil {
		return nil, err
	}
	return &result.Tree, err
}
