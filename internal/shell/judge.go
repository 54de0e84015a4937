package shell

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/ramify/ramify"
)

// Check returns a check that gives cmd the answer on standard input and the
// problem as [Command.RunFor] does. Exit 0 accepts. Otherwise the complaint is
// [Command.Failure], also when a limit stopped the command.
func Check(cmd Command, problem string) ramify.Check {
	return func(ctx context.Context, answer string) (string, error) {
		r, err := cmd.runFor(ctx, problem, answer, true)
		if err != nil || r.Exit == 0 {
			return "", err
		}
		return cmd.Failure(r), nil
	}
}

// Score returns a function that runs cmd as [Check] does, and reads a number
// from 0 to 1 on the last line of its standard output. All else that it prints
// is the remark.
//
// A bad answer can make a command fail, so that is no error. The score is then
// the number if it printed one below 1, and otherwise 0, as it is when a limit
// stopped the command. Exit 0 without such a number is an error.
func Score(cmd Command, problem string) func(ctx context.Context, answer string) (score float64, remark string, err error) {
	return func(ctx context.Context, answer string) (float64, string, error) {
		r, err := cmd.RunFor(ctx, problem, answer)
		if err != nil {
			return 0, "", err
		}
		stdout := clean(r.Stdout)
		at := strings.LastIndexByte(stdout, '\n') + 1
		last := strings.TrimSpace(stdout[at:])
		score, ok := readScore(last)
		switch {
		case r.TimedOut, r.Flooded, r.Exit != 0 && (!ok || score == 1):
			return 0, cmd.Failure(r), nil
		case ok:
			return score, Excerpt(stdout[:at]+r.Stderr, excerptBytes), nil
		}
		got := "printed nothing on standard output"
		if last != "" {
			got = fmt.Sprintf("ended with the line %q", Excerpt(last, 200))
		}
		if said := Excerpt(r.Stderr, 500); said != "" {
			got += fmt.Sprintf(" (and %q on standard error)", said)
		}
		return 0, "", fmt.Errorf("the score command %q %s; make its last line a number from 0 to 1, such as 0.75 or 3/4", cmd, got)
	}
}

// readScore reads 0.75, 3/4, or the 0,75 that printf writes in many locales.
func readScore(line string) (float64, bool) {
	above, below, fraction := strings.Cut(strings.Replace(line, ",", ".", 1), "/")
	score, err := strconv.ParseFloat(strings.TrimSpace(above), 64)
	if err == nil && fraction {
		var whole float64
		whole, err = strconv.ParseFloat(strings.TrimSpace(below), 64)
		score /= whole
	}
	const rounding = 1e-9 // a sum of tenths may overshoot
	return min(max(score, 0), 1), err == nil && score > -rounding && score < 1+rounding
}
