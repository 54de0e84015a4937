// Package worker carries out the runs that others have queued in a PostgreSQL store.
package worker

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/spec"
	"github.com/ramify/ramify/internal/store/postgres"
)

// The defaults of a Worker.
const (
	DefaultMaxRuns = 16
	DefaultGrace   = 5 * time.Second
)

// MostRuns is the largest MaxRuns that River takes.
const MostRuns = 10_000

// A Worker takes runs from its store. Store, Builder and Log are required.
type Worker struct {
	Store   *postgres.Store
	Builder *spec.Builder
	Allow   *spec.AllowList // nil allows whatever a run names
	Log     *slog.Logger

	MaxRuns int           // at once; 0 means DefaultMaxRuns
	Grace   time.Duration // for the calls in flight at a shutdown; 0 means DefaultGrace

	working atomic.Int64
}

// Working returns the number of runs at work.
func (w *Worker) Working() int { return int(w.working.Load()) }

// Run works until ctx ends. It then hands each run back to the queue, at its next
// request to a model, so that what is in flight is neither lost nor paid for twice.
func (w *Worker) Run(ctx context.Context) error {
	last, cut := context.WithCancel(context.WithoutCancel(ctx))
	defer cut()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(cmp.Or(w.Grace, DefaultGrace), cut) })()

	return w.Store.Work(ctx, cmp.Or(w.MaxRuns, DefaultMaxRuns), w.Log, func(own context.Context, job *postgres.Job) {
		w.working.Add(1)
		defer w.working.Add(-1)
		own, stop := context.WithCancel(own)
		defer stop()
		defer context.AfterFunc(last, stop)()

		// Other runs share what is opened for this one, so stopping it must not cut that short.
		err := w.carryOut(own, last, job, &brake{leaving: ctx, stop: stop})
		if err != nil && own.Err() == nil && job.Run.Status == ramify.Running {
			w.fail(own, job, err)
		}
	})
}

func (w *Worker) carryOut(ctx, opening context.Context, job *postgres.Job, b *brake) (err error) {
	defer func() {
		if p := recover(); p != nil {
			// The value may hold a prompt, so only its type is logged.
			w.Log.Error("run panicked", "run", job.Run.ID, "type", fmt.Sprintf("%T", p), "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in ramify itself: %v", p)
		}
	}()
	if b.leaving.Err() != nil {
		return nil
	}
	if w.Allow != nil {
		if err := w.Allow.Check(spec.Of(job.Run)); err != nil {
			return err
		}
	}
	plan, err := w.Builder.Continue(opening, job.Run, job.Order)
	if err != nil || ctx.Err() != nil {
		return err
	}
	runner := plan.Runner
	runner.Journal, runner.Model = job, b.wrap(runner.Model)
	if runner.Judge != nil {
		runner.Judge = b.wrap(runner.Judge)
	}
	_, err = plan.Run(ctx)
	return err
}

// fail ends a run that could not begin, or whose end the engine did not save. If
// the lease is lost, this is refused too, and the run goes on elsewhere.
func (w *Worker) fail(ctx context.Context, job *postgres.Job, cause error) {
	run := job.Run
	run.Status, run.Reason = ramify.Failed, cause.Error()
	if job.Save(ctx, run, nil) == nil {
		w.Log.Warn("run failed; ramify show gives the reason", "run", run.ID) // which may quote the problem
	}
}
