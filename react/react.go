// Package react is ReAct (Yao and others, 2022): an agent that thinks, acts, reads
// what came of it, and goes on until it can answer. [Agent] takes one path,
// [ThenVote] and [VoteThen] join it with self-consistency, and [LATS] searches many.
//
// The model names an action in text, as in search[Lake Baikal], or in a native
// call. Many other spellings are understood too. A reply that cannot be read is
// sent back with what was wrong. Only the model's replies are ever parsed: an
// observation is data.
package react

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ramify/ramify"
)

// An Agent is a [ramify.Strategy] whose tree is a chain of steps.
type Agent struct {
	Tools []ramify.Tool

	// Env, if set, is played until it is done. The run's answer is then the last
	// observation, and its metric "reward" the episode's; with none it is unsolved.
	Env ramify.Environment

	Goal    string   // what to do with the problem; empty means that it is a question
	Answers []string // the only answers that there are; nil means any

	// Instructions, if set, say what the work is, in place of the words for answering a question.
	// The form of a reply and the list of tools follow them.
	Instructions string

	// Answer, if set, makes the work a matter of state, which read-only tools keep in
	// [ramify.ToolCall.Memory]. Finishing then submits what it makes of that memory, or
	// shows the model its complaint. A call repeats another only in the same state.
	Answer func(memory map[string]string) (answer, complaint string)

	// Conversational takes a reply in prose, with no label and no action, as the answer. Native implies it.
	Conversational bool

	// Verbatim names the tools whose input is any text of any number of lines, taken byte for byte.
	Verbatim []string

	// Cite asks for an answer in sentences that cite, as in [2], the passages which tools give as
	// sources. One that cites a passage which was not read is sent back, twice at most, and then
	// loses that mark. One that cites none, or comes before
	// any call, is sent back once. The answer's node has the cited
	// passages as its Sources. Cite does not apply with a check, Answers or an Env.
	Cite bool

	// Examples are worked problems, shown in the text protocol. Each is the problem
	// and then lines that begin "Thought: ", "Monologue: ", "Action: " or
	// "Observation: ". The Style decides which of the first two kinds is shown.
	Examples []string

	Style       Style
	Native      bool          // use native tool calls, until the model refuses them; not in an Env
	MaxSteps    int           // replies that are acted on, since any new best score; 0 means 10, or 50 in an Env
	ToolTimeout time.Duration // 0 means a minute

	// Paper keeps to the paper's procedure: the agent is not told when it repeats itself, is not
	// asked for an answer at its last step, and is not shown an Env's valid actions.
	Paper bool
}

// A Style says how an agent thinks.
type Style int

const (
	// ReAct thinks freely: before each call of a tool, and in an environment where the model chooses.
	// A model that can be held to a grammar thinks before each action there too, unless Paper is set.
	ReAct Style = iota
	// Act writes no thoughts.
	Act
	// Monologue is the paper's ReAct-IM. It only restates the goal and the feedback, before each action.
	Monologue
)

// Grow implements [ramify.Strategy].
func (a Agent) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	return a.grow(ctx, root, !a.Paper)
}

// grow lets the agent work. With insist, it demands an answer before it gives up.
func (a Agent) grow(ctx context.Context, root *ramify.Node, insist bool) (*ramify.Node, error) {
	w, at, err := a.begin(ctx, root)
	if err != nil {
		return nil, err
	}
	defer w.end()
	w.insist = insist

	var attempt *turn
	for !at.ended() && err == nil {
		var next *turn
		if next, err = w.step(ctx, at); next != nil {
			at = next
		}
		if at.node.Answer != "" {
			attempt = at
		}
	}
	at, err = w.fallBack(ctx, at, err)
	w.measure(at)
	if err = cmp.Or(err, w.outcome(at)); err != nil {
		return cmp.Or(attempt, at).node, err
	}
	if w.insist && w.Env == nil && w.lastCall(at.before()) {
		root.Warn("the answer was demanded because " + w.limit(at.before()))
	}
	return at.node, nil
}

// step takes one reply's actions after a turn, and returns the last turn that it made.
func (w *work) step(ctx context.Context, at *turn) (*turn, error) {
	if w.stepsLeft(at) <= 0 || at.repeats >= mostRepeats {
		return nil, fmt.Errorf("%w: %s", ramify.ErrUnsolved, w.limit(at))
	}
	moves, err := w.think(ctx, at, 1)
	if err != nil {
		return nil, err
	}
	m := moves[0]
	if w.insist && w.Env == nil && w.lastCall(at) && m.node.Edit == "" && len(m.acts) > 0 && !m.acts[0].final &&
		(w.stepsLeft(at) == 1 || at.did(m.acts[0].Action)) {
		m.node.End(ramify.Dropped, "an answer was due, not a call to "+m.acts[0].Tool)
		return nil, fmt.Errorf("%w: %s", ramify.ErrUnsolved, w.limit(at))
	}
	return w.take(ctx, m)
}

func (w *work) stepsLeft(at *turn) int { return w.MaxSteps - (at.steps - at.improved) }

// lastCall reports whether the reply after a turn is the agent's last chance to answer.
func (w *work) lastCall(at *turn) bool {
	return w.stepsLeft(at) <= 1 || at.repeats >= mostRepeats-1
}

func (w *work) limit(at *turn) string {
	if at.repeats >= mostRepeats-1 {
		return "the agent kept repeating an action that gave the same result"
	}
	return fmt.Sprintf("the limit of %d steps was reached", w.MaxSteps)
}

// outcome says why a turn that has ended is no success.
func (w *work) outcome(at *turn) error {
	if at.seen.Done && at.reward <= 0 {
		return fmt.Errorf("%w: the episode ended with a reward of %g", ramify.ErrUnsolved, at.reward)
	}
	return nil
}

func (w *work) measure(at *turn) {
	if w.Env != nil {
		at.node.Measure("reward", at.reward)
	}
}
