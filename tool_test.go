package ramify_test

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ramify/ramify"
)

type tool struct {
	readOnly bool
	call     func(context.Context) (string, error)
}

func (t tool) Spec() ramify.ToolSpec { return ramify.ToolSpec{Name: "probe", ReadOnly: t.readOnly} }

func (t tool) Call(ctx context.Context, _ ramify.ToolCall) (ramify.ToolResult, error) {
	text, err := t.call(ctx)
	return ramify.ToolResult{Text: text}, err
}

// using calls a tool, and answers whether that went well.
func using(t tool, timeout time.Duration) strategy {
	return func(ctx context.Context, n *ramify.Node) (*ramify.Node, error) {
		use, err := n.Use(ctx, t, ramify.ToolCall{Input: "x", Timeout: timeout})
		n.Answer = strconv.FormatBool(!use.Failed)
		return n, err
	}
}

func TestUse(t *testing.T) {
	slow := func(context.Context) (string, error) { time.Sleep(time.Minute); return "found", nil }
	for _, tt := range []struct {
		name            string
		call            func(context.Context) (string, error)
		timeout         time.Duration
		ok, observation string
	}{
		{"the result is the observation", slow, time.Hour, "true", "found"},
		{"a timeout of zero is none", slow, 0, "true", "found"},
		{"a tool that hangs is left behind", slow, time.Second, "false", "Error: the tool gave no result within 1s. The call may have taken effect, so do not repeat it without checking"},
		{"an error is an observation", func(context.Context) (string, error) { return "", errBoom }, 0, "false", "Error: boom"},
		{"so is a panic", func(context.Context) (string, error) { panic("ouch") }, 0, "false", "Error: the tool crashed: ouch"},
	} {
		bubble(t, tt.name, func(t *testing.T) {
			rn := ramify.Runner{Model: &server{}, Journal: &ramify.MemoryJournal{}}
			res := must(t, ramify.Answered)(rn.Run(t.Context(), using(tool{call: tt.call}, tt.timeout), job))
			equal(t, "outcome", []string{res.Answer, res.Nodes[0].Observation}, []string{tt.ok, tt.observation})
			again := must(t, ramify.Answered)(rn.Resume(t.Context(), using(tool{}, tt.timeout), job))
			equal(t, "differences on resume", differences(res.Tree, again.Tree), "")
			time.Sleep(time.Minute) // for the tool that was left behind
		})
	}
}

func TestUseAfterAStopInTheMiddleOfACall(t *testing.T) {
	for _, tt := range []struct {
		name     string
		readOnly bool
		status   ramify.Status
		calls    int32
	}{
		{"a read-only tool is called again", true, ramify.Answered, 2},
		{"any other waits for a person", false, ramify.Waiting, 1},
	} {
		bubble(t, tt.name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var calls atomic.Int32
			plan := using(tool{tt.readOnly, func(ctx context.Context) (string, error) {
				calls.Add(1)
				cancel()
				return "done", ctx.Err()
			}}, 0)
			rn := ramify.Runner{Model: &server{}, Journal: &ramify.MemoryJournal{}}
			must(t, ramify.Interrupted)(rn.Run(ctx, plan, job))
			must(t, tt.status)(rn.Resume(t.Context(), plan, job))
			equal(t, "calls", calls.Load(), tt.calls)
		})
	}
}
