package react

import (
	"cmp"
	"math"
	"slices"
)

// A branch is a turn's part in the search.
type branch struct {
	*turn
	parent   *branch
	children []*branch
	untaken  *move // it has side effects, and waits until the search chooses it

	visits, total float64
	widened       bool
	over          bool // it ends an attempt
}

// intent returns the turn of a move that is not carried out.
func (m move) intent() *turn {
	t := m.from.next(m.node)
	if t.thought = m.thought; len(m.acts) > 0 {
		t.act = &m.acts[0]
	}
	return t
}

// twinOf returns the child that begins with the action of a move, if any.
func (b *branch) twinOf(m move) *branch {
	for _, child := range b.children {
		first := child.turn
		for first.joined {
			first = first.prev
		}
		if m.node.Edit == "" && len(m.acts) > 0 && first.act != nil && first.act.Action == m.acts[0].Action {
			return child
		}
	}
	return nil
}

// descend returns the branch to go on from, by upper confidence bounds, or nil if all is tried.
func (b *branch) descend() *branch {
	switch {
	case b.over:
		return nil
	case !b.widened:
		return b
	}
	bound := func(c *branch) float64 { return c.total/c.visits + math.Sqrt(math.Log(b.visits)/c.visits)/2 }
	ranked := slices.SortedStableFunc(slices.Values(b.children), func(x, y *branch) int { return cmp.Compare(bound(y), bound(x)) })
	for _, child := range ranked {
		if open := child.descend(); open != nil {
			return open
		}
	}
	return nil
}
