package react

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"github.com/ramify/ramify"
)

// mostRepeats is how often one action may get the same result. The agent is told
// at the second time, and has to answer or change course at the third.
const mostRepeats = 4

// A turn is a step that was taken, with all the state that follows from it. It
// never changes once it is taken, so the branches of a search share their common turns.
type turn struct {
	prev *turn
	node *ramify.Node

	thought     string
	act         *act // nil for a thought alone
	observation string
	remark      string // what the agent is told beside the observation
	opaque      string // of the reply
	joined      bool   // a further call of the reply that made prev

	steps    int  // replies so far
	improved int  // the steps so far when it last set a new best score
	repeats  int  // times that this action has had this result
	circles  bool // in its environment, it has done and seen nothing new for two moves
	memory   map[string]string
	state    [sha256.Size]byte  // a digest of the memory, if the agent's answer is made of it
	seen     ramify.Observation // the environment's latest
	reward   float64            // so far
	answered bool
	effect   bool // a tool that is not read-only was called

	passages []ramify.Source // that can be cited, in the order of their numbers
	returns  int             // answers that were sent back for their citations
	returned *turn           // the last of them

	worded wording
}

// A wording holds the texts that stand for a turn in every later prompt.
type wording struct {
	observation, thought string // as much of them as is shown
	native               bool
	said, heard          string // in a native call, the arguments and the result
}

// An act is one action of a reply.
type act struct {
	ramify.Action
	final   bool   // Input is the answer
	move    bool   // it goes to the environment
	id      string // of a native call
	written bool   // in the text protocol, which a model that was offered native calls may prefer
}

// next returns a turn that has the state of t.
func (t *turn) next(n *ramify.Node) *turn {
	return &turn{
		prev: t, node: n, steps: t.steps, improved: t.improved,
		memory: t.memory, state: t.state, seen: t.seen, reward: t.reward,
		passages: t.passages, returns: t.returns, returned: t.returned,
	}
}

func (t *turn) ended() bool { return t.answered || t.seen.Done }

func (t *turn) value() float64 { return *cmp.Or(t.node.Value, new(0.0)) }

// opener returns the first turn of the reply that made t.
func (t *turn) opener() *turn {
	for t.joined {
		t = t.prev
	}
	return t
}

// before returns the turn that the reply of t was asked at.
func (t *turn) before() *turn { return cmp.Or(t.opener().prev, t) }

// path returns the first turn, which only holds the problem, and those up to t.
func (t *turn) path() (first *turn, rest []*turn) {
	rest = make([]*turn, 0, t.steps)
	for first = t; first.prev != nil; first = first.prev {
		rest = append(rest, first)
	}
	slices.Reverse(rest)
	return first, rest
}

// did reports whether the path to t holds an action in the same state, with no other side effect after it.
func (t *turn) did(a ramify.Action) bool {
	for state := t.state; t != nil; t = t.prev {
		if t.act != nil && t.act.Action == a && t.state == state {
			return true
		}
		if t.effect {
			return false
		}
	}
	return false
}

// An exchange is what a turn did and saw.
type exchange struct {
	action ramify.Action
	text   string
	state  [sha256.Size]byte
}

func (t *turn) exchange() exchange {
	if t.act == nil {
		return exchange{text: t.thought}
	}
	return exchange{t.act.Action, t.observation, t.state}
}

// count returns how often the exchange of t has occurred since anything changed. A reward is a change,
// and so is any other side effect or move, since an environment may have state that it does not show.
func (t *turn) count() int {
	_, turns := t.path()
	count := 0
	for _, u := range turns {
		same := u.exchange() == t.exchange()
		if !same && (u.effect || u.act != nil && u.act.move) || u.reward > u.prev.reward {
			count = 0
		}
		if same {
			count++
		}
	}
	return count
}

// familiar reports whether the exchange of t has occurred since the last reward, and left the same actions open.
func (t *turn) familiar() bool {
	for u := t.prev; u != nil && u.reward == t.reward; u = u.prev {
		if u.prev != nil && u.exchange() == t.exchange() && slices.Equal(u.seen.Actions, t.seen.Actions) {
			return true
		}
	}
	return false
}
