// Package spec is a run as data, and the one place that builds a run from it.
// A spec is stored with its run, so it never holds a key.
package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/task"
	"github.com/ramify/ramify/internal/task/crossword"
	"github.com/ramify/ramify/internal/task/game24"
	"github.com/ramify/ramify/internal/task/plain"
	"github.com/ramify/ramify/internal/task/writing"
)

// A Spec says how to solve a problem.
type Spec struct {
	Task string `json:"task,omitempty"`
	task.Settings
	Model      string        `json:"model"`
	JudgeModel string        `json:"judge_model,omitempty"`
	Reasoning  string        `json:"reasoning,omitempty"`
	Price      *ramify.Price `json:"price,omitempty"`
	Tools      []string      `json:"tools,omitempty"`
	Budget     ramify.Budget `json:"budget"` // as the user gave it
	Seed       int64         `json:"seed,omitempty"`
	Dir        string        `json:"dir"` // what relative paths start from

	// Of a run in an evaluation.
	Row    string `json:"row,omitempty"`
	Repeat int    `json:"repeat,omitempty"`

	// Found out when the run is built.
	Weights   string            `json:"weights,omitempty"`    // of a local model
	ToolSpecs []ramify.ToolSpec `json:"tool_specs,omitempty"` // so that a replay needs no tool
}

// ErrInvalid is matched by every error whose mend lies in the user's input.
var ErrInvalid = errors.New("invalid input")

// Invalid formats an error that matches ErrInvalid.
func Invalid(format string, args ...any) error { return invalid{fmt.Errorf(format, args...)} }

type invalid struct{ error }

func (e invalid) Unwrap() []error { return []error{e.error, ErrInvalid} }

var tasks = map[string]*task.Task{"game24": game24.Task, "writing": writing.Task, "crossword": crossword.Task}

// TaskNames lists the built-in tasks.
func TaskNames() []string { return slices.Sorted(maps.Keys(tasks)) }

// Kind returns the task of s, which is the plain one if s names none that exists.
func (s Spec) Kind() *task.Task { return cmp.Or(tasks[s.Task], plain.Task) }

// Of returns the spec that a run was started with. It is empty for a run that
// a Go program started by itself.
func Of(run ramify.Run) Spec {
	var s Spec
	if json.Unmarshal(run.Spec, &s) != nil {
		return Spec{}
	}
	return s
}

// Resolve fills in the defaults and checks all that can be checked without
// opening anything.
func (s *Spec) Resolve() error {
	if s.Task != "" && tasks[s.Task] == nil {
		return Invalid("unknown task %q: choose one of %s, or leave out --task", s.Task, strings.Join(TaskNames(), ", "))
	}
	s.Model = cmp.Or(s.Model, "local")
	switch kind := s.Kind(); {
	case s.Strategy != "":
	case len(s.Tools) > 0:
		s.Strategy = "react"
	case s.Paper:
		s.Strategy = cmp.Or(kind.Paper, kind.Strategy)
	default:
		s.Strategy = kind.Strategy
	}
	if !slices.Contains(Strategies, s.Strategy) {
		return Invalid("unknown strategy %q: choose one of %s", s.Strategy, strings.Join(Strategies, ", "))
	}
	for _, model := range s.models() {
		if _, _, err := s.parseModel(model); err != nil {
			return err
		}
	}
	if s.Budget.Cost > 0 && s.Price == nil && len(s.Hosted()) > 0 {
		return Invalid("--max-cost needs the model's price: add --price IN,OUT, in dollars for a million tokens")
	}
	_, _, err := s.parseTools()
	return err
}

func (s Spec) models() []string { return []string{s.Model, cmp.Or(s.JudgeModel, s.Model)} }

// Absolute returns s with its paths resolved, so that it is the same in any folder.
func (s Spec) Absolute() Spec {
	for _, name := range []*string{&s.Model, &s.JudgeModel} {
		provider, arg, _ := s.parseModel(*name)
		*name = strings.TrimSuffix(provider+":"+arg, ":")
	}
	s.Tools = slices.Clone(s.Tools)
	for i, name := range s.Tools {
		if path, ok := strings.CutPrefix(name, "docs:"); ok {
			s.Tools[i] = "docs:" + s.path(path)
		}
	}
	s.Dir = ""
	return s
}

// Files returns the paths that the models and tools of s read.
func (s Spec) Files() []string {
	s = s.Absolute()
	var files []string
	for _, name := range append(s.models(), s.Tools...) {
		if _, arg, _ := strings.Cut(name, ":"); filepath.IsAbs(arg) {
			files = append(files, arg)
		}
	}
	return files
}

func (s Spec) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Dir, name)
}

// budget returns the user's budget. If it bounds no spending, a default does.
func (s Spec) budget() ramify.Budget {
	b := s.Budget
	paid := len(s.Hosted()) > 0
	switch {
	case b.Requests > 0:
		return b
	case b.Tokens > 0 && s.Model != "random" || b.Cost > 0 && paid:
		b.Requests = math.MaxInt32
		return b
	case paid && s.Paper:
		b.Requests, b.Tokens = 1000, 2_000_000
	case paid:
		b.Requests, b.Tokens = 200, 400_000
	case s.Brief && !s.Paper:
		b.Requests = 300
	default:
		b.Requests = 1000
	}
	if s.Strategy == "cot-sc" || s.Strategy == "retry" {
		b.Requests = max(b.Requests, s.Samples) // a server may give one sample at a time
	}
	return b
}

// raise makes the budget of s the one that a run had, with the limits of more.
func (s *Spec) raise(had, more ramify.Budget) {
	s.Budget = ramify.Budget{
		Requests: cmp.Or(more.Requests, had.Requests),
		Tokens:   cmp.Or(more.Tokens, had.Tokens),
		Cost:     cmp.Or(more.Cost, had.Cost),
		Time:     cmp.Or(more.Time, had.Time),
	}
}
