package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/spec"
)

// giveUpAfter is how many runs in a row may fail before the rest are left untried.
const giveUpAfter = 10

// An attempt is a run as this invocation left it.
type attempt struct {
	*ramify.Tree
	failure error // why it was lost, if it was
	retried bool  // an earlier invocation lost it too
}

// runArm tries every problem under one arm.
func (e Eval) runArm(ctx context.Context, arm spec.Spec, atOnce int) (Result, error) {
	began := time.Now()
	batch, err := e.beginBatch(ctx, arm)
	if err != nil {
		return Result{}, err
	}

	outcomes := make([]Outcome, len(e.Rows)*e.Repeat)
	var mu sync.Mutex
	var weights string
	var done, correct, failed, streak int
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := 0; i < len(outcomes) && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			s, row := arm, e.Rows[i/e.Repeat]
			s.Row, s.Repeat = row.ID, i%e.Repeat
			got, err := e.solve(groupCtx, s, row.Input, fmt.Sprintf("%s-%d", batch, i+1))
			if err != nil {
				return err
			}
			outcomes[i] = grade(s, row, got.Tree)

			mu.Lock()
			defer mu.Unlock()
			if weights == "" {
				weights = spec.Of(got.Run).Weights
			}
			if done++; outcomes[i].Correct {
				correct++
			}
			if e.Progress != nil {
				e.Progress(arm, done, len(outcomes), correct)
			}
			if got.failure == nil {
				streak = 0
				return nil
			}
			// Problems that always fail must not keep the later ones from their turn.
			if failed++; !got.retried && !errors.Is(got.failure, ramify.ErrContextFull) {
				streak++
			}
			if streak == giveUpAfter || failed == len(outcomes) {
				return fmt.Errorf("%d of %d runs failed, the last with: %w", failed, done, got.failure)
			}
			return nil
		})
	}
	err = cmp.Or(group.Wait(), ctx.Err())
	result := summarize(arm, slices.DeleteFunc(outcomes, func(o Outcome) bool { return o.Run == "" }), time.Since(began))
	result.Batch, result.Weights = batch, weights
	return result, err
}

// solve returns the run with this ID, after starting or resuming it if it has
// not ended. An error is one that ends the evaluation.
func (e Eval) solve(ctx context.Context, s spec.Spec, problem, id string) (attempt, error) {
	tree, err := e.Store.Load(ctx, id)
	var result *ramify.Result
	switch {
	case errors.Is(err, ramify.ErrNoRun):
		var draft ramify.Run
		if draft, err = s.Draft(problem); err == nil {
			draft.ID = id
			result, err = e.carryOut(ctx, draft)
		}
	case err != nil:
	case tree.Status == ramify.Running && e.Queue != nil: // the same command left it there
		result, err = e.await(ctx, id)
	case tree.Status == ramify.Running:
		err = spec.Invalid("the same evaluation is going on in another process, at run %s: wait for it, or give another --store", id)
	case tree.Status == ramify.Interrupted || lost(tree.Run) || tree.Usage.Requests+tree.Usage.Reused == 0:
		result, err = e.carryOut(ctx, tree.Run)
	default:
		return attempt{Tree: tree}, nil
	}

	switch {
	case result == nil || result.Status == ramify.Interrupted:
		return attempt{}, err
	case lost(result.Run):
		if result.Status == ramify.Waiting {
			err = fmt.Errorf("%s; answer it with: ramify approve %s", result.Reason, id)
		}
		err = cmp.Or(err, errors.New("no reply came within the time limit"))
		return attempt{&result.Tree, err, tree != nil && lost(tree.Run)}, nil
	case result.Usage.Requests+result.Usage.Reused == 0 && result.OutOfBudget:
		return attempt{}, spec.Invalid("the budget allows no first request (%s): raise it", result.Reason)
	}
	return attempt{Tree: &result.Tree}, nil
}

// lost reports whether a run met an outage or waits for a person, and so says nothing of its strategy.
func lost(run ramify.Run) bool {
	return run.Status == ramify.Failed || run.Status == ramify.Waiting || run.TimedOut && run.Usage.Samples == 0
}
