package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ramify/ramify/internal/server"
	"github.com/ramify/ramify/internal/spec"
	"github.com/ramify/ramify/internal/worker"
)

type workerFlags struct {
	parallel, rate, maxRuns int
	grace                   time.Duration
	allow                   []string
	addr                    string
}

// A workerStart is the one value that a worker prints.
type workerStart struct {
	Status string `json:"status"`
	URL    string `json:"url,omitempty"`
}

func (a *app) workerCommand() *cobra.Command {
	var flags workerFlags
	cmd := &cobra.Command{
		Use:   "worker [flags]",
		Short: "Take runs from a PostgreSQL store",
		Long: `Carry out the runs that serve and eval have queued in a PostgreSQL store, with this
process's keys. Start as many as you like, on any machines. A run whose worker dies
goes on at another; Ctrl-C or SIGTERM hands the runs back at once.

A run names its model, tools and commands. So whoever can write to the database can
run commands here, unless --allow lists all that runs may use.`,
		Example: `  ramify worker --store postgres://ramify@db/runs
  ramify worker --allow openai:gpt-4.1-mini --allow sql.yaml --rate 500`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.work(cmd.Context(), flags) },
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.Var(parsed{"item", func(text string) error {
		if flags.allow = append(flags.allow, text); strings.TrimSpace(text) == "" {
			return errors.New("give a model, tool, command, environment or task")
		}
		return nil
	}}, "allow", "refuse runs that use anything but these: a model, tool, command, environment or task, as its flag takes it; may be repeated")
	f.Var(positive(&flags.parallel), "parallel", parallelHelp)
	f.Var(positive(&flags.rate), "rate", rateHelp)
	f.Var(positive(&flags.maxRuns), "max-runs", fmt.Sprintf("most runs at work at once (default: --parallel, or %d)", worker.DefaultMaxRuns))
	f.Var(duration(&flags.grace), "grace", fmt.Sprintf("most time that calls in flight get at a shutdown (default %v)", worker.DefaultGrace))
	f.StringVar(&flags.addr, "addr", "", "`HOST:PORT` at which to answer /healthz and /metrics (default: none)")
	a.registerLog(f)
	return cmd
}

func (a *app) work(ctx context.Context, flags workerFlags) error {
	w := &worker.Worker{Log: a.log, MaxRuns: min(cmp.Or(flags.maxRuns, flags.parallel), worker.MostRuns), Grace: flags.grace}
	if len(flags.allow) > 0 {
		dir, err := os.Getwd()
		if err == nil {
			w.Allow, err = spec.NewAllowList(dir, flags.allow)
		}
		if err != nil {
			return err
		}
	}
	var err error
	if w.Store, err = a.openShared(ctx, "a worker takes runs from PostgreSQL"); err != nil {
		return err
	}
	defer w.Store.Close()
	w.Builder = a.loggingBuilder(ctx, w.Store, flags.parallel)
	w.Builder.Rate, w.Builder.Confirm = flags.rate, nil // nobody is there to ask
	defer w.Builder.Close()

	started := workerStart{Status: "working"}
	if flags.addr != "" {
		listener, token, err := listen(flags.addr)
		if err != nil {
			return err
		}
		a.telemetry.Load(func() (working, queued int) {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
			defer cancel()
			backlog, _ := w.Store.Backlog(ctx) // /healthz tells of a store that is away
			return w.Working(), backlog.Queued
		})
		defer server.Monitor(listener, w.Store, a.telemetry.Handler(), token)()
		started.URL = urlOf(listener)
	}
	if err := a.print(started, ""); err != nil {
		return err
	}
	a.log.Info("worker started", "store", w.Store.String(), "restricted", w.Allow != nil, "url", started.URL)
	a.json = false // that was the one value
	if err := w.Run(ctx); ctx.Err() == nil {
		return err
	}
	a.log.Info("worker stopped")
	return nil
}
