// Package taskfile reads the YAML files in which users describe their own tasks.
package taskfile

import (
	"encoding/json"
	"time"
)

// Strategies lists the values of a file's strategy.
var Strategies = []string{
	"io", "cot", "cot-sc", "retry", "bfs", "dfs", "best-first", "mcts", "revise",
	"act", "react", "react-im", "react-then-sc", "sc-then-react", "lats",
}

// A File is a task file. A zero field was not given. It survives a round trip
// through JSON.
type File struct {
	Dir string `json:"dir"` // the file's absolute folder, to which its paths and commands are relative

	Goal     string    `json:"goal"`
	Step     string    `json:"step,omitempty"` // what one thought is
	Examples []Example `json:"examples,omitempty"`

	Generate string `json:"generate,omitempty"` // "sample" or "propose"
	Evaluate string `json:"evaluate,omitempty"` // "value" or "vote"
	Strategy string `json:"strategy,omitempty"` // one of [Strategies]
	Depth    int    `json:"depth,omitempty"`
	Breadth  int    `json:"breadth,omitempty"`
	Samples  int    `json:"samples,omitempty"`
	MaxSteps int    `json:"max_steps,omitempty"`

	Check        string        `json:"check,omitempty"`
	Score        string        `json:"score,omitempty"`
	FinalCheck   string        `json:"final_check,omitempty"`   // never seen by the search
	CheckTimeout time.Duration `json:"check_timeout,omitempty"` // of those three
	ToolTimeout  time.Duration `json:"tool_timeout,omitempty"`

	Env     string   `json:"env,omitempty"` // as --env takes it
	Tools   []Tool   `json:"tools,omitempty"`
	Approve []string `json:"approve,omitempty"` // names of tools, which Load does not look up
}

// An Example is a worked problem: either Text, or the other fields.
type Example struct {
	Text   string   `json:"text,omitempty"`
	Input  string   `json:"input,omitempty"`
	Steps  []string `json:"steps,omitempty"`
	Answer string   `json:"answer,omitempty"`
}

// A Tool is either Spec, as --tool takes it, or a command that the other fields describe.
type Tool struct {
	Spec string `json:"spec,omitempty"`

	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	Run         string          `json:"run,omitempty"`
	ReadOnly    bool            `json:"read_only,omitempty"`
	Approve     bool            `json:"approve,omitempty"`
	Input       string          `json:"input,omitempty"`
	Schema      json.RawMessage `json:"schema,omitempty"`
}
