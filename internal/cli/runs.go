package cli

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/show/view"
	"github.com/ramify/ramify/internal/store"
)

const listed = 50 // runs in a table, unless more are asked for

func (a *app) runsCommand() *cobra.Command {
	var filter store.Filter
	cmd := &cobra.Command{
		Use:     "runs",
		Short:   "List runs, newest first",
		Example: "  ramify runs\n  ramify runs --search refund --status failed --since 7d\n  ramify runs --json --limit 5",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.openStore(cmd.Context()); err != nil {
				return err
			}
			if filter.Before != "" {
				var err error
				if filter.Before, err = findRun(cmd.Context(), a.db, filter.Before); err != nil {
					return err
				}
			}
			capped := filter.Limit == 0 && !a.json
			if capped {
				filter.Limit = listed + 1
			}
			runs, err := a.db.Runs(cmd.Context(), filter)
			if err != nil {
				return err
			}
			if capped && len(runs) > listed {
				runs = runs[:listed]
				defer a.screen.Line(fmt.Sprintf("These are the newest %d. --limit lists more, and --before %s the next.", listed, runs[listed-1].ID))
			}
			summaries := make([]view.Run, len(runs))
			for i, run := range runs {
				summaries[i] = view.Summary(run)
			}
			switch {
			case len(runs) > 0:
				return a.print(summaries, view.List(runs))
			case !reflect.DeepEqual(filter, store.Filter{Limit: filter.Limit}):
				return a.print(summaries, "No run matches.\n")
			}
			return a.print(summaries, "No runs yet. Start one with: ramify solve --task game24 2 3 4 6\n")
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&filter.Text, "search", "", "only runs with every word of this `text` in their problem, answer or ID")
	f.Var(statusFlag(&filter.Status), "status", "only runs that are running, answered (verified or not), unsolved, failed, waiting or interrupted")
	f.StringVar(&filter.Task, "task", "", "only runs of the task with this `name`")
	f.StringVar(&filter.Strategy, "strategy", "", "only runs of the strategy with this `name`")
	f.StringVar(&filter.Batch, "batch", "", "only an eval's runs, whose IDs are this `ID`, a hyphen and a number")
	f.Var(momentFlag(&filter.Since), "since", "only runs younger than this `age`, such as 36h or 30d, or than a date")
	f.StringVar(&filter.Before, "before", "", "only runs older than this `run`, to get the next page")
	f.Var(positive(&filter.Limit), "limit", fmt.Sprintf("most runs to list (default: %d, or all with --json)", listed))
	return cmd
}

func statusFlag(status *ramify.Status) parsed {
	return oneOf(status, "status", store.Statuses, "give running, answered, unsolved, failed, waiting or interrupted")
}

// momentFlag takes a time in the past, as an age or a local date.
func momentFlag(t *time.Time) parsed {
	return parsed{"age", func(text string) (err error) {
		if age, ok := parseAge(text); ok {
			*t = time.Now().Add(-age)
			return nil
		}
		for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.RFC3339} {
			if *t, err = time.ParseInLocation(layout, text, time.Local); err == nil && !t.IsZero() {
				return nil
			}
		}
		return errors.New("give an age such as 36h, 30d or 2w, or a date such as 2026-01-31")
	}}
}

// parseAge reads a duration, or a number of days or weeks.
func parseAge(text string) (time.Duration, bool) {
	if age, err := time.ParseDuration(text); err == nil || text == "" {
		return age, err == nil && age >= 0
	}
	unit := map[byte]time.Duration{'d': 24 * time.Hour, 'w': 7 * 24 * time.Hour}[text[len(text)-1]]
	count, err := strconv.ParseFloat(text[:len(text)-1], 64)
	age := count * float64(unit)
	return time.Duration(age), unit > 0 && err == nil && age >= 0 && age < math.MaxInt64
}
