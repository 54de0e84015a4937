package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ramify/ramify/internal/dataset"
	"github.com/ramify/ramify/internal/eval"
	"github.com/ramify/ramify/internal/eval/report"
	"github.com/ramify/ramify/internal/screen"
	"github.com/ramify/ramify/internal/spec"
)

type evalFlags struct {
	runFlags
	strategies, models []string
	data, span         string
	columns            dataset.Options
	repeat             int
	csv, html          string
}

func (a *app) evalCommand() *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval [flags] --data FILE",
		Short: "Solve a data set, and score strategies and models side by side",
		Long: `Solve a data set with each strategy and each model, and compare them with the first.
Each problem is an ordinary run, and the limits hold for each run. After an
interruption or an outage, the same command goes on where it stopped.`,
		Example: `  ramify eval --task game24 --range 0:10 --strategy retry,best-first
  ramify eval --data sums.csv --strategy io,cot --model openai:gpt-4.1-mini --html report.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.eval(cmd.Context(), flags) },
	}
	f := cmd.Flags()
	f.StringVar(&flags.data, "data", "", "`file` of CSV, TSV, JSON, JSON Lines or plain lines (default: the task's own, downloaded)")
	f.StringVar(&flags.span, "range", "", "rows `A:B`, from A to B-1 and counted from 0; A:B:STEP takes every STEP-th")
	f.Var(positive(&flags.repeat), "repeat", "runs of each problem")
	f.StringArrayVar(&flags.models, "model", nil, modelHelp+"; may be repeated")
	f.StringSliceVar(&flags.strategies, "strategy", nil, "`list` of names from: "+strings.Join(spec.Strategies, ", "))
	flags.register(f)
	f.StringVar(&flags.columns.InputColumn, "input-column", "", "`name` of the column of problems (default input)")
	f.StringVar(&flags.columns.AnswerColumn, "answer-column", "", "`name` of the column of expected answers (default answer)")
	f.StringVar(&flags.columns.IDColumn, "id-column", "", "`name` of the column of ids (default id)")
	f.StringVar(&flags.columns.Format, "data-format", "", "`format` of the data, if it is taken for another: csv, tsv, json, jsonl or lines")
	f.StringVar(&flags.csv, "csv", "", "write a row for each run to this `file`")
	f.StringVar(&flags.html, "html", "", "write a report with charts to this `file`")
	return cmd
}

// arms returns a spec for each model and strategy.
func (f evalFlags) arms() ([]spec.Spec, error) {
	orDefault := func(list []string) []string { return append(list, make([]string, max(1-len(list), 0))...) }
	var arms []spec.Spec
	for _, model := range orDefault(f.models) {
		for _, strategy := range orDefault(f.strategies) {
			f.spec.Model, f.spec.Strategy = model, strings.TrimSpace(strategy)
			arm, err := resolve(f.spec)
			if err != nil {
				return nil, err
			}
			arms = append(arms, arm)
		}
	}
	return arms, nil
}

// checkOutputs finds a bad path before anything is paid for.
func (f evalFlags) checkOutputs() error {
	data, _ := os.Stat(f.data)
	for _, path := range []string{f.csv, f.html} {
		if path == "" {
			continue
		}
		if info, err := os.Stat(path); err == nil && (info.IsDir() || data != nil && os.SameFile(info, data)) {
			return spec.Invalid("%s is a folder or the data set: name another file for the report", path)
		}
		probe, err := os.CreateTemp(filepath.Dir(path), ".ramify")
		if err != nil {
			return spec.Invalid("cannot write %s (%w): name a file in a folder that exists and can be written", path, errors.Unwrap(err))
		}
		probe.Close()
		os.Remove(probe.Name())
	}
	return nil
}

func (a *app) eval(ctx context.Context, f evalFlags) error {
	arms, err := f.arms()
	if err = cmp.Or(err, f.checkOutputs()); err != nil {
		return err
	}
	if f.data == "" {
		if f.data, err = eval.Fetch(ctx, arms[0].Kind()); err != nil {
			return err
		}
	}
	rows, err := eval.Load(f.data, f.span, arms[0].Kind(), f.columns)
	if err != nil {
		return err
	}
	store, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	builder := a.builder(ctx, store, f.parallel)
	defer builder.Close()

	e := eval.Eval{Arms: arms, Rows: rows, Repeat: f.repeat, Store: store, Builder: builder}
	if !a.quiet {
		e.Progress = func(arm string, done, total, correct int) {
			a.screen.Meter(arm, int64(done), int64(total), fmt.Sprintf("%d correct; %d of %d runs done", correct, done, total))
		}
	}
	result, err := e.Run(ctx)
	a.screen.Clear()
	if result == nil {
		return err
	}
	if err == nil {
		err = errors.Join(writeReport(f.csv, result, report.CSV), writeReport(f.html, result, report.HTML))
		return errors.Join(a.print(result, screen.Safe(report.Table(result))), err)
	}

	status, reason := "failed", explain(err)+"; the same command then goes on where this one stopped"
	a.exit = exitFailed
	switch {
	case ctx.Err() != nil:
		status, reason, a.exit = "interrupted", "interrupted; the same command goes on where this one stopped", exitInterrupted
	case errors.Is(err, spec.ErrInvalid):
		return err
	}
	a.screen.Line("ramify: " + reason)
	return a.print(struct {
		Status string `json:"status"`
		Reason string `json:"reason"`
		*eval.Report
	}{status, reason, result}, "")
}

func writeReport(path string, r *eval.Report, write func(io.Writer, *eval.Report) error) error {
	if path == "" {
		return nil
	}
	var b bytes.Buffer
	if err := write(&b, r); err != nil {
		return err
	}
	return os.WriteFile(path, b.Bytes(), 0o666)
}
