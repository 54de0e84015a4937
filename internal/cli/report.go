package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/build"
	"github.com/ramify/ramify/internal/show/view"
	"github.com/ramify/ramify/internal/spec"
)

// report prints how a run ended, and sets the exit status.
func (a *app) report(r *ramify.Result, failure error) error {
	a.screen.Clear()
	out, answer := view.Outcome(r), ""
	run := r.ID
	if a.store != "" {
		run += " --store " + build.ShellWord(withoutPasswords(a.store))
	}
	resume, inWorkspace := "ramify resume "+run, spec.Of(r.Run).Snapshot.ID != ""
	for _, warning := range r.Warnings {
		a.screen.Line("warning: " + warning)
	}
	if r.Fork != nil && r.Fork.At == "" && r.Usage.Requests == 0 {
		a.screen.Line("warning: no request differed from those of run " + r.Fork.From + "; to ask the model again, fork with --at NODE")
	}
	if picture := view.Picture(r.Run, r.Answer); picture != r.Answer && !a.quiet {
		a.screen.Line(picture)
	}
	switch r.Status {
	case ramify.Answered:
		var altered bool
		if answer, altered = printable(r.Run); altered && !a.json {
			a.screen.Line("warning: control characters in the answer are spelled out; " +
				"for its exact bytes, redirect the output to a file, or use --json")
		}
		if r.Improvable() && !a.quiet {
			a.screen.Line("to try for a better score, give a larger limit to: " + resume)
		}
	case ramify.Waiting:
		a.exit = exitWaiting
		a.screen.Line(fmt.Sprintf("ramify: %s\nTo allow it: ramify approve %s\nTo refuse:   ramify approve %[2]s --deny REASON", r.Reason, run))
	case ramify.Unsolved:
		a.exit = exitUnsolved
		a.screen.Line("ramify: " + r.Reason)
		switch {
		case r.OutOfBudget:
			a.screen.Line("to go on, give a larger " + cmp.Or(spec.LimitFlags[r.Exhausted], "limit") + " to: " + resume)
		case r.NoVerdicts > 0:
			a.screen.Line("to check again the answers that got no verdict: " + resume)
		case !a.quiet:
			a.screen.Line("to try with more steps, another model or other settings, give them to: ramify fork " + run)
		}
	case ramify.Interrupted:
		a.exit = exitInterrupted
		a.screen.Line("ramify: interrupted; to go on: " + resume)
	default:
		a.exit, out.Reason = exitFailed, explain(failure)
		next := "go on with: " + resume
		if inWorkspace && r.Usage.Requests == 0 && r.Fork == nil { // a resumed run would have the old files
			next = "run the command again"
		}
		a.screen.Line("ramify: " + out.Reason + "; then " + next)
	}
	a.reportPatch(r.Run, run)
	if out.Attempt != "" && !hasPatch(r.Run) {
		attempt := r.Answer
		if inWorkspace {
			attempt = describePatch(r.Run)
		}
		a.screen.Line(out.Attempt + " attempt: " + view.Brief(attempt, 200))
	}
	if !a.quiet && r.Status != ramify.Failed {
		a.screen.Line(fmt.Sprintf("run %s: %s; %s", r.ID, view.Standing(r.Run), view.Spend(r.Spent, r.Elapsed)))
		for _, line := range view.SpendByModel(r.UsageByModel) {
			a.screen.Line("  " + line)
		}
	}
	err := a.print(out, answer)
	if r.Status == ramify.Answered {
		a.listSources(out.Sources)
	}
	return err
}

// listSources names the sources of an answer, with paths from the current folder where they lie in it.
func (a *app) listSources(sources []ramify.Source) {
	dir, _ := os.Getwd()
	for _, source := range sources {
		if dir != "" {
			source.Location = strings.TrimPrefix(source.Location, dir+string(os.PathSeparator))
		}
		line := view.Cite(source)
		if source.Number == 0 {
			line = "read: " + line
		}
		a.screen.Line(line)
	}
}

// remedies holds what a user can do about the errors that a library only names.
var remedies = []struct {
	cause  error
	remedy string
}{
	{ramify.ErrContextFull, "shorten the problem, or choose a model with a larger context"},
	{ramify.ErrDiverged, "if it was cut short, resume it; if its prompts or tools have changed, ramify fork RUN goes on from the first step that differs"},
	{ramify.ErrNoRun, "list the runs of this store with: ramify runs"},
}

// explain returns the message of an error with its remedy.
func explain(err error) string {
	for _, m := range remedies {
		if errors.Is(err, m.cause) {
			return err.Error() + "; " + m.remedy
		}
	}
	return err.Error()
}
