package tot

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ramify/ramify"
)

// MCTS is Monte Carlo tree search with the judge in place of random playouts.
// Each round descends by upper confidence bounds (UCT), expands the leaf that it
// reaches, and passes the value of the best new child up the path, or 0 from a
// dead end. So a branch that keeps failing loses its lead, whatever its judge
// first said. It ends when a descent reaches a finished state.
type MCTS struct {
	Explore float64 // weight of little-tried branches; 0 means 0.5
	Depth   int     // 0 means no limit
}

// An arm is a node's part in the search.
type arm struct {
	visits, total float64
	open          []*ramify.Node // children with something left to try
}

// Search implements [Search].
func (m MCTS) Search(ctx context.Context, s Space) (*ramify.Node, error) {
	root := s.Root()
	arms := map[*ramify.Node]*arm{root: {visits: 1}}
	expanded := []*ramify.Node{root}
	var best *ramify.Node
	for leaf := root; leaf != nil; {
		children, deepest, err := advance(ctx, s, []*ramify.Node{leaf}, m.Depth, best)
		if best = deepest; err != nil {
			return best, err
		}
		// Exploring would come to an answer that the judge has ruled out, and end there.
		backUp(arms, leaf, slices.DeleteFunc(children, func(n *ramify.Node) bool { return s.Finished(n) && worth(n) == 0 }))

		if len(arms[root].open) == 0 {
			leaf = cmp.Or(revisit(s, expanded, 1)...)
			continue
		}
		if leaf = m.descend(arms, root); s.Finished(leaf) {
			return leaf, nil
		}
		expanded = append(expanded, leaf)
	}
	return best, nil
}

func (m MCTS) descend(arms map[*ramify.Node]*arm, n *ramify.Node) *ramify.Node {
	for len(arms[n].open) > 0 {
		bound := func(child *ramify.Node) float64 {
			a := arms[child]
			if byPerson(child) && a.total == a.visits { // it leads until something below it disappoints
				return math.Inf(1)
			}
			return a.total/a.visits + cmp.Or(m.Explore, 0.5)*math.Sqrt(math.Log(arms[n].visits)/a.visits)
		}
		n = slices.MaxFunc(arms[n].open, func(a, b *ramify.Node) int { return cmp.Compare(bound(a), bound(b)) })
	}
	return n
}

// backUp enters a leaf's new children, and tells its ancestors how it went.
func backUp(arms map[*ramify.Node]*arm, leaf *ramify.Node, children []*ramify.Node) {
	reward := 0.0
	for _, child := range children {
		arms[child] = &arm{visits: 1, total: worth(child)}
		reward = max(reward, worth(child))
	}
	arms[leaf].open = children
	for n := leaf; n != nil; n = n.Up() {
		arms[n].visits++
		arms[n].total += reward
		up := arms[n.Up()]
		if up == nil {
			break
		}
		switch i, open := slices.Index(up.open, n), len(arms[n].open) > 0; {
		case open && i < 0:
			up.open = append(up.open, n)
		case !open && i >= 0:
			up.open = slices.Delete(up.open, i, i+1)
		}
	}
}
