package spec

import (
	"fmt"
	"slices"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/task"
)

// A Spec says how to solve a problem. Its JSON is stored with the run.
type Spec struct {
	Task string `json:"task,omitempty"`
	task.Settings
	Model      string        `json:"model"`
	JudgeModel string        `json:"judge_model,omitempty"`
	Reasoning  string        `json:"reasoning,omitempty"`
	Price      *ramify.Price `json:"price,omitempty"`
	JudgePrice *ramify.Price `json:"judge_price,omitempty"`
	Budget     ramify.Budget `json:"budget"`       // as the user gave it
	Cap        ramify.Budget `json:"cap,omitzero"` // lower limits that a server's caller laid over it
	MaxRunCost float64       `json:"max_run_cost,omitempty"`
	Rate       int           `json:"rate,omitempty"`
	Seed       int64         `json:"seed,omitempty"`
	Hedge      *float64      `json:"hedge,omitempty"` // nil means the default
	MaxOutput  int           `json:"max_output,omitempty"`
	Cache      bool          `json:"cache,omitempty"`
	Encoding   string        `json:"encoding,omitempty"`
	After      string        `json:"after,omitempty"` // the run that this one follows up

	Escalate      []string `json:"escalate,omitempty"`
	EscalateAfter int      `json:"escalate_after,omitempty"`

	SchemaFrom string   `json:"schema_from,omitempty"` // a file's path, or the schema itself
	Schema     string   `json:"schema,omitempty"`      // as it was read, so that the run needs no file
	Minimize   bool     `json:"minimize,omitempty"`
	Maximize   bool     `json:"maximize,omitempty"`
	Target     *float64 `json:"target,omitempty"`

	Edit []string `json:"edit,omitempty"`

	Protocol     string        `json:"protocol,omitempty"`
	Approve      []string      `json:"approve,omitempty"`
	ToolTimeout  time.Duration `json:"tool_timeout_ns,omitempty"`
	CheckTimeout time.Duration `json:"check_timeout_ns,omitempty"`

	Parallel      int  `json:"parallel,omitempty"`       // counts where the command has no limit of its own
	CheckParallel int  `json:"check_parallel,omitempty"` // likewise
	Network       bool `json:"network,omitempty"`
	NoSandbox     bool `json:"no_sandbox,omitempty"`

	// The [Resources] that the flags give, and those that they take precedence over.
	Dir         string      `json:"dir"` // what relative paths start from
	Tools       []string    `json:"tools,omitempty"`
	Env         string      `json:"env,omitempty"`
	Workspace   string      `json:"workspace,omitempty"`
	Checks      Lines       `json:"check,omitempty"`
	Score       string      `json:"score,omitempty"`
	FinalChecks Lines       `json:"final_check,omitempty"`
	Readable    []string    `json:"readable,omitempty"`
	Writable    []string    `json:"writable,omitempty"`
	Lower       []Resources `json:"kits,omitempty"` // of the runs that it was forked from, then of its task file

	// Given names the settings that were given as zero; see [Spec.Give]. Merge replaces
	// it by Origins, which says for each setting but the resources which layer gave it.
	Given   []string          `json:"-"`
	Origins map[string]Origin `json:"origins,omitzero"`

	File File `json:"file,omitzero"` // the task file, as it was read

	// These are not the user's to give.
	Chat    *Chat      `json:"chat,omitempty"`
	Earlier []Exchange `json:"earlier,omitempty"` // those up to After, the oldest first
	EvalCase
	Built
}

// A Setting is one choice that a user makes for a run. Its flag, its key in a task
// file, its part of that file's schema and its merging all follow from its row in [Settings].
type Setting struct {
	Name     string // of its flag
	Group    string // its heading in the help
	Key      string // in a task file; "" means Name, with _ for each -
	Variable string // that gives it where no flag or task file does, if any

	// In help, a word in backquotes names the value, and {names} stands for the names in a [Catalog].
	help string

	field // its type, and where a Spec stores it

	resource  bool   // it is part of [Resources], so its paths start from the folder of its layer
	adds      bool   // its values in all layers count, and not only those in the highest
	ofTask    bool   // it describes one task, so the settings file cannot give it
	excludes  string // a switch that a higher layer turns off by turning this one on
	belongsTo string // a setting without whose value it means nothing, as a price without its model
}

