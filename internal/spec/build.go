package spec

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
)

// A Builder builds runs. It opens each model and tool once, for all the runs
// that name it, and is safe for concurrent use.
type Builder struct {
	Journal  ramify.Journal
	Parallel int // most requests in flight, over all runs; 0 means DefaultParallel

	// These are all optional.
	Notify   func(message string)
	Confirm  func(what string, bytes int64) bool
	Progress func(what string, done, total int64)

	mu      sync.Mutex
	limit   *model.Limit
	models  map[string]*openModel
	tools   map[string][]ramify.Tool
	closers []io.Closer
}

// DefaultParallel is the default number of requests in flight.
const DefaultParallel = 16

// A Plan is a run that is ready to start.
type Plan struct {
	Spec     Spec
	Runner   *ramify.Runner
	Strategy ramify.Strategy
	Job      ramify.Job
	Parallel int // requests that its model takes at once
}

// Build opens what a resolved spec names, and returns the plan for a problem
// that its task has cleaned.
func (b *Builder) Build(ctx context.Context, s Spec, problem string) (*Plan, error) {
	return b.build(ctx, s, problem, true)
}

func (b *Builder) build(ctx context.Context, s Spec, problem string, fresh bool) (*Plan, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	tools, err := b.openTools(ctx, s)
	if err != nil {
		return nil, err
	}
	main, err := b.openModel(ctx, s, s.Model)
	if err != nil {
		return nil, err
	}
	runner := &ramify.Runner{Journal: b.Journal, Model: main.forRun(s), Price: main.price}
	if s.JudgeModel != "" {
		judge, err := b.openModel(ctx, s, s.JudgeModel)
		if err != nil {
			return nil, err
		}
		runner.Judge, runner.JudgePrice = judge.forRun(s), judge.price
	}
	if fresh { // a resumed run keeps the prompts that it began with
		s.Brief, s.Weights, s.ToolSpecs = main.brief, main.weights, nil
		for _, tool := range tools {
			s.ToolSpecs = append(s.ToolSpecs, tool.Spec())
		}
	}
	runner.Budget = s.budget()

	job := ramify.Job{Task: s.Task, Problem: problem, Seed: s.Seed + int64(s.Repeat)<<32, Check: s.Kind().CheckFor(problem)}
	job.Spec, err = json.Marshal(s)
	return &Plan{Spec: s, Runner: runner, Strategy: s.strategy(tools), Job: job, Parallel: main.parallel}, err
}

// Rebuild returns the plan of a stored run, to resume it. The limits that are
// set in more replace the run's.
func (b *Builder) Rebuild(ctx context.Context, run ramify.Run, more ramify.Budget) (*Plan, error) {
	s, err := stored(run)
	if err != nil {
		return nil, err
	}
	s.raise(run.Budget, more)
	if err := s.Resolve(); err != nil {
		return nil, err
	}
	return b.build(ctx, s, run.Problem, false)
}

// Replay runs a stored run again from the journal, and opens nothing else.
func (b *Builder) Replay(ctx context.Context, run ramify.Run) (*ramify.Result, error) {
	s, err := stored(run)
	if err != nil {
		return nil, err
	}
	var tools []ramify.Tool
	for _, spec := range s.ToolSpecs {
		tools = append(tools, absentTool{spec})
	}
	return (&ramify.Runner{Journal: b.Journal}).Replay(ctx, s.strategy(tools), run.ID)
}

func stored(run ramify.Run) (Spec, error) {
	s := Of(run)
	if s.Strategy == "" {
		return s, Invalid("run %s was started by a Go program: continue it there, with its strategy", run.ID)
	}
	return s, nil
}

// Close stops the local models and frees the tools.
func (b *Builder) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	for _, c := range b.closers {
		err = errors.Join(err, c.Close())
	}
	b.closers, b.models, b.tools = nil, nil, nil
	return err
}

func (b *Builder) notify(message string) {
	if b.Notify != nil {
		b.Notify(message)
	}
}
