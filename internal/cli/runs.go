package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/screen"
	"github.com/ramify/ramify/internal/view"
	"github.com/ramify/ramify/store/sqlite"
)

const listed = 50 // runs in a table, unless more are asked for

func (a *app) runsCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:     "runs",
		Short:   "List runs, newest first",
		Example: "  ramify runs\n  ramify runs --json --limit 5",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store, err := a.openStore(cmd.Context())
			if err != nil {
				return err
			}
			defer store.Close()
			capped := limit == 0 && !a.json
			if capped {
				limit = listed + 1
			}
			runs, err := store.Runs(cmd.Context(), sqlite.Filter{Limit: limit})
			if err != nil {
				return err
			}
			if capped && len(runs) > listed {
				runs = runs[:listed]
				defer a.screen.Line(fmt.Sprintf("These are the newest %d. --limit lists more.", listed))
			}
			summaries := make([]view.Run, len(runs))
			for i, run := range runs {
				summaries[i] = view.Summary(run)
			}
			if len(runs) == 0 {
				return a.print(summaries, "No runs yet. Start one with: ramify solve --task game24 2 3 4 6\n")
			}
			return a.print(summaries, view.List(runs))
		},
	}
	cmd.Flags().Var(positive(&limit), "limit", fmt.Sprintf("most runs to list (default: %d, or all with --json)", listed))
	return cmd
}

func (a *app) showCommand() *cobra.Command {
	opts := view.TreeOptions{Colour: screen.IsTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""}
	cmd := &cobra.Command{
		Use:     "show RUN",
		Short:   "Print the tree of a run",
		Long:    "Print every step of a run, kept or dropped. A star marks the path to the answer.",
		Example: "  ramify show last\n  ramify show k3v9q2xa --path",
		Args:    oneRun,
		RunE: a.withRun(func(_ context.Context, _ *sqlite.Store, tree *ramify.Tree) error {
			return a.print(view.Whole(tree), view.Tree(tree, opts))
		}),
	}
	cmd.Flags().BoolVar(&opts.PathOnly, "path", false, "print only the path to the answer")
	return cmd
}
