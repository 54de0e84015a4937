// Package eval solves a data set with several strategies and models, and scores
// them side by side. Only this package and a task's Grade see expected answers.
package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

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

	// Progress, if set, is called as each run of an arm ends, one call at a time.
	Progress func(arm spec.Spec, done, total, correct int)
}

// Run tries every problem under every arm. An arm that was part of an evaluation
// of the same rows which was interrupted, or met outages, is continued: its finished
// runs are read from the store.
// After an error the report, if any, holds what was done.
func (e Eval) Run(ctx context.Context) (*Report, error) {
	e.Repeat = cmp.Or(e.Repeat, 1)
	report := &Report{Task: e.Arms[0].Task, Repeat: e.Repeat, Results: []Result{}}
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

	for _, arm := range e.Arms {
		result, err := e.runArm(ctx, arm)
		if result.Problems > 0 {
			report.add(result)
		}
		if err != nil {
			report.Partial = true
			return report, fmt.Errorf("%s with %s: %w", arm.Strategy, arm.Model, err)
		}
	}
	if report.Failed() > 0 {
		return report, nil // the batches stay open, so that the same command tries those again
	}
	for _, result := range report.Results {
		result.Runs = nil
		summary, err := json.Marshal(result)
		if err == nil {
			err = e.Store.FinishBatch(ctx, result.Batch, summary)
		}
		if err != nil {
			return report, err
		}
	}
	return report, nil
}

// sample returns the plan of an arm's first run, which opens its models and tools.
func (e Eval) sample(ctx context.Context, arm spec.Spec) (*spec.Plan, error) {
	arm.Row = e.Rows[0].ID
	return e.Builder.Build(ctx, arm, e.Rows[0].Input)
}

// beginBatch returns the ID under which an arm's runs are kept. It depends on
// that arm alone, so its runs are found again when another is added or dropped.
func (e Eval) beginBatch(ctx context.Context, arm spec.Spec) (string, error) {
	identity := []any{arm.Absolute(), e.Repeat}
	for _, row := range e.Rows {
		identity = append(identity, row.ID, row.Input)
	}
	data, err := json.Marshal(identity)
	if err != nil {
		return "", err
	}
	return e.Store.BeginBatch(ctx, fmt.Sprintf("%x", sha256.Sum256(data)))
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
