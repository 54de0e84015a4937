// Package game24 is the Game of 24: combine four numbers with + - * / to get 24.
//
// The model proposes steps and judges states. Code checks each step in exact
// arithmetic and recomputes the numbers left. It never lists moves or looks ahead.
package game24

import (
	"embed"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/arith"
	"github.com/ramify/ramify/internal/download"
	"github.com/ramify/ramify/internal/prompt"
	"github.com/ramify/ramify/internal/task"
)

//go:embed prompts
var files embed.FS

var prompts = prompt.Load(files)

var target = big.NewRat(24, 1)

// Task is the Game of 24.
var Task = &task.Task{
	Name:     "game24",
	Strategy: "best-first",
	Goal:     "Which expression of + - * / and brackets makes 24, using each of these numbers exactly once?",
	Paper:    "bfs",
	Clean:    clean,
	Check:    check,
	Prompt:   chainPrompt,
	Tree:     tree,
	Grade: func(run *ramify.Tree, _ string) task.Grade {
		return task.GradeBy(run, func(answer string) bool { return check(run.Problem, answer) == "" })
	},
	Data: task.Data{
		Source:       download.Source{URL: task.PaperData + "24/24.csv", Size: 48235, SHA256: "b9f12b3e36d987a3c714c4cef17d89a137d7c59da26532fcfb93b4821d8111b5"},
		File:         "game24.csv",
		InputAliases: []string{"Puzzles", "Puzzle", "Numbers"},
	},
}

// clean returns the four numbers in rising order.
func clean(input string) (string, error) {
	const mend = `give four whole numbers from 0 to 9999, such as "2 3 4 6"`
	var numbers []int
	for field := range strings.FieldsSeq(strings.NewReplacer(",", " ", ";", " ", "[", " ", "]", " ").Replace(input)) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 0 || n > 9999 {
			return "", fmt.Errorf("game24 cannot use %.40q: %s", field, mend)
		}
		numbers = append(numbers, n)
	}
	if len(numbers) != 4 {
		return "", fmt.Errorf("game24 needs four numbers and got %d: %s", len(numbers), mend)
	}
	slices.Sort(numbers)
	return strings.Trim(fmt.Sprint(numbers), "[]"), nil
}

// check accepts an expression, with or without "= 24", that uses each number once.
func check(problem, answer string) string {
	expression, rest, _ := strings.Cut(answer, "=")
	if strings.TrimSpace(expression) == "24" && rest != "" {
		expression, _, _ = strings.Cut(rest, "=")
	}
	value, operands, err := arith.EvalBasic(expression)
	if err != nil {
		return "it is not an expression of + - * / and brackets: " + err.Error()
	}
	slices.SortFunc(operands, (*big.Rat).Cmp)
	used := make([]string, len(operands))
	for i, n := range operands {
		used[i] = n.RatString()
	}
	if got := strings.Join(used, " "); got != problem {
		return fmt.Sprintf("it uses %s, not each of %s once", got, problem)
	}
	if value.Cmp(target) != 0 {
		return fmt.Sprintf("it makes %s, not 24", value.RatString())
	}
	return ""
}
