package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/spec"
	"github.com/ramify/ramify/store/sqlite"
)

func (a *app) resumeCommand() *cobra.Command {
	var budget ramify.Budget
	var parallel int
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Go on with a run where it stopped",
		Long: `Go on with a run that was interrupted, failed or ran out of budget. What the
journal holds is not asked again. The limits count the whole run, not what is added.`,
		Example: "  ramify resume last\n  ramify resume k3v9q2xa --max-requests 500",
		Args:    oneRun,
		RunE: a.withRun(func(ctx context.Context, store *sqlite.Store, tree *ramify.Tree) error {
			if tree.Status == ramify.Running {
				return spec.Invalid("run %s is still going on in another process: stop that first", tree.ID)
			}
			builder := a.builder(ctx, store, parallel)
			defer builder.Close()
			plan, err := builder.Rebuild(ctx, tree.Run, budget)
			if err != nil {
				return err
			}
			plan.Runner.Watch = a.watch()
			result, err := plan.Runner.Resume(ctx, plan.Strategy, tree.ID, plan.Job.Check)
			if result == nil {
				return err
			}
			return a.report(result, err)
		}),
	}
	registerBudget(cmd.Flags(), &budget, &parallel)
	return cmd
}

func (a *app) replayCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "replay RUN",
		Short:   "Run a run again from its journal alone, with no model or tool",
		Example: "  ramify replay last",
		Args:    oneRun,
		RunE: a.withRun(func(ctx context.Context, store *sqlite.Store, tree *ramify.Tree) error {
			result, err := a.builder(ctx, store, 0).Replay(ctx, tree.Run)
			if err != nil {
				return err
			}
			return a.report(result, nil)
		}),
	}
}
