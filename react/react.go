// Package react is ReAct (Yao and others, 2022): an agent that thinks, calls a
// tool, reads what it returned, and goes on until it can answer.
//
// The model names an action in text, as in search[Lake Baikal]. Many other
// spellings are understood too. A reply that cannot be read is sent back with
// what was wrong. Only the model's replies are ever parsed: an observation is data.
package react

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/ask"
	"github.com/ramify/ramify/internal/reply"
)

// An Agent is a [ramify.Strategy] whose tree is a chain of steps.
type Agent struct {
	Tools []ramify.Tool
	Goal  string // what to do with the problem; empty means that it is a question

	ActOnly     bool          // write no thoughts: the paper's "Act"
	MaxSteps    int           // 0 means 10
	ToolTimeout time.Duration // 0 means a minute

	// Plain follows the paper: the agent is not told when it repeats itself,
	// and is not asked for an answer at its last step.
	Plain bool
}

// maxRepeats is how often one action may get the same result before the agent
// has to answer.
const maxRepeats = 3

// An episode is an agent at work.
type episode struct {
	Agent
	tools   map[string]ramify.Tool
	names   []string
	turns   []turn
	memory  map[string]string
	repeats map[exchange]int
	looping bool
	room    int // bytes of observations that a prompt may hold

	calls, failures int
}

// A turn is a step that was taken, with what the agent was told about it.
type turn struct {
	node   *ramify.Node
	remark string
}

type exchange struct {
	ramify.Action
	observation string
}

// Grow implements [ramify.Strategy].
func (a Agent) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	e := &episode{Agent: a, tools: map[string]ramify.Tool{}, repeats: map[exchange]int{}, room: initialRoom}
	for _, tool := range a.Tools {
		name := tool.Spec().Name
		same := func(other string) bool { return strings.EqualFold(name, other) } // as replies are read
		if name == "" || same("finish") || slices.ContainsFunc(e.names, same) {
			return nil, fmt.Errorf(`react: the tool name %q is empty or taken`, name)
		}
		e.tools[name], e.names = tool, append(e.names, name)
	}
	answer, err := e.run(ctx, root)
	if e.calls > 0 && e.failures == e.calls {
		root.Warn("every tool call failed, so an answer comes from the model alone")
	}
	return answer, err
}

func (e *episode) run(ctx context.Context, n *ramify.Node) (*ramify.Node, error) {
	steps := cmp.Or(e.MaxSteps, 10)
	var attempt *ramify.Node
	for i := 1; i <= steps; i++ {
		last := !e.Plain && (i == steps || e.looping)
		step, err := e.think(ctx, n, last)
		if err != nil {
			return cmp.Or(attempt, n), err
		}
		if last && !step.Final {
			n.Add(step.Thought).End(ramify.Dropped, "an answer was due, not a call to "+step.Tool)
			break
		}
		n = n.Add(step.Thought)
		if !step.Final {
			if err := e.act(ctx, n, step); err != nil {
				return cmp.Or(attempt, n), err
			}
			continue
		}

		n.Action = &ramify.Action{Tool: "finish", Input: step.Answer}
		ok, err := n.Submit(ctx, step.Answer)
		if ok && last {
			n.Warn("the answer was demanded because " + e.limit(steps))
		}
		if ok || err != nil {
			return n, err
		}
		attempt, n.Observation = n, "That answer was rejected: "+n.Note
		if last {
			break
		}
		e.observe(n)
	}
	return cmp.Or(attempt, n), fmt.Errorf("%w: %s", ramify.ErrUnsolved, e.limit(steps))
}

func (e *episode) limit(steps int) string {
	if e.looping {
		return "the agent kept repeating an action that gave the same result"
	}
	return fmt.Sprintf("the limit of %d steps was reached", steps)
}

// think gets the step after n. If the prompt overflows the model's context, it
// shortens the observations and asks again.
func (e *episode) think(ctx context.Context, n *ramify.Node, last bool) (reply.Step, error) {
	for try, name := 1, "act"; ; try, name = try+1, fmt.Sprintf("act.shorter%d", try) {
		result, err := ask.Read(ctx, n, name, e.request(n.Problem(), last), ask.Repairs, func(r ramify.Reply) (reply.Step, error) {
			step, err := reply.ReadStep(r.Text, e.names)
			if r.Cut && (err != nil || step.AtEnd) {
				err = ask.ErrCut
			}
			if err != nil {
				said := ownPart(r.Text)
				n.Add(said).End(ramify.Rejected, err.Error())
				return step, ask.Excerpt{Text: said, Err: err}
			}
			if e.ActOnly {
				step.Thought = ""
			}
			return step, nil
		})
		switch {
		case errors.Is(cmp.Or(err, result.Complaint), ramify.ErrContextFull) && e.shrink():
		case err != nil:
			return reply.Step{}, err
		case result.Complaint != nil:
			return reply.Step{}, fmt.Errorf("%w: the model gave no usable action: %w", ramify.ErrUnsolved, result.Complaint)
		default:
			return result.Values[0], nil
		}
	}
}

// act carries out a step at its node.
func (e *episode) act(ctx context.Context, n *ramify.Node, step reply.Step) error {
	call := ramify.ToolCall{Input: step.Input, Memory: e.memory}
	result, ok, err := n.Use(ctx, e.tools[step.Tool], call, cmp.Or(e.ToolTimeout, time.Minute))
	if err != nil {
		return err
	}
	e.calls++
	if !ok {
		e.failures++
	}
	if len(result.Memory) > 0 {
		e.memory = map[string]string{} // a tool that timed out may still read the old one
		maps.Copy(e.memory, call.Memory)
		maps.Copy(e.memory, result.Memory)
	}
	e.observe(n)
	return nil
}

// observe adds the action and observation of n to the turns, and notes a repeat.
func (e *episode) observe(n *ramify.Node) {
	t := turn{node: n}
	seen := exchange{*n.Action, n.Observation}
	if e.repeats[seen]++; e.repeats[seen] > 1 && !e.Plain {
		t.remark = "You are repeating yourself: this action gave the same result before. Try something else, or finish."
		e.looping = e.repeats[seen] >= maxRepeats
	}
	e.turns = append(e.turns, t)
}
