package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/spec"
)

const modelHelp = "the model's `spec`: local, local:REPO_OR_FILE, openai:NAME, anthropic:NAME, ollama:NAME, recorded:FILE or random (default: $RAMIFY_MODEL, or local)"

const rateHelp = "most requests a minute to each model of a server; with a PostgreSQL store, over all its processes"

var parallelHelp = "most requests in flight (default " + strconv.Itoa(spec.DefaultParallel) + "; 16 for Ollama, 1 for a local model on a CPU)"

// runFlags are the flags that the commands which start runs share.
type runFlags struct {
	spec        spec.Spec
	parallel    int
	interactive bool
}

// registerOne adds the flags of a command that makes one run.
func (r *runFlags) registerOne(f *pflag.FlagSet) {
	f.StringVar(&r.spec.Model, "model", "", modelHelp)
	f.StringVar(&r.spec.Strategy, "strategy", "", "how to solve it, by `name`: "+strings.Join(spec.Strategies, ", ")+" (default: the best for the task; react with tools, revise with a check)")
	r.register(f)
	r.registerInteractive(f)
}

func (r *runFlags) registerInteractive(f *pflag.FlagSet) {
	f.BoolVar(&r.interactive, "interactive", false, "stop after each thought, to accept or rewrite it")
}

func (r *runFlags) register(f *pflag.FlagSet) {
	s := &r.spec
	f.SortFlags = false
	f.StringVar(&s.Task, "task", "", "a task file, or the `name` of a task: "+strings.Join(spec.TaskNames(), ", ")+" (default: the problem's own words)")
	f.BoolVar(&s.Paper, "paper", false, "follow the paper's procedure, without ramify's improvements")
	f.BoolVar(&s.Short, "short-prompts", false, "leave out the worked examples, for a model that was tuned elsewhere on an export")
	f.Var(command(&s.Check), "check", "accepts the answer on its standard input by exit 0; otherwise its output goes back to the model")
	f.Var(command(&s.Score), "score", "rates the answer on its standard input by printing a number from 0 to 1")
	f.Var(command(&s.FinalCheck), "final-check", "a check of the last answer alone, which the search never sees")
	f.Var(duration(&s.CheckTimeout), "check-timeout", "most time of a check or a score (default 1m)")
	registerSources(f, s)
	f.StringArrayVar(&s.Approve, "approve", nil, "calls of this `tool` wait for a person; may be repeated")
	f.Var(duration(&s.ToolTimeout), "tool-timeout", "most time of a tool's call (default 1m)")
	f.StringVar(&s.Protocol, "protocol", "", "`form` of the model's tool calls: text or native (default: native where the model has it; text with --paper or --env)")
	f.StringVar(&s.Env, "env", "", "a text environment with a reward, as a `command` or a URL")
	f.StringVar(&s.Reasoning, "reasoning", "", "`level` of effort, for a model that reasons")
	f.Var(positive(&s.Breadth), "breadth", "states kept of a level (bfs), children visited (dfs), states expanded at once (best-first), or alternatives for a step (lats)")
	f.Var(positive(&s.Depth), "depth", "most steps from the root")
	f.Var(positive(&s.Samples), "samples", "replies to sample, or most attempts (retry, revise, lats)")
	f.Var(positive(&s.MaxSteps), "max-steps", "most steps of an agent, or states that dfs visits")
	f.BoolVar(&s.NoPrune, "no-prune", false, "dfs: go on below states judged impossible")
	f.BoolVar(&s.NoBacktrack, "no-backtrack", false, "dfs: stop at the first dead end")
	f.BoolVar(&s.QuickJudge, "quick-judge", false, "judge a state without reasons, from the probabilities of the verdicts where the server gives them")
	f.Int64Var(&s.Seed, "seed", 0, "another seed gives other samples")
	f.BoolVar(&s.Cache, "cache", false, "reuse replies from earlier runs in this store")
	registerBudget(f, &s.Budget, &r.parallel)
	f.Var(positive(&s.Rate), "rate", rateHelp)
	f.Var(parsed{"share", func(text string) error {
		share, err := strconv.ParseFloat(text, 64)
		if s.Hedge = &share; err == nil && share >= 0 && share <= 0.5 {
			return nil
		}
		return errors.New("give a share from 0 to 0.5, such as 0.05")
	}}, "hedge", fmt.Sprintf("share of the budget set aside for sending stalled requests again (default %v in a search without a limit of yours, else 0)", spec.DefaultHedge))
	f.Var(priceFlag(&s.Price), "price", "dollars for a million input and output tokens")
	f.Var(priceFlag(&s.JudgePrice), "judge-price", "the same, for --judge-model")
}

