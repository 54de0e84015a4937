package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/screen"
	"github.com/ramify/ramify/internal/spec"
	"github.com/ramify/ramify/internal/textfile"
	"github.com/ramify/ramify/internal/view"
)

const maxProblem = 1 << 20

func (a *app) solveCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "solve [flags] PROBLEM...",
		Short: "Solve one problem",
		Long: `Solve one problem, given as arguments or, with -, on standard input.
The answer goes to standard output and progress to standard error.

Exit status: 0 answered, 1 unsolved, 2 bad input, 3 failed, 130 interrupted.`,
		Example: `  ramify solve --task game24 2 3 4 6
  ramify solve --tool docs:./handbook "Who approves a refund over 500 euros?"
  ramify solve --strategy cot-sc --samples 7 --model openai:gpt-4.1-mini "How many primes lie below 60?"
  ramify solve --task crossword - < clues.txt`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.solve(cmd.Context(), flags, args) },
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown shorthand") {
			return fmt.Errorf("%w (if it is part of the problem, put -- before the problem)", err)
		}
		return err
	})
	cmd.Flags().StringVar(&flags.spec.Model, "model", "", modelHelp)
	cmd.Flags().StringVar(&flags.spec.Strategy, "strategy", "", "how to solve it, by `name`: "+strings.Join(spec.Strategies, ", ")+" (default: the best for the task; react with tools)")
	flags.register(cmd.Flags())
	return cmd
}

func (a *app) solve(ctx context.Context, flags runFlags, args []string) error {
	s, err := resolve(flags.spec)
	if err != nil {
		return err
	}
	if len(s.Tools) > 0 && !s.UsesTools() {
		return spec.Invalid("the strategy %s uses no tools: choose react or act, or leave out --tool", s.Strategy)
	}
	problem, err := readProblem(ctx, args)
	if err == nil {
		problem, err = s.Kind().Clean(problem)
	}
	if err != nil {
		return spec.Invalid("%w", err)
	}
	store, err := a.openStore(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	builder := a.builder(ctx, store, flags.parallel)
	defer builder.Close()
	plan, err := builder.Build(ctx, s, problem)
	if err != nil {
		return err
	}
	if held, _ := builder.Holds(ctx, s, problem); !held {
		a.screen.Line("warning: the recording holds nothing for this task and problem")
	}
	a.warnOfSharedPrice(s)
	plan.Runner.Watch = a.watch()
	result, err := plan.Runner.Run(ctx, plan.Strategy, plan.Job)
	if result == nil {
		return storeError(err)
	}
	return a.report(result, err)
}

func readProblem(ctx context.Context, args []string) (string, error) {
	if len(args) != 1 || args[0] != "-" {
		return strings.Join(args, " "), nil
	}
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(os.Stdin, maxProblem+1))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-read:
		if err != nil {
			return "", fmt.Errorf("read the problem: %w", err)
		}
	}
	if len(data) > maxProblem {
		return "", fmt.Errorf("the problem is longer than %d bytes: shorten it, or offer the text with --tool docs:PATH", maxProblem)
	}
	return textfile.Decode(data)
}

// report prints how a run ended, and sets the exit status.
func (a *app) report(r *ramify.Result, failure error) error {
	a.screen.Clear()
	out, answer := view.Outcome(r), ""
	resume := "ramify resume " + r.ID
	if a.store != "" {
		resume += " --store " + shellWord(a.store)
	}
	for _, warning := range r.Warnings {
		a.screen.Line("warning: " + warning)
	}
	if picture := view.Picture(r.Run, r.Answer); picture != r.Answer && !a.quiet {
		a.screen.Line(picture)
	}
	switch r.Status {
	case ramify.Answered:
		answer = screen.Safe(r.Answer) + "\n"
	case ramify.Unsolved:
		a.exit = exitUnsolved
		message := "ramify: " + r.Reason
		if strings.HasPrefix(r.Reason, ramify.ErrBudget.Error()) {
			message += "; to go on, give a larger limit to: " + resume
		}
		if a.screen.Line(message); r.Answer != "" {
			a.screen.Line("best attempt: " + view.Brief(r.Answer, 200))
		}
	case ramify.Interrupted:
		a.exit = exitInterrupted
		a.screen.Line("ramify: interrupted; to go on: " + resume)
	default:
		a.exit, out.Reason = exitFailed, explain(failure)
		a.screen.Line("ramify: " + out.Reason + "; then go on with: " + resume)
	}
	if !a.quiet && r.Status != ramify.Failed {
		a.screen.Line(fmt.Sprintf("run %s: %s; %s", r.ID, view.Standing(r.Run), view.Spend(r.Spent, r.Elapsed)))
	}
	return a.print(out, answer)
}

// shellWord quotes a text if a shell would not take it as one word.
func shellWord(text string) string {
	if !strings.ContainsAny(text, " \t\n'\"\\$`&|;<>()*?[]#~!{}") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
