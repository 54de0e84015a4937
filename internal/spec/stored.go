package spec

import (
	"context"
	"slices"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
)

// Rebuild returns the plan that resumes a stored run. The limits that are set in
// more replace the run's.
func (b *Builder) Rebuild(ctx context.Context, run ramify.Run, more ramify.Budget) (*Plan, error) {
	run, err := Raise(run, more)
	if err != nil {
		return nil, err
	}
	return b.Continue(ctx, run, store.Order{})
}

// Approve returns the plan that resumes a waiting run with a person's word on its call.
func (b *Builder) Approve(ctx context.Context, run ramify.Run, d ramify.Decision) (*Plan, error) {
	if run.Status != ramify.Waiting || run.Pending == nil {
		return nil, Invalid("run %s is %s, and no call of it waits for a person", run.ID, run.Status)
	}
	return b.Continue(ctx, run, store.Order{Pending: run.Pending, Decision: d})
}

// Fork returns the plan of a run that parts from a stored one, and goes on under s.
// It keeps the earlier prompts, whatever the model, so that their replies are reused.
func (b *Builder) Fork(ctx context.Context, s Spec, f ramify.Fork) (*Plan, error) {
	tree, err := b.Journal.Load(ctx, f.From)
	if err != nil {
		return nil, err
	}
	run := tree.Run
	earlier, err := Begun(run)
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
	f.Fresh, f.Recheck = models(s) != models(earlier), f.Recheck || checks(s) != checks(earlier)
	if !f.Fresh && s.Budget == earlier.Budget && s.Allowance() != run.Budget {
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
	s, err := Begun(run)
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

// Begun returns the spec of a stored run that has something to fork or replay.
func Begun(run ramify.Run) (Spec, error) {
	s, err := stored(run)
	switch {
	case err != nil || !s.Unbuilt:
	case run.Status == ramify.Running:
		err = Invalid("run %s has not begun: wait for a worker to take it", run.ID)
	default:
		err = Invalid("run %s has not begun: resume it", run.ID)
	}
	return s, err
}

func stored(run ramify.Run) (Spec, error) {
	s := Of(run)
	if s.Strategy == "" {
		return s, Invalid("run %s was started by a Go program: continue it there, with its strategy", run.ID)
	}
	return s, nil
}
