package ramify

import (
	"context"
	"fmt"
	"time"
)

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

// toolOutcome is what the journal keeps of a call.
type toolOutcome struct {
	ToolResult
	Failed bool `json:"failed,omitempty"`
}

// Use calls a tool as the action of n, and makes what it returns the
// observation of n. If the tool fails, panics or outlasts the timeout, the
// observation says so and ok is false; err is for failures of the run.
// A timeout of 0 means none.
func (n *Node) Use(ctx context.Context, tool Tool, call ToolCall, timeout time.Duration) (result ToolResult, ok bool, err error) {
	if n.run.turns.away.Load() {
		return ToolResult{}, false, errOutOfTurn
	}
	spec := tool.Spec()
	n.Action = &Action{Tool: spec.Name, Input: call.Input}
	n.Save()

	_, begunBefore := n.run.recorded[n.ID+"/intent"]
	if !spec.ReadOnly {
		if _, err := Step(ctx, n, "intent", n.Action, func(context.Context) (bool, error) { return true, nil }); err != nil {
			return ToolResult{}, false, err
		}
	}
	out, err := Step(ctx, n, "tool", n.Action, func(ctx context.Context) (toolOutcome, error) {
		if begunBefore {
			return toolOutcome{}, fmt.Errorf("the run stopped during a call to %s, which may have taken effect and is not repeated", spec.Name)
		}
		result, err := callWithin(ctx, tool, call, timeout)
		if err != nil && ctx.Err() == nil {
			return toolOutcome{ToolResult{Text: "Error: " + err.Error()}, true}, nil
		}
		return toolOutcome{ToolResult: result}, err
	})
	if err != nil {
		return ToolResult{}, false, err
	}
	n.Observation = out.Text
	n.Save()
	return out.ToolResult, !out.Failed, nil
}

// callWithin leaves behind a tool that ignores its context.
func callWithin(ctx context.Context, tool Tool, call ToolCall, timeout time.Duration) (ToolResult, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the tool gave no result within %v", timeout))
		defer cancel()
	}
	var result ToolResult
	done := make(chan error, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil {
				done <- fmt.Errorf("the tool crashed: %v", p)
			}
		}()
		var err error
		result, err = tool.Call(ctx, call)
		done <- err
	}()
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return ToolResult{}, context.Cause(ctx)
}
