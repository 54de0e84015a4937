package host

import (
	"context"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/spec"
)

// A Request asks for a new run.
type Request struct {
	Problem  string  `json:"problem"`
	Task     *string `json:"task"`     // nil means the Menu's default, and empty means none
	Strategy string  `json:"strategy"` // empty means the server's, or the best for the task
	Seed     *int64  `json:"seed"`     // nil means the server's
	Budget   Limits  `json:"budget"`   // within the server's
}

// Start admits a new run and returns at once. What shows only when its models
// and tools are opened is reported by [Run.Begun], here and in the methods below.
func (h *Host) Start(req Request) (*Run, error) {
	s, err := h.Menu.spec(req)
	if err != nil {
		return nil, err
	}
	asked, err := req.Budget.budget()
	if err != nil {
		return nil, err
	}
	if len(req.Problem) > spec.MaxProblem {
		return nil, spec.Invalid("the problem is longer than %d bytes: shorten it", spec.MaxProblem)
	}
	problem, err := s.Kind().Clean(req.Problem)
	if err != nil {
		return nil, spec.Invalid("%w", err)
	}
	return h.launch(nil, func(ctx context.Context) (*spec.Plan, error) {
		plan, err := h.Builder.Build(ctx, s, problem)
		if err != nil {
			return nil, err
		}
		if asked.Cost > 0 && plan.Runner.Price == nil {
			return nil, spec.Invalid("the model's price is unknown: limit the tokens, or start the server with --price")
		}
		// The caller's limits are laid over the plan's, since in the spec they would replace the defaults.
		ceiling := plan.Runner.Budget
		plan.Runner.Budget = tighter(ceiling, asked)
		return plan, within(asked, ceiling)
	})
}

// Resume goes on with a stored run. The limits set in more replace the run's.
func (h *Host) Resume(ctx context.Context, id string, more Limits) (r *Run, err error) {
	asked, err := more.budget()
	if err != nil {
		return nil, err
	}
	err = h.WhileIdle(ctx, id, func(tree *ramify.Tree) (err error) {
		switch {
		case tree.Status == ramify.Waiting:
			return conflictf("run %s waits for a person: allow or deny its call", id)
		case tree.Status == ramify.Answered || tree.Status == ramify.Unsolved && !tree.OutOfBudget:
			return conflictf("run %s is %s and has nothing left to do: fork it to try another way", id, tree.Status)
		}
		r, err = h.launch(tree, func(ctx context.Context) (*spec.Plan, error) {
			ceiling, err := h.ceiling(ctx, tree.Run)
			if err == nil {
				err = within(asked, ceiling)
			}
			if err != nil {
				return nil, err
			}
			return h.Builder.Rebuild(ctx, tree.Run, asked)
		})
		return err
	})
	return r, err
}

// Approve decides the call that a run waits for, if that has the given key.
func (h *Host) Approve(ctx context.Context, id, key string, d ramify.Decision) (r *Run, err error) {
	err = h.WhileIdle(ctx, id, func(tree *ramify.Tree) (err error) {
		switch {
		case tree.Status != ramify.Waiting || tree.Pending == nil:
			return conflictf("run %s is %s, and no call waits", id, tree.Status)
		case tree.Pending.Key != key:
			return conflictf("run %s waits for another call than %.80q: read the run again", id, key)
		}
		r, err = h.launch(tree, func(ctx context.Context) (*spec.Plan, error) { return h.Builder.Approve(ctx, tree.Run, d) })
		return err
	})
	return r, err
}

// Fork starts a new run with the settings of a stored one, within the server's budget.
func (h *Host) Fork(ctx context.Context, id, at string, change ramify.Change) (*Run, error) {
	tree, err := h.store.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	fork := ramify.Fork{From: id, At: at, Change: change}
	if err := fork.Validate(tree); err != nil {
		return nil, spec.Invalid("%w", err)
	}
	return h.launch(nil, func(ctx context.Context) (*spec.Plan, error) {
		ceiling, err := h.ceiling(ctx, tree.Run)
		if err != nil {
			return nil, err
		}
		plan, err := h.Builder.Fork(ctx, tree.Run, spec.Of(tree.Run), fork)
		if err != nil {
			return nil, err
		}
		plan.Runner.Budget = tighter(plan.Runner.Budget, ceiling)
		return plan, nil
	})
}

// ceiling returns the budget that the server would give a new run like this one.
func (h *Host) ceiling(ctx context.Context, run ramify.Run) (ramify.Budget, error) {
	s := spec.Of(run)
	if s.Strategy == "" {
		return ramify.Budget{}, conflictf("run %s was started by a Go program: continue it there", run.ID)
	}
	s.Budget = h.Menu.base.Budget
	plan, err := h.Builder.Build(ctx, s, run.Problem)
	if err != nil {
		return ramify.Budget{}, err
	}
	return plan.Runner.Budget, nil
}
