package ramify

import (
	"context"
	"errors"
	"slices"
	"strconv"
)

// A Strategy grows the tree of a run and returns the node of its answer, which
// it has passed to [Node.Submit]. One that gives up returns an error wrapping
// [ErrUnsolved] or [ErrBudget], with the node of its best attempt if it has one.
//
// A Strategy holds settings only, so one value serves many runs. Given the same
// results of its calls, it must make the same calls.
type Strategy interface {
	Grow(ctx context.Context, root *Node) (answer *Node, err error)
}

// ErrUnsolved is wrapped by the error of a strategy that has nothing left to try.
var ErrUnsolved = errors.New("no answer found")

// A Node is one step of a run. A strategy sets its fields as it learns them,
// and calls Save to have a later change shown before the run ends.
type Node struct {
	ID     string `json:"id"`     // the path from the root, "0", such as "0.2.1"
	Parent string `json:"parent"` // empty for the root

	Thought     string  `json:"thought"`
	Action      *Action `json:"action,omitempty"`
	Observation string  `json:"observation,omitempty"`

	State    string   `json:"state"`    // what the thoughts so far lead to
	Value    *float64 `json:"value"`    // from 0 to 1; nil if it was not judged
	Verdicts []string `json:"verdicts"` // the judges' readable verdicts

	Answer   string `json:"answer,omitempty"`   // set on each candidate answer
	Verified bool   `json:"verified,omitempty"` // the run's check accepted Answer

	Fate Fate   `json:"fate,omitempty"`
	Note string `json:"note,omitempty"` // the reason for Fate

	run      *run
	parent   *Node
	children []*Node
	depth    int
	dirty    bool
}

// An Action is a call to a tool.
type Action struct {
	Tool  string `json:"tool"`
	Input string `json:"input"`
}

// A Fate says why a branch ended. A node that was kept has none.
type Fate string

// The ways in which a branch ends.
const (
	Dropped  Fate = "dropped"  // the search preferred others
	Merged   Fate = "merged"   // another node has the same state
	Rejected Fate = "rejected" // it broke a rule, failed the check or was unreadable
)

// Add returns a new last child of n.
func (n *Node) Add(thought string) *Node {
	child := &Node{
		ID:      n.ID + "." + strconv.Itoa(len(n.children)),
		Parent:  n.ID,
		Thought: thought,
		run:     n.run,
		parent:  n,
		depth:   n.depth + 1,
	}
	n.children = append(n.children, child)
	n.run.nodes = append(n.run.nodes, child)
	child.Save()
	return child
}

// Save has the fields of n written to the journal before the next call.
func (n *Node) Save() {
	if !n.dirty {
		n.dirty = true
		n.run.changed = append(n.run.changed, n)
	}
}

// End marks n as the end of its branch.
func (n *Node) End(fate Fate, why string) {
	n.Fate, n.Note = fate, why
	n.Save()
}

// Up returns the parent of n, or nil for the root.
func (n *Node) Up() *Node { return n.parent }

// Children returns the children of n in the order in which they were added.
func (n *Node) Children() []*Node { return slices.Clip(n.children) }

// Depth returns the number of steps from the root to n.
func (n *Node) Depth() int { return n.depth }

// Problem returns the text of the problem that the run is to solve.
func (n *Node) Problem() string { return n.run.Problem }

// Warn adds a message for the person who reads the result, once.
func (n *Node) Warn(message string) {
	if !slices.Contains(n.run.Warnings, message) {
		n.run.Warnings = append(n.run.Warnings, message)
	}
}

// Measure records a figure about the run, such as a judge's mark for its answer.
func (n *Node) Measure(name string, value float64) {
	if n.run.Metrics == nil {
		n.run.Metrics = map[string]float64{}
	}
	n.run.Metrics[name] = value
}

// Checked reports whether the run has a [Check].
func (n *Node) Checked() bool { return n.run.Checked }

// Submit makes answer the answer of n and reports whether it stands. If the
// run has a [Check], n becomes Verified or Rejected. The same answer is checked
// once in a run.
func (n *Node) Submit(ctx context.Context, answer string) (bool, error) {
	if n.run.turns.away.Load() {
		return false, errOutOfTurn
	}
	if n.Answer != "" && n.Fate == Rejected && n.Note == n.run.complaints[n.Answer] {
		n.Fate, n.Note = "", "" // the complaint was about an earlier answer
	}
	n.Answer, n.Verified = answer, false
	n.Save()
	if !n.run.Checked {
		return true, nil
	}
	complaint, err := n.complaint(ctx, answer)
	if err != nil {
		return false, err
	}
	if complaint != "" {
		n.End(Rejected, complaint)
		return false, nil
	}
	n.Verified = true
	n.Save()
	return true, nil
}

// complaint returns the check's word on an answer, and asks only for a new one.
func (n *Node) complaint(ctx context.Context, answer string) (string, error) {
	r := n.run
	for r.checking[answer] {
		r.turns.yield()
	}
	if complaint, known := r.complaints[answer]; known {
		return complaint, nil
	}
	name := "check"
	for i := 2; r.used[n.ID+"/"+name]; i++ {
		name = "check" + strconv.Itoa(i)
	}
	r.checking[answer] = true
	defer delete(r.checking, answer)
	complaint, err := Step(ctx, n, name, answer, func(ctx context.Context) (string, error) {
		return r.check(ctx, answer)
	})
	if err == nil {
		r.complaints[answer] = complaint
	}
	return complaint, err
}

// snapshot returns a copy of n that is no longer part of the run.
func (n *Node) snapshot() Node {
	c := *n
	c.run, c.parent, c.children, c.dirty = nil, nil, nil, false
	c.Verdicts = append([]string{}, n.Verdicts...)
	if n.Value != nil {
		c.Value = new(*n.Value)
	}
	if n.Action != nil {
		c.Action = new(*n.Action)
	}
	return c
}
