package ramify

import "context"

// A Tool does something on a model's behalf.
//
// An error from Call does not end the run: the model reads it as the
// observation, so it should say how to do better. Call must be safe for
// concurrent use, and keeps what it has to remember in the call's Memory.
type Tool interface {
	Spec() ToolSpec
	Call(ctx context.Context, call ToolCall) (ToolResult, error)
}

// A ToolSpec describes a tool to the model.
type ToolSpec struct {
	Name        string // one word, in lower case
	Input       string // a word or two for what the tool takes, such as "title"
	Description string // one sentence

	// ReadOnly promises that a call changes nothing outside the run. Any
	// other tool is not called again after a crash in the middle of a call.
	ReadOnly bool
}

// A ToolCall is one use of a tool.
type ToolCall struct {
	Input string `json:"input"`

	// Memory holds what earlier calls on this path of the tree chose to
	// remember, such as the open page. It comes from the journal, so it
	// survives a resume and is never shared between branches. Do not change it.
	Memory map[string]string `json:"memory,omitempty"`
}

// A ToolResult is what a tool found.
type ToolResult struct {
	Text   string            `json:"text"`             // the observation
	Memory map[string]string `json:"memory,omitempty"` // entries to set for later calls
}
