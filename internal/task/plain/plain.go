// Package plain is the task of a problem that comes with none: its own words
// say what is wanted, and the strategies use their built-in prompts.
package plain

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/reply"
	"github.com/ramify/ramify/internal/task"
	"github.com/ramify/ramify/tot"
)

// Task is any problem in words.
var Task = &task.Task{
	Strategy: "cot",
	Clean: func(input string) (string, error) {
		if input = strings.TrimSpace(input); input == "" {
			return "", errors.New("the problem is empty: give it as arguments, or give - to read it from standard input")
		}
		return input, nil
	},
	Tree: tree,
	Gold: func(expected string) error {
		if expected == "" {
			return errors.New(`it has no expected answer: add a column "answer", name one with --answer-column, or give a --task that checks answers itself`)
		}
		return nil
	},
	Grade: func(run *ramify.Tree, expected string) task.Grade {
		return task.GradeBy(run, func(answer string) bool { return reply.Normalize(answer) == reply.Normalize(expected) })
	},
}

func tree(s task.Settings) ramify.Strategy {
	return task.Configure(tot.Tree[[]string]{
		Thoughts: tot.Thoughts[[]string]{
			Step:     `a sentence or two of reasoning. Once the steps settle the problem, the next step is "Answer:" and the answer alone.`,
			Next:     func(steps []string, step string) ([]string, error) { return append(slices.Clip(steps), step), nil },
			Describe: func(steps []string) string { return strings.Join(steps, "\n") },
			Answer:   answer,
		},
		Generator: tot.Sample[[]string]{Samples: cmp.Or(s.Samples, 3)},
		Search:    s.Search(8),
	}, s)
}

func answer(steps []string) (string, bool) {
	if len(steps) > 0 {
		if answer, labelled := reply.Answer(steps[len(steps)-1]); labelled && answer != "" {
			return answer, true
		}
	}
	return "", false
}
