package spec

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
)

// A Builder builds runs. It opens each model, tool and environment once, for all
// the runs that name it, and is safe for concurrent use.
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
	envs    map[string]ramify.Environment
	closers []io.Closer
}

// DefaultParallel is the default number of requests in flight. It takes in a
// whole level of a search, and falls by itself when a server is crowded.
const DefaultParallel = 64

// Build opens what a resolved spec names, and returns the plan of a new run on a
// problem that its task has cleaned.
func (b *Builder) Build(ctx context.Context, s Spec, problem string) (*Plan, error) {
	return b.build(ctx, s, problem, func(s *Spec, main *openModel) {
		s.Brief, s.Native = main.brief, s.native(ctx, main)
		s.shorten(main.card)
		s.Limited = s.Budget != ramify.Budget{}
	})
}

// native reports whether a run with this model names its actions in native calls.
func (s Spec) native(ctx context.Context, m *openModel) bool {
	return s.Protocol == "native" || s.Protocol == "" && s.UsesTools() && !s.Paper && !s.Played() && m.native(ctx)
}

// build lets settle fill in what a run's prompts depend on. A resumed run keeps its own.
func (b *Builder) build(ctx context.Context, s Spec, problem string, settle func(*Spec, *openModel)) (*Plan, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	tools, err := b.openTools(ctx, s)
	if err != nil {
		return nil, err
	}
	env, err := b.openEnv(ctx, s)
	if err != nil {
		return nil, err
	}
	main, err := b.openModel(ctx, s, s.Model)
	if err != nil {
		return nil, err
	}
	runner := &ramify.Runner{Journal: b.Journal, Model: main.forRun(s), ModelID: main.idFor(s), Price: s.priceOf(s.Model)}
	if s.JudgeModel != "" {
		judge, err := b.openModel(ctx, s, s.JudgeModel)
		if err != nil {
			return nil, err
		}
		runner.Judge, runner.JudgeID, runner.JudgePrice = judge.forRun(s), judge.idFor(s), s.priceOf(s.JudgeModel)
	}
	if settle != nil {
		settle(&s, main)
		s.Weights, s.ToolSpecs = main.weights, nil
		for _, tool := range tools {
			s.ToolSpecs = append(s.ToolSpecs, tool.Spec())
		}
	}
	if s.Native && main.recording == nil && !main.native(ctx) {
		runner.Model = textOnly{runner.Model}
	}
	runner.Budget, runner.Hedge = s.budget(), s.hedge()
	if runner.Cache, err = b.cache(s); err != nil {
		return nil, err
	}

	job := s.job(problem)
	job.ID = ramify.NewID()
	job.Spec, err = json.Marshal(s)
	return &Plan{Spec: s, Runner: runner, Strategy: s.strategy(problem, tools, env), Job: job, Parallel: main.parallel}, err
}

// textOnly refuses the tools that its model's server would drop without a word.
type textOnly struct{ ramify.Model }

func (m textOnly) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	if len(req.Tools) > 0 {
		return nil, ramify.ErrNoTools
	}
	return m.Model.Generate(ctx, req)
}

// Rebuild returns the plan that resumes a stored run. The limits that are set in
// more replace the run's.
func (b *Builder) Rebuild(ctx context.Context, run ramify.Run, more ramify.Budget) (*Plan, error) {
	s, err := stored(run)
	if err != nil {
		return nil, err
	}
	if used := run.Usage; run.Status == ramify.Answered {
		more = ramify.Budget{} // a lower limit could only take its answer away
	} else if more.Requests > 0 && more.Requests < used.Requests || more.Tokens > 0 && more.Tokens < used.Tokens() || more.Cost > 0 && used.Cost != nil && more.Cost < *used.Cost {
		return nil, Invalid("run %s has used more than that already (%d requests, %d tokens): a limit counts the whole run, so give a larger one", run.ID, used.Requests, used.Tokens())
	}
	s.raise(run.Budget, more)
	if err := s.Resolve(); err != nil {
		return nil, err
	}
	plan, err := b.build(ctx, s, run.Problem, nil)
	if err == nil {
		plan.Job.ID, plan.resumes = run.ID, true
	}
	return plan, err
}

