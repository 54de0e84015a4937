package ramify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"
)

// The steps of a call. A further try after an unknown outcome numbers them.
const (
	approvalStep = "approval"
	intentStep   = "intent"
	toolStep     = "tool"
)

// A Use is what came of calling a tool.
type Use struct {
	ToolResult
	Failed bool `json:"failed,omitempty"` // it gave an error, panicked or outlasted its timeout
	Denied bool `json:"-"`                // a person kept it from being called
}

// Use calls a tool as the action of n, and makes what it returns the
// observation of n. If the call fails or is denied, the observation says so;
// the error is for failures of the run, and for [ErrWaiting]. A timeout of 0
// means none.
//
// If the run stopped during a call to a tool that is not read-only, a person
// decides whether to make that call again.
func (n *Node) Use(ctx context.Context, tool Tool, call ToolCall, timeout time.Duration) (Use, error) {
	if n.run.turns.away.Load() {
		return Use{}, errOutOfTurn
	}
	n.Action, call.Problem = tool.Spec().Action(call.Input), n.Problem()
	n.Save()
	for try := 1; ; try++ {
		use, known, err := n.try(ctx, tool, call, timeout, try)
		if err != nil {
			return Use{}, err
		}
		if known {
			n.Observation, n.Sources = use.Text, use.Sources
			n.Save()
			return use, nil
		}
	}
}

// try makes a call, unless an earlier invocation began it and left its outcome unknown.
func (n *Node) try(ctx context.Context, tool Tool, call ToolCall, timeout time.Duration, try int) (use Use, known bool, err error) {
	r, spec, action := n.run, tool.Spec(), *n.Action
	if spec.Approve || try > 1 {
		pending := Pending{Key: n.ID + "/" + nth(approvalStep, try), Node: n.ID, Action: action, Again: try > 1}
		if decision, err := n.await(ctx, nth(approvalStep, try), pending); err != nil || !decision.Allow {
			return Use{ToolResult: ToolResult{Text: denial(pending, decision)}, Denied: true}, true, err
		}
	}
	if !spec.ReadOnly {
		// The first write wins, so of two invocations at once only one finds its own token.
		token, err := Step(ctx, n, nth(intentStep, try), action, func(context.Context) (string, error) { return r.token, nil })
		key := n.ID + "/" + nth(toolStep, try)
		if _, ended := r.recorded[key]; err != nil || token != r.token && !ended && !r.heritage.holds(key) {
			return Use{}, false, err
		}
	}
	use, err = stepAs(ctx, n, nth(toolStep, try), action, true, func(ctx context.Context) (Use, error) {
		result, err := callWithin(ctx, tool, call, timeout)
		if err != nil && ctx.Err() == nil && !errors.Is(err, ErrToolUnusable) {
			return Use{ToolResult: ToolResult{Text: "Error: " + err.Error()}, Failed: true}, nil
		}
		result.Memory, result.Sources = maps.Clone(result.Memory), append([]Source(nil), result.Sources...) // the tool may reuse its own
		return Use{ToolResult: result}, err
	})
	return use, true, err
}

func (n *Node) await(ctx context.Context, name string, p Pending) (Decision, error) {
	r := n.run
	decision, err := Step(ctx, n, name, p.Action, func(ctx context.Context) (Decision, error) {
		if r.approve == nil {
			return Decision{}, ErrWaiting
		}
		return r.approve(ctx, p)
	})
	if !errors.Is(err, ErrWaiting) {
		return decision, err
	}
	r.Pending = &p
	if p.Again {
		return decision, fmt.Errorf("%w: the run stopped during %.200s, so its outcome is unknown", err, p.Action)
	}
	return decision, fmt.Errorf("%w: %.200s", err, p.Action)
}

func denial(p Pending, d Decision) string {
	text := "A person denied this call, so it was not made."
	if p.Again {
		text = "This call was interrupted, and may or may not have taken effect. A person chose not to repeat it."
	}
	if reason := strings.TrimSpace(d.Reason); reason != "" {
		text += " They said: " + reason
	}
	return text
}

// tooSlow is the error of a tool that outlasted this timeout.
type tooSlow time.Duration

func (e tooSlow) Error() string {
	return fmt.Sprintf("the tool gave no result within %v", time.Duration(e))
}

// callWithin leaves behind a tool that ignores its context.
func callWithin(ctx context.Context, tool Tool, call ToolCall, timeout time.Duration) (ToolResult, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, tooSlow(timeout))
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
