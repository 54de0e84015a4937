package spec

import (
	"context"

	"github.com/ramify/ramify"
)

// A Plan is a run that is ready to start, to resume or to fork.
type Plan struct {
	Spec     Spec
	Runner   *ramify.Runner
	Strategy ramify.Strategy
	Job      ramify.Job // its ID is the run's
	Parallel int        // requests that its model takes at once

	resumes  bool
	fork     *ramify.Fork
	decided  *ramify.Pending
	decision ramify.Decision
}

// Run carries out the plan, once. Its results are those of [ramify.Runner.Run].
func (p *Plan) Run(ctx context.Context) (*ramify.Result, error) {
	runner := *p.Runner
	if p.decided != nil {
		runner.Approve = p.approve
	}
	switch {
	case p.fork != nil:
		return runner.Fork(ctx, p.Strategy, p.Job, *p.fork)
	case p.resumes:
		return runner.Resume(ctx, p.Strategy, p.Job)
	}
	return runner.Run(ctx, p.Strategy, p.Job)
}

// approve gives the decision to the very call that the person saw, and leaves
// any other to the runner.
func (p *Plan) approve(ctx context.Context, pending ramify.Pending) (ramify.Decision, error) {
	switch {
	case pending.Key == p.decided.Key && pending.Action == p.decided.Action:
		return p.decision, nil
	case p.Runner.Approve != nil:
		return p.Runner.Approve(ctx, pending)
	}
	return ramify.Decision{}, ramify.ErrWaiting
}