const (
	// DefaultParallel is the default number of requests in flight. It takes in a
	// whole level of a search, and falls by itself when a server is crowded.
	DefaultParallel = 64

	// DefaultCandidates is how many candidates are written at once by default. Each is
	// written without knowing how the others fare, so more are faster but learn less.
	DefaultCandidates = 4

	// DefaultHedge is the share of a default budget that a search sets aside for stalled requests.
	DefaultHedge = 0.05
)

// Settings lists the settings of a run, in the order of the help. To add one, give
// Spec a field and add a row to one of the groups below.
var Settings = slices.Concat(general, checks, workspaces, tools, search, budget, papers)

var general = group("", []Setting{
	{
		Name: "model", Variable: "RAMIFY_MODEL", field: one(word, func(s *Spec) *string { return &s.Model }),
		help: "the model's `spec`: {names} (default: $RAMIFY_MODEL, the settings file's, or local)",
	},
	{
		Name: "escalate", field: many(word, func(s *Spec) *[]string { return &s.Escalate }),
		help: "a stronger model's `spec`, for when the one before it has failed",
	},
	{
		Name: "escalate-after", field: one(count, func(s *Spec) *int { return &s.EscalateAfter }),
		help: "failed attempts of a model before the next takes over (default 2)",
	},
	{
		Name: "strategy", field: one(word, func(s *Spec) *string { return &s.Strategy }),
		help: "how to solve it, by `name`: {names} (default: the best for the task; react with tools, revise with a check)",
	},
	{
		Name: "after", ofTask: true, field: one(runName, func(s *Spec) *string { return &s.After }),
		help: "follow up this `run`, or last: see its question, answer and sources, and keep its model and tools",
	},
	{
		Name: "reasoning", field: one(word, func(s *Spec) *string { return &s.Reasoning }),
		help: "`level` of effort, for a model that reasons",
	},
	{
		Name: "encoding", field: one(encoding, func(s *Spec) *string { return &s.Encoding }),
		help: "`name` of the encoding of text files that are neither UTF-8 nor marked as UTF-16, such as windows-1252",
	},
})

var checks = group("Checks", []Setting{
	{
		Name: "check", resource: true, field: many(command, func(s *Spec) *Lines { return &s.Checks }),
		help: "accepts the answer on its standard input by exit 0; otherwise its output goes back to the model",
	},
	{
		Name: "schema", ofTask: true, field: one(jsonFile, func(s *Spec) *string { return &s.SchemaFrom }),
		help: "the answer must be JSON that fits the JSON Schema in this file",
	},
	{
		Name: "score", resource: true, field: one(command, func(s *Spec) *string { return &s.Score }),
		help: "rates the answer on its standard input by printing a number from 0 to 1, " +
			"or any number with --minimize or --maximize",
	},
	{
		Name: "minimize", ofTask: true, excludes: "maximize", field: one(onOff, func(s *Spec) *bool { return &s.Minimize }),
		help: "look for the lowest --score among the answers that pass the checks",
	},
	{
		Name: "maximize", ofTask: true, excludes: "minimize", field: one(onOff, func(s *Spec) *bool { return &s.Maximize }),
		help: "look for the highest",
	},
	{
		Name: "target", ofTask: true, field: one(number, func(s *Spec) **float64 { return &s.Target }),
		help: "a score that ends such a search (default: it goes on until the budget is spent)",
	},
	{
		Name: "final-check", resource: true, field: many(command, func(s *Spec) *Lines { return &s.FinalChecks }),
		help: "a check of the last answer alone, which the search never sees",
	},
	{
		Name: "check-timeout", field: one(duration, func(s *Spec) *time.Duration { return &s.CheckTimeout }),
		help: "most time of a check or a score, from its start (default 1m)",
	},
	{
		Name: "check-parallel", field: one(count, func(s *Spec) *int { return &s.CheckParallel }),
		help: "most checks and scores at once, over the whole command " +
			"(default: the number of cores, and 1 for a score with --minimize or --maximize)",
	},
	{
		Name: "network", field: one(onOff, func(s *Spec) *bool { return &s.Network }),
		help: "let checks and scores reach the network",
	},
	{
		Name: "readable", resource: true, adds: true, field: many(filePath, func(s *Spec) *[]string { return &s.Readable }),
		help: "let checks and scores read this file or folder",
	},
	{
		Name: "writable", resource: true, adds: true, field: many(filePath, func(s *Spec) *[]string { return &s.Writable }),
		help: "let checks and scores change this file or folder, for good",
	},
	{
		Name: "no-sandbox", field: one(onOff, func(s *Spec) *bool { return &s.NoSandbox }),
		help: "run checks and scores with your rights, in the real folder or a copy of the workspace",
	},
})