// Approve returns the plan that resumes a waiting run with a person's word on its call.
func (b *Builder) Approve(ctx context.Context, run ramify.Run, d ramify.Decision) (*Plan, error) {
	if run.Status != ramify.Waiting || run.Pending == nil {
		return nil, Invalid("run %s is %s, and no call of it waits for a person", run.ID, run.Status)
	}
	plan, err := b.Rebuild(ctx, run, ramify.Budget{})
	if err == nil {
		plan.decided, plan.decision = run.Pending, d
	}
	return plan, err
}

// Fork returns the plan of a run that parts from a stored one, and goes on under s.
// It keeps the earlier prompts, whatever the model, so that their replies are reused.
func (b *Builder) Fork(ctx context.Context, run ramify.Run, s Spec, f ramify.Fork) (*Plan, error) {
	earlier, err := stored(run)
	if err != nil {
		return nil, err
	}
	tree, err := b.Journal.Load(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	if err := f.Validate(tree); err != nil {
		return nil, Invalid("%w", err)
	}
	models := func(s Spec) [4]any {
		return [4]any{s.absoluteModel(s.Model), s.absoluteModel(s.JudgeModel), s.Reasoning, s.Seed}
	}
	checks := func(s Spec) [6]string {
		return [6]string{s.check().Line, s.check().Dir, s.score().Line, s.score().Dir, s.finalCheck().Line, s.finalCheck().Dir}
	}
	f.From, f.Fresh, f.Recheck = run.ID, models(s) != models(earlier), f.Recheck || checks(s) != checks(earlier)
	if !f.Fresh && s.Budget == earlier.Budget && s.budget() != run.Budget {
		s.Budget = run.Budget // a resume may have raised it
	}
	if err := s.Resolve(); err != nil {
		return nil, err
	}
	if !slices.Equal(s.tools(), earlier.tools()) || s.env().name != earlier.env().name {
		f.Fresh, f.Retool = true, f.At == ""
	}
	plan, err := b.build(ctx, s, run.Problem, func(s *Spec, main *openModel) {
		if s.Protocol != earlier.Protocol || !earlier.UsesTools() || f.At == "0" {
			s.Native = s.native(ctx, main)
		}
		if f.At == "0" {
			s.Brief, s.Short = main.brief, false
			s.shorten(main.card)
		} else if s.Short {
			s.shorten(Card{})
		}
	})
	if err == nil {
		plan.fork = &f
	}
	return plan, err
}

// Replay runs a stored run again from the journal, and opens nothing else.
func (b *Builder) Replay(ctx context.Context, run ramify.Run) (*ramify.Result, error) {
	s, err := stored(run)
	if err != nil {
		return nil, err
	}
	var tools []ramify.Tool
	for _, spec := range s.ToolSpecs {
		tools = append(tools, absent{spec})
	}
	var env ramify.Environment
	if s.Played() {
		env = absent{}
	}
	if err := s.resolveStrategy(); err != nil {
		return nil, err
	}
	return (&ramify.Runner{Journal: b.Journal}).Replay(ctx, s.strategy(run.Problem, tools, env), run.ID)
}

func stored(run ramify.Run) (Spec, error) {
	s := Of(run)
	if s.Strategy == "" {
		return s, Invalid("run %s was started by a Go program: continue it there, with its strategy", run.ID)
	}
	return s, nil
}

// Close stops the local models and frees the tools and environments.
func (b *Builder) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	for _, c := range b.closers {
		err = errors.Join(err, c.Close())
	}
	b.closers, b.models, b.tools, b.envs = nil, nil, nil, nil
	return err
}

func (b *Builder) notify(message string) {
	if b.Notify != nil {
		b.Notify(message)
	}
}
