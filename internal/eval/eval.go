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
	"github.com/ramify/ramify/internal/store"
)

// A Store is a journal that can find the runs of an unfinished evaluation again.
type Store interface {
	ramify.Journal
	BeginBatch(ctx context.Context, fingerprint string, about json.RawMessage) (id string, err error)
	UpdateBatch(ctx context.Context, id string, result json.RawMessage) error
	FinishBatch(ctx context.Context, id string, result json.RawMessage) error
}

// About is what a store keeps on the batch of one arm from its start. The batch's
// result is a [Result], with its runs, as of the last time that the arm ended or stopped.
type About struct {
	Task     string `json:"task"`
	Strategy string `json:"strategy"`
	Model    string `json:"model"`
	Problems int    `json:"problems"` // each repeat counts
}

// An Eval says what to compare.
type Eval struct {
	Arms   []spec.Spec   // resolved, and all of one task; the first is the baseline
	Rows   []dataset.Row // with inputs that the task has cleaned
	Repeat int           // runs of each problem; 0 means 1

	Store   Store
	Builder *spec.Builder
	Queue   store.Queue // if set, workers carry out the runs, and the Builder opens recordings alone

	// Progress, if set, is called as each run of an arm ends, one call at a time.
	Progress func(arm spec.Spec, done, total, correct int)
}

// Run tries every problem under every arm. An arm that was part of an evaluation
// of the same rows which was interrupted, or met outages, is continued: its finished
// runs are read from the store.
// After an error the report, if any, holds what was done.
func (e Eval) Run(ctx context.Context) (*Report, error) {
	e.Repeat = cmp.Or(e.Repeat, 1)
	report := &Report{Task: e.Arms[0].Name(), Repeat: e.Repeat, Results: []Result{}}
	given := len(e.Rows)
	if err := e.keepRecorded(ctx); err != nil {
		return nil, err
	}
	report.LeftOut = given - len(e.Rows)
	// Building each arm's first run opens its models and tools, so one that
	// cannot start is not found out hours later.
	atOnce := make([]int, len(e.Arms))
	for i, arm := range e.Arms {
		if atOnce[i] = mostQueued; e.Queue == nil {
			arm.Row = e.Rows[0].ID
			plan, err := e.Builder.Build(ctx, arm, e.Rows[0].Input)
			if err != nil {
				return nil, err
			}
			atOnce[i] = plan.Parallel
		}
	}

	for i, arm := range e.Arms {
		result, err := e.runArm(ctx, arm, atOnce[i])
		if result.Problems > 0 {
			report.add(result)
			err = cmp.Or(err, keep(context.WithoutCancel(ctx), e.Store.UpdateBatch, report.Results[len(report.Results)-1]))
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
		if err := keep(ctx, e.Store.FinishBatch, result); err != nil {
			return report, err
		}
	}
	return report, nil
}

// keep saves a result with its batch.
func keep(ctx context.Context, save func(context.Context, string, json.RawMessage) error, result Result) error {
	data, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return save(ctx, result.Batch, data)
}

// beginBatch returns the ID under which an arm's runs are kept. It depends on
// that arm alone, so its runs are found again when another is added or dropped.
func (e Eval) beginBatch(ctx context.Context, arm spec.Spec) (string, error) {
	arm.Rate = 0 // changes no answer
	identity := []any{arm.Absolute(), e.Repeat}
	for _, row := range e.Rows {
		identity = append(identity, row.ID, row.Input)
	}
	data, err := json.Marshal(identity)
	if err != nil {
		return "", err
	}
	about, err := json.Marshal(About{Task: arm.Task, Strategy: arm.Strategy, Model: arm.Model, Problems: len(e.Rows) * e.Repeat})
	if err != nil {
		return "", err
	}
	return e.Store.BeginBatch(ctx, fmt.Sprintf("%x", sha256.Sum256(data)), about)
}

// keepRecorded leaves out the rows that any arm's recording lacks. Where two
// rows have one text, a recording that names one of them by its ID is not the other's.
func (e *Eval) keepRecorded(ctx context.Context) error {
	for _, arm := range e.Arms {
		var kept []dataset.Row
		named, claimed := map[string]bool{}, map[string]bool{} // IDs, and their texts
		for _, row := range e.Rows {
			arm.Row = row.ID
			held, byID, err := e.Builder.Holds(ctx, arm, row.Input)
			if err != nil {
				return err
			}
			if held {
				kept = append(kept, row)
			}
			if byID {
				named[row.ID], claimed[row.Input] = true, true
			}
		}
		kept = slices.DeleteFunc(kept, func(row dataset.Row) bool { return claimed[row.Input] && !named[row.ID] })
		if len(kept) == 0 {
			return spec.Invalid("%s holds none of these problems: check --task, --data and --range", arm.Model)
		}
		e.Rows = kept
	}
	return nil
}
