package tool_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tool"
)

func TestFuncPassesOnContextAndError(t *testing.T) {
	spec := ramify.ToolSpec{Name: "wait", Input: "reason"}
	wait := tool.Func(spec, func(ctx context.Context, _ string) (string, error) { return "partial", ctx.Err() })
	if got := wait.Spec(); !reflect.DeepEqual(got, spec) {
		t.Errorf("Spec() = %+v, want %+v", got, spec)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result, err := wait.Call(ctx, ramify.ToolCall{}); !errors.Is(err, context.Canceled) || result.Text != "" {
		t.Errorf("Call() = %+v, %v; want no text and context.Canceled", result, err)
	}
}

func TestCalculatorMayBeRepeatedAfterACrash(t *testing.T) {
	if spec := tool.Calculator().Spec(); spec.Name != "calculator" || !spec.ReadOnly {
		t.Errorf("Spec() = %+v, want a read-only tool named calculator", spec)
	}
}
