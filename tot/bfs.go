package tot

import (
	"cmp"
	"context"
	"slices"

	"github.com/ramify/ramify"
)

// BFS searches level by level, keeping the best states of each level. It ends
// when the best is finished.
type BFS struct {
	Breadth int // states kept of each level; 0 means 5
	Depth   int // most levels; 0 means no limit
}

// Search implements [Search].
func (b BFS) Search(ctx context.Context, s Space) (*ramify.Node, error) {
	breadth := cmp.Or(b.Breadth, 5)
	beam := []*ramify.Node{s.Root()}
	for level := 0; !s.Finished(beam[0]) && (b.Depth == 0 || level < b.Depth); level++ {
		var open, next []*ramify.Node
		for _, n := range beam {
			if s.Finished(n) {
				next = append(next, n) // it keeps its place for as long as it ranks
			} else {
				open = append(open, n)
			}
		}
		children, err := s.Expand(ctx, open...)
		if err == nil {
			err = s.Judge(ctx, children, breadth)
		}
		if next = append(next, children...); err != nil || len(next) == 0 {
			return beam[0], err
		}
		beam = keepFirst(ranked(next), breadth)
	}
	return beam[max(slices.IndexFunc(beam, s.Finished), 0)], nil
}
