package ramify

import (
	"context"
	"sync"
)

// A gate holds back the new calls of a resumed run until one is needed. The
// calls that an early stop canceled are not in the journal; without the gate
// they would be sent again, only to be canceled again.
type gate struct {
	opened chan struct{}
	open   func() // may be called many times
}

func newGate() gate {
	opened := make(chan struct{})
	return gate{opened, sync.OnceFunc(func() { close(opened) })}
}

// await returns when a call may start, or with the error of its context. A
// call whose place comes up is needed, and opens the gate for all.
func (g gate) await(ctx context.Context, place chan struct{}) error {
	select {
	case <-g.opened:
	case <-ctx.Done():
	case turn := <-place:
		if ctx.Err() == nil {
			g.open()
		}
		place <- turn
	}
	return ctx.Err()
}
