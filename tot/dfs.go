package tot

import (
	"context"
	"errors"

	"github.com/ramify/ramify"
)

// DFS follows the most promising thought, prunes a state whose value is 0, and
// backtracks from a dead end. If it is Exhaustive, or finds no finished state
// that it does not prune, it ends with the first of the deepest that it visited.
type DFS struct {
	Breadth int // most children visited of each state; 0 means all
	Depth   int // 0 means no limit
	Visits  int // most states visited; 0 means no limit

	InOrder     bool // visit children in the generator's order, and judge each only then
	Exhaustive  bool // go on past a finished state
	NoPrune     bool
	NoBacktrack bool // end at the first dead end
}

var errWalked = errors.New("the walk is over")

// Search implements [Search].
func (d DFS) Search(ctx context.Context, s Space) (*ramify.Node, error) {
	w := walk{DFS: d, space: s}
	err := w.below(ctx, s.Root())
	if errors.Is(err, errWalked) {
		err = nil
	}
	return w.best, err
}

type walk struct {
	DFS
	space  Space
	visits int
	best   *ramify.Node
}

func (w *walk) below(ctx context.Context, parent *ramify.Node) error {
	children, err := w.space.Expand(ctx, parent)
	if err == nil && !w.InOrder {
		err = w.space.Judge(ctx, children, w.Breadth)
		children = ranked(children)
	}
	if err != nil {
		return err
	}
	for _, n := range keepFirst(children, w.Breadth) {
		if err := w.visit(ctx, n); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) visit(ctx context.Context, n *ramify.Node) error {
	w.visits++
	w.best = deeper(w.best, n)
	if w.InOrder {
		if err := w.space.Judge(ctx, []*ramify.Node{n}, 0); err != nil {
			return err
		}
	}
	pruned := !w.NoPrune && n.Value != nil && *n.Value == 0
	switch {
	case pruned:
		n.End(ramify.Dropped, "pruned")
	case w.space.Finished(n) && !w.Exhaustive:
		w.best = n
		return errWalked
	case w.visits != w.Visits && n.Depth() != w.Depth:
		if err := w.below(ctx, n); err != nil {
			return err
		}
	}
	if w.visits == w.Visits || w.NoBacktrack && !pruned {
		return errWalked
	}
	return nil
}
