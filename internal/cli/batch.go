package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/ramify/ramify/internal/build"
	"github.com/ramify/ramify/internal/eval/batch"
	"github.com/ramify/ramify/internal/eval/fill"
	"github.com/ramify/ramify/internal/provider/costcap"
	"github.com/ramify/ramify/internal/show/screen"
	"github.com/ramify/ramify/internal/spec"
)

type batchFlags struct {
	runFlags
	fill.Options
}

func (a *app) batchCommand() *cobra.Command {
	var flags batchFlags
	cmd := &cobra.Command{
		Use:   "batch --data FILE --out FILE [flags]",
		Short: "Solve a problem for each row of a file, and write the answers beside the rows",
		Long: `Solve a problem for each row of a file. The output has the same rows and columns, and
ramify_answer, ramify_status, ramify_reason and ramify_run. A check gets the answer on
its standard input, and the whole row as a JSON object in $RAMIFY_ROW and in
the file $RAMIFY_ROW_FILE.
The same command again works only on rows that are new, changed or unanswered.

Exit status: 0 every row is answered, 1 some are not, 2 bad input, 3 failed, 130 interrupted.`,
		Example: `  ramify batch --data rows.csv --out done.csv --template "Extract the address: {{note}}" --schema address.json
  ramify batch --data questions.xlsx --out answers.xlsx --tool docs:./handbook --range 0:10`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.batch(cmd.Context(), flags) },
	}
	f := cmd.Flags()
	f.StringVar(&flags.Data, "data", "", "`file` of CSV, TSV, JSON Lines, JSON, .xlsx or plain lines")
	f.StringVar(&flags.Out, "out", "",
		"`file` to write, in the format of its extension: .csv, .tsv, .jsonl, .json or .xlsx")
	f.StringVar(&flags.Dataset.Template, "template", "",
		"`text` of each problem, in which {{name}} stands for the cell of a column (default: the column of problems)")
	f.BoolVar(&flags.SchemaColumns, "schema-columns", false,
		"give each property of --schema a column, ramify_answer.NAME")
	f.StringVar(&flags.Range, "range", "", "work only on rows `A:B`, from A to B-1 and counted from 0")
	registerSettings(f, &flags.spec, "model", "strategy")
	flags.register(f)
	describeTotalCost(f)
	flags.registerQueue(f)
	registerColumns(f, &flags.Dataset)
	for _, name := range []string{"answer-column", "answer-form", "id-column"} {
		f.Lookup(name).Hidden = true // they are accepted as in eval, but a batch has no use for them
	}
	return cmd
}

func (a *app) batch(ctx context.Context, f batchFlags) error {
	if f.Data == "" || f.Out == "" {
		return spec.Invalid("name the file of rows with --data, and the file to write with --out")
	}
	if f.Dataset.Template != "" && f.Dataset.InputColumn+f.Dataset.ContextColumn+f.Dataset.ChoicesColumn != "" {
		return spec.Invalid("--template makes the whole problem: " +
			"name the columns in it, and leave out the flags for them")
	}
	s, err := resolve(f.spec)
	storePath, pathErr := a.storeAddress()
	if err = cmp.Or(err, pathErr, checkUsesTools(s)); err != nil {
		return err
	}
	info, err := os.Stat(f.Out)
	if err == nil && !info.Mode().IsRegular() || isAmong(f.Out, append(build.Files(s), f.Data, storePath)) {
		return spec.Invalid("%s is the data, the store, another file in use or no plain file: name another --out", f.Out)
	}
	if err := checkWritable(f.Out); err != nil {
		return err
	}
	specs := []spec.Spec{s}
	a.sharePrice(specs)
	budget, err := a.takeBudget(specs)
	if err != nil {
		return err
	}
	f.Spec = specs[0]
	job, err := fill.Read(f.Options)
	if err != nil {
		return err
	}
	defer job.Close()
	a.sayColumns(job.Columns)

	if err := a.openStore(ctx); err != nil {
		return err
	}
	runner := batch.Runner{Store: a.db, Builder: a.builder(ctx, f.runFlags), Queue: a.queue(ctx, f.runFlags), Budget: budget}
	runner.Builder.Allow = a.allowOnly(f.Spec)
	defer runner.Builder.Close()
	summary, err := job.Run(ctx, a.db, runner, a.meter)
	a.screen.Clear()
	if err != nil && runner.Queue != nil {
		a.warnOfLeftovers(ctx, runner.Queue)
	}
	if summary == nil {
		return err
	}
	return a.reportBatch(ctx, summary, budget, err)
}

func (a *app) reportBatch(ctx context.Context, s *fill.Summary, budget batch.Budget, failure error) error {
	out := struct {
		ending
		*fill.Summary
	}{ending{Status: "unsolved"}, s}
	switch {
	case failure != nil && ctx.Err() != nil:
		out.ending = interrupted
	case errors.Is(failure, costcap.ErrReached):
		out.ending = atCap(budget.Cap.Limit())
	case failure != nil:
		out.Reason = withoutPasswords(explain(failure)) + thenGoesOn
		if !s.Written && s.Answered == s.Rows {
			out.Status = "failed"
		}
	case s.Invalid > 0 && s.Answered+s.Invalid == s.Rows:
		out.Reason = "some rows give no problem, and ramify_reason says why; mend or delete them, and run the same command"
	case s.Answered < s.Rows:
		out.Reason = "some rows have no answer, and ramify_reason says why; the same command tries only those again"
	default:
		out.Status = "answered"
	}
	defer a.end(out.ending)
	return a.print(out, screen.Safe(s.String()))
}