func priceFlag(price **ramify.Price) parsed {
	return parsed{"IN,OUT", func(text string) error {
		in, out, _ := strings.Cut(text, ",")
		p := &ramify.Price{}
		if *price = p; dollars(in, &p.Input) && dollars(out, &p.Output) {
			return nil
		}
		return errors.New("give two amounts, such as 0.40,1.60")
	}}
}

func registerSources(f *pflag.FlagSet, s *spec.Spec) {
	f.StringVar(&s.JudgeModel, "judge-model", "", "another model's `spec`, for values, votes and scores")
	f.StringArrayVar(&s.Tools, "tool", nil, "`spec` of a tool: "+spec.ToolHelp+"; may be repeated")
}

func registerBudget(f *pflag.FlagSet, b *ramify.Budget, parallel *int) {
	f.Var(positive(&b.Requests), "max-requests", "most requests of a run")
	f.Var(positive(&b.Tokens), "max-tokens", "most tokens of a run, input and output together")
	f.Var(parsed{"USD", func(text string) error {
		if dollars(text, &b.Cost) && b.Cost > 0 {
			return nil
		}
		return errors.New("give an amount above 0, such as 0.50")
	}}, "max-cost", "most dollars of a run")
	f.Var(duration(&b.Time), "timeout", "most time of a run, once its model is ready")
	f.Var(positive(parallel), "parallel", parallelHelp)
}

// resolve completes a spec from the environment, and checks it.
func resolve(s spec.Spec) (spec.Spec, error) {
	if s.Model == "" {
		s.Model = os.Getenv("RAMIFY_MODEL")
	}
	var err error
	if s.Dir, err = os.Getwd(); err != nil {
		return s, err
	}
	return s, s.Resolve()
}

// parsed is a flag that checks its own value, and has no default to show.
type parsed struct {
	kind string
	set  func(string) error
}

func (p parsed) Type() string          { return p.kind }
func (p parsed) Set(text string) error { return p.set(text) }
func (parsed) String() string          { return "" }

func positive(n *int) parsed {
	return parsed{"N", func(text string) (err error) {
		if *n, err = strconv.Atoi(text); err != nil || *n < 1 || *n > math.MaxInt32 {
			return errors.New("give a whole number of 1 or more")
		}
		return nil
	}}
}

func dollars(text string, amount *float64) bool {
	var err error
	*amount, err = strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
	return err == nil && *amount >= 0 && !math.IsInf(*amount, 0)
}

// sharePrice settles which models the one --price is for, and warns if that is several.
func (a *app) sharePrice(specs []spec.Spec) {
	if priced := spec.SharePrice(specs); len(priced) > 1 {
		a.screen.Line("warning: the one --price is used for all of " + strings.Join(priced, ", "))
	}
}

func duration(d *time.Duration) parsed {
	return parsed{"duration", func(text string) (err error) {
		if *d, err = time.ParseDuration(text); err != nil || *d <= 0 {
			return errors.New("give a time with its unit, such as 90s or 5m")
		}
		return nil
	}}
}

// command is a flag that must not be empty, as an unset variable would make it.
func command(line *string) parsed {
	return parsed{"command", func(text string) error {
		if *line = text; strings.TrimSpace(text) == "" {
			return errors.New("give a command, or leave out the flag")
		}
		return nil
	}}
}