var tools = group("Tools and environments", []Setting{
	{
		Name: "tool", Key: "tools", resource: true, field: many(toolName, func(s *Spec) *[]string { return &s.Tools }),
		help: "`spec` of a tool: {names}",
	},
	{
		Name: "approve", ofTask: true, adds: true, field: many(word, func(s *Spec) *[]string { return &s.Approve }),
		help: "calls of this `tool` wait for a person",
	},
	{
		Name: "tool-timeout", field: one(duration, func(s *Spec) *time.Duration { return &s.ToolTimeout }),
		help: "most time of a tool's call (default 1m)",
	},
	{
		Name: "protocol", field: one(choice("text", "native"), func(s *Spec) *string { return &s.Protocol }),
		help: "`form` of the model's tool calls: text or native " +
			"(default: native where the model has it; text with --paper or --env)",
	},
	{
		Name: "env", resource: true, field: one(commandOrURL, func(s *Spec) *string { return &s.Env }),
		help: "a text environment with a reward, as a `command` or a URL",
	},
})

var search = group("The search", []Setting{
	{
		Name: "breadth", field: one(count, func(s *Spec) *int { return &s.Breadth }),
		help: "states kept of a level (bfs), children visited (dfs), states expanded at once (best-first), " +
			"or alternatives for a step (lats)",
	},
	{
		Name: "depth", field: one(count, func(s *Spec) *int { return &s.Depth }),
		help: "most steps from the root",
	},
	{
		Name: "samples", field: one(count, func(s *Spec) *int { return &s.Samples }),
		help: "replies to sample, or most attempts (retry, revise, lats)",
	},
	{
		Name: "max-steps", field: one(count, func(s *Spec) *int { return &s.MaxSteps }),
		help: "most steps of an agent, or states that dfs visits",
	},
	{
		Name: "judge-model", field: one(word, func(s *Spec) *string { return &s.JudgeModel }),
		help: "another model's `spec`, for values, votes and scores",
	},
	{
		Name: "quick-judge", field: one(onOff, func(s *Spec) *bool { return &s.QuickJudge }),
		help: "judge a state without reasons, from the probabilities of the verdicts where the server gives them",
	},
	{
		Name: "seed", field: one(integer, func(s *Spec) *int64 { return &s.Seed }),
		help: "another seed gives other samples",
	},
	{
		Name: "cache", field: one(onOff, func(s *Spec) *bool { return &s.Cache }),
		help: "reuse replies from earlier runs in this store",
	},
})

