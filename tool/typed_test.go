package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tool"
)

func echo[In any](spec ramify.ToolSpec) ramify.Tool {
	return tool.Typed(spec, func(_ context.Context, in In) (string, error) { return fmt.Sprintf("%+v", in), nil })
}

// observe returns what a model would read.
func observe(t *testing.T, use ramify.Tool, input string) string {
	result, err := use.Call(t.Context(), ramify.ToolCall{Input: input, Problem: "the problem"})
	if err != nil {
		return "Error: " + err.Error()
	}
	return result.Text
}

func TestTyped(t *testing.T) {
	type city struct {
		Name string `json:"city"`
	}
	type search struct {
		Query string `json:"query"`
		After int64  `json:"after,omitempty"`
	}
	var derived ramify.ToolSpec
	strict := ramify.ToolSpec{Schema: json.RawMessage(`{"properties": {"city": {"enum": ["Oslo"]}}}`)}
	for _, tt := range []struct {
		name              string
		tool              ramify.Tool
		word, input, want string
	}{
		{"one string field takes text", echo[city](derived), "city", "Oslo", "{Name:Oslo}"},
		{"a pointer", echo[*city](derived), "city", "Oslo", "&{Name:Oslo}"},
		{"an object", echo[search](ramify.ToolSpec{Input: "x"}), "", `{"query": "a", "after": 9007199254740993}`, "{Query:a After:9007199254740993}"},
		{"bare text for the required field", echo[search](derived), "", "a b", "{Query:a b After:0}"},
		{"an unknown field", echo[search](derived), "", `{"query": "a", "page": 2}`, `Error: there is no argument "page"`},
		{"no arguments", echo[struct{}](derived), "", "", "{}"},
		{"a map", echo[map[string]int](derived), "", `{"a": "1"}`, "map[a:1]"},
		{"a string", echo[string](ramify.ToolSpec{Input: "title"}), "title", "a", "a"},
		{"a list", echo[[]int](derived), "", "[1, 2]", "[1 2]"},
		{"a number out of range", echo[uint8](derived), "", "300", `Error: "input" breaks its rule of maximum`},
		{"what only Go can refuse", echo[time.Time](derived), "input", "noon", "Error: an argument has the wrong form"},
		{"a schema of one's own", echo[city](strict), "city", "Rome", `Error: "city" must be one of "Oslo"`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if spec := tt.tool.Spec(); spec.Input != tt.word || spec.Schema == nil {
				t.Errorf("Input %q with schema %s, want %q", spec.Input, spec.Schema, tt.word)
			}
			if got := observe(t, tt.tool, tt.input); !strings.HasPrefix(got, tt.want) {
				t.Errorf("Call(%q) = %q, want %q", tt.input, got, tt.want)
			}
		})
	}
}

func TestTypedPanicsAtATypeBeyondJSON(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "tool.Typed: feed:") {
			t.Errorf("panic: %s", got)
		}
	}()
	echo[chan int](ramify.ToolSpec{Name: "feed"})
}
