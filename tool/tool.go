// Package tool provides tools for an agent. [Func] and [Typed] make one of a Go
// function, [Command] of a shell command, and [Calculator] does exact arithmetic.
//
// Package [github.com/ramify/ramify/tool/docs] searches documents, and
// [github.com/ramify/ramify/tool/mcp] brings the tools of MCP servers.
// A tool that must remember something between calls implements [ramify.Tool]
// itself, and keeps it in the call's Memory.
package tool

import (
	"context"

	"github.com/ramify/ramify"
)

// Func returns a tool that spec describes and that calls f with the model's
// input. The model reads the text that f returns, or else its error, which
// should therefore say how to do better.
//
// f must be safe for concurrent use, and should return when ctx is done.
func Func(spec ramify.ToolSpec, f func(ctx context.Context, input string) (string, error)) ramify.Tool {
	return funcTool{spec, func(ctx context.Context, call ramify.ToolCall) (string, error) { return f(ctx, call.Input) }}
}

type funcTool struct {
	spec ramify.ToolSpec
	f    func(context.Context, ramify.ToolCall) (string, error)
}

func (t funcTool) Spec() ramify.ToolSpec { return t.spec }

func (t funcTool) Call(ctx context.Context, call ramify.ToolCall) (ramify.ToolResult, error) {
	text, err := t.f(ctx, call)
	if err != nil {
		return ramify.ToolResult{}, err
	}
	return ramify.ToolResult{Text: text}, nil
}