var budget = group("Budget and pace", []Setting{
	{
		Name: "max-requests", field: one(count, func(s *Spec) *int { return &s.Budget.Requests }),
		help: "most requests of a run",
	},
	{
		Name: "max-tokens", field: one(count, func(s *Spec) *int { return &s.Budget.Tokens }),
		help: "most tokens of a run, input and output together",
	},
	{
		Name: "max-output", field: one(count, func(s *Spec) *int { return &s.MaxOutput }),
		help: "most tokens of one reply, thinking included (default: what the strategy and the model need)",
	},
	{
		Name: "max-cost", field: one(dollars, func(s *Spec) *float64 { return &s.Budget.Cost }),
		help: "most dollars of a run",
	},
	{
		Name: "max-run-cost", field: one(dollars, func(s *Spec) *float64 { return &s.MaxRunCost }),
		help: "most dollars of each run, also in eval, batch and tune, where --max-cost is for all of them",
	},
	{
		Name: "timeout", field: one(duration, func(s *Spec) *time.Duration { return &s.Budget.Time }),
		help: "most time of a run, once its model is ready",
	},
	{
		Name: "parallel", field: one(count, func(s *Spec) *int { return &s.Parallel }),
		help: fmt.Sprintf("most requests in flight (default %d; 16 for Ollama, 1 for a local model on a CPU), "+
			"and candidates being written at once (default: up to %d)", DefaultParallel, DefaultCandidates),
	},
	{
		Name: "rate", field: one(count, func(s *Spec) *int { return &s.Rate }),
		help: "most requests a minute to each model of a server; with a PostgreSQL store, over all its processes",
	},
	{
		Name: "hedge", field: one(share, func(s *Spec) **float64 { return &s.Hedge }),
		help: fmt.Sprintf("share of the budget set aside for sending stalled requests again "+
			"(default %v in a search without a limit of yours, else 0)", DefaultHedge),
	},
	{
		Name: "price", belongsTo: "model", field: one(tokenPrice, func(s *Spec) **ramify.Price { return &s.Price }),
		help: "dollars for a million tokens: of input, of output, read from a prompt cache, and written to it " +
			"(default: the settings file's, or the list price)",
	},
	{
		Name: "judge-price", belongsTo: "judge-model",
		field: one(tokenPrice, func(s *Spec) **ramify.Price { return &s.JudgePrice }),
		help:  "the same, for --judge-model",
	},
})

var papers = group("For the papers' benchmarks and tuning", []Setting{
	{
		Name: "paper", field: one(onOff, func(s *Spec) *bool { return &s.Paper }),
		help: "follow the paper's procedure, without ramify's improvements",
	},
	{
		Name: "no-prune", field: one(onOff, func(s *Spec) *bool { return &s.NoPrune }),
		help: "dfs: go on below states judged impossible",
	},
	{
		Name: "no-backtrack", field: one(onOff, func(s *Spec) *bool { return &s.NoBacktrack }),
		help: "dfs: stop at the first dead end",
	},
	{
		Name: "short-prompts", field: one(onOff, func(s *Spec) *bool { return &s.Short }),
		help: "leave out the worked examples, for a model that was tuned elsewhere on an export",
	},
})

func group(heading string, rows []Setting) []Setting {
	for i := range rows {
		rows[i].Group = heading
	}
	return rows
}

// SettingNamed returns the setting with this flag. It panics if there is none.
func SettingNamed(name string) Setting {
	i := slices.IndexFunc(Settings, func(row Setting) bool { return row.Name == name })
	if i < 0 {
		panic("spec: no setting is named " + name)
	}
	return Settings[i]
}

// Set gives s a value of the setting, written as its flag takes it. The error says
// what to give instead. An empty name, as from an unset variable, gives nothing.
func (row Setting) Set(s *Spec, text string) error {
	if err := row.set(s, text); err != nil {
		return err
	}
	if text != "" {
		s.Give(row.Name)
	}
	return nil
}

// LimitFlags has the flag of each limit of a run, by its name in [ramify.Run.Exhausted].
var LimitFlags = map[string]string{"requests": "--max-requests", "tokens": "--max-tokens", "cost": "--max-cost", "time": "--timeout"}
