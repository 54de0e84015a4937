package react

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ramify/ramify"
)

const finish = "finish"

// A work is an agent in one run.
type work struct {
	Agent
	root        *ramify.Node
	tools       map[string]ramify.Tool
	specs       []ramify.ToolSpec
	names       []string
	objectTools []string
	player      player

	insist   bool
	invents  bool     // the model has made up an observation
	branches bool     // a search is on, so a call with side effects waits for a person
	heat     float64  // the temperature
	terse    int      // steps whose thoughts a prompt leaves out
	lessons  []string // from failed branches
	room     int      // bytes of observations that a prompt may hold
	asked    map[*ramify.Node]int
	short    error // the budget has refused some samples of a step

	opening []ramify.Message // the messages up to the problem; nil after a change to Native or Examples

	calls, failures int
}

// begin returns an agent's work, and the turn that holds the problem.
func (a Agent) begin(ctx context.Context, root *ramify.Node) (*work, *turn, error) {
	w := &work{Agent: a, root: root, tools: map[string]ramify.Tool{}, room: initialRoom, asked: map[*ramify.Node]int{}}
	for _, tool := range a.Tools {
		spec := tool.Spec()
		same := func(other string) bool { return strings.EqualFold(spec.Name, other) } // as replies are read
		if spec.Name == "" || same(finish) || slices.ContainsFunc(w.names, same) {
			return nil, nil, fmt.Errorf(`react: the tool name %q is empty or taken`, spec.Name)
		}
		spec.Approve = false // the model need not know, so a prompt is the same either way
		w.tools[spec.Name], w.specs, w.names = tool, append(w.specs, spec), append(w.names, spec.Name)
		if spec.TakesObject() {
			w.objectTools = append(w.objectTools, spec.Name)
		}
	}
	start := &turn{node: root}
	if a.Env == nil {
		w.MaxSteps = cmp.Or(a.MaxSteps, 10)
		return w, start, nil
	}
	w.MaxSteps, w.Native, w.player = cmp.Or(a.MaxSteps, 50), false, player{env: a.Env, problem: root.Problem()}
	seen, err := w.player.reset(ctx, start)
	if err == nil {
		err = w.see(ctx, start, seen)
	}
	if err != nil {
		w.end()
		return nil, nil, err
	}
	return w, start, nil
}

func (w *work) end() {
	w.player.close()
	if w.calls > 0 && w.failures == w.calls {
		w.root.Warn("every tool call failed, so an answer comes from the model alone")
	}
}

// take carries out a move. It returns the last turn that it made, also beside an error.
func (w *work) take(ctx context.Context, m move) (*turn, error) {
	t := m.from.next(m.node)
	t.thought, t.opaque = m.thought, m.opaque
	t.steps++
	if len(m.acts) == 0 {
		return w.notice(t), nil
	}
	for i, a := range m.acts {
		if i > 0 {
			n := t.node.AddAction("", &a.Action)
			switch n.Edit {
			case ramify.Drop, ramify.Redo:
				n.End(ramify.Dropped, "by a person")
				return t, nil
			case ramify.Replace, ramify.Insert:
				return t.thinking(n), nil
			}
			n.Origin, t = t.node.Origin, t.next(n)
			t.joined = true
		}
		t.act = &a
		if err := w.do(ctx, t, m.others); err != nil {
			return t, err
		}
		w.notice(t)
	}
	return t, nil
}

// thinking returns the turn of a thought that a person put at n.
func (t *turn) thinking(n *ramify.Node) *turn {
	next := t.next(n)
	next.thought = n.Thought
	return next
}

// do carries out the act of a new turn, and fills in what came of it. Others are
// further readings of an answer.
func (w *work) do(ctx context.Context, t *turn, others []string) error {
	n, a := t.node, t.act
	n.Action = new(a.Action)
	n.Save()
	switch {
	case a.final && w.cites():
		return w.submitCited(ctx, t)
	case a.final:
		return w.submit(ctx, t, others)
	case a.move:
		seen, err := w.player.step(ctx, t)
		if err != nil {
			return err
		}
		return w.see(ctx, t, seen)
	}

	tool := w.tools[a.Tool]
	if w.branches && !tool.Spec().ReadOnly {
		tool = approved{tool}
	}
	use, err := n.Use(ctx, tool, ramify.ToolCall{Input: a.Input, Memory: t.memory,
		Timeout: cmp.Or(w.ToolTimeout, time.Minute)})
	if err != nil {
		return err
	}
	a.Action = *n.Action // a resumed run keeps the call that was really made
	t.observation, t.effect = n.Observation, !use.Denied && !tool.Spec().ReadOnly
	if w.cites() {
		w.numberPassages(t)
	}
	if !use.Denied {
		w.calls++
	}
	if use.Failed {
		w.failures++
	}
	if len(use.Memory) > 0 {
		t.memory = map[string]string{} // other branches, and a tool that timed out, still read the old one
		maps.Copy(t.memory, t.prev.memory)
		maps.Copy(t.memory, use.Memory)
		if w.Answer != nil {
			t.state = sha256.Sum256(fmt.Appendf(nil, "%q", t.memory))
		}
	}
	return nil
}

// submit puts the answer of a new turn to the run's check.
func (w *work) submit(ctx context.Context, t *turn, others []string) (err error) {
	n, answer := t.node, t.act.Input
	if w.Answer != nil {
		if answer, t.observation = w.Answer(t.memory); t.observation != "" {
			n.Observation = t.observation
			return nil
		}
	}
	if t.answered, err = n.Submit(ctx, answer, others...); t.answered || err != nil {
		return err
	}
	t.observation = "That answer was rejected: " + n.Note
	if n.Score != nil && n.Fate == "" {
		t.observation = n.Note + "\nGo on, and try for a better score."
	}
	if n.Observation = t.observation; n == w.root.Best() {
		t.improved = t.steps
	}
	return nil
}

// see gives a new turn what the environment showed.
func (w *work) see(ctx context.Context, t *turn, seen ramify.Observation) error {
	t.seen, t.observation, t.reward = seen, seen.Text, t.reward+seen.Reward
	t.node.Observation = seen.Text
	t.node.Save()
	if seen.Warning != "" {
		t.node.Warn(seen.Warning)
	}
	if !seen.Done {
		return nil
	}
	_, err := t.node.Submit(ctx, cmp.Or(strings.TrimSpace(seen.Text), "done"))
	return err
}

// notice tells the agent if a new turn repeats an earlier one.
func (w *work) notice(t *turn) *turn {
	if w.Paper {
		return t
	}
	t.repeats = t.count()
	t.circles = w.Env != nil && (t.repeats > 1 || t.familiar() && t.prev.familiar())
	if t.circles || t.repeats > 1 {
		t.remark = "You are repeating yourself: this action gave the same result before. Try something else"
		if w.Env == nil {
			t.remark += ", or finish"
		}
		t.remark += "."
	}
	return t
}

// approved is a tool whose calls wait for a person.
type approved struct{ ramify.Tool }

func (t approved) Spec() ramify.ToolSpec {
	spec := t.Tool.Spec()
	spec.Approve = true
	return spec
}
