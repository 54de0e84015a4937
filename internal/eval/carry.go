package eval

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
	"github.com/ramify/ramify/internal/telemetry"
)

const (
	mostQueued = 4096             // runs of an evaluation that wait for workers or are with them
	stopWithin = 15 * time.Second // for taking those back
)

// carryOut begins a draft or resumes a stored run, here or on a worker. Its
// results are those of [ramify.Runner.Run].
func (e Eval) carryOut(ctx context.Context, run ramify.Run) (*ramify.Result, error) {
	if e.Queue == nil {
		plan, err := e.Builder.Continue(ctx, run, store.Order{})
		if err != nil {
			return nil, err
		}
		return plan.Run(ctx)
	}
	err := e.Queue.Enqueue(ctx, run, store.Order{Bulk: true, Trace: telemetry.Carry(ctx)})
	if err != nil && !errors.Is(err, ramify.ErrRunning) && ctx.Err() == nil { // after a cancel it may be queued all the same
		return nil, err
	}
	return e.await(ctx, run.ID)
}

// await waits for a worker's run, and has it stopped if ctx ends first.
func (e Eval) await(ctx context.Context, id string) (*ramify.Result, error) {
	if err := e.Queue.Await(ctx, id); err != nil {
		if ctx.Err() != nil {
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
			defer cancel()
			if stopped, _ := e.Queue.Stop(last, id); stopped { // otherwise it goes on, and the same command finds it
				_ = e.Queue.Await(last, id)
			}
		}
		return nil, err
	}
	tree, err := e.Store.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	switch tree.Status {
	case ramify.Failed:
		err = ending(tree.Reason)
	case ramify.Interrupted, ramify.Running:
		return nil, ending("run " + id + " was stopped by someone else")
	}
	return &ramify.Result{Tree: *tree}, err
}

// An ending is why a worker's run has no result. Only the words came through the store.
type ending string

func (e ending) Error() string { return string(e) }

func (e ending) Is(target error) bool {
	return errors.Is(target, ramify.ErrContextFull) && strings.Contains(string(e), target.Error())
}
