package worker

import (
	"context"
	"fmt"
	"sync"

	"github.com/ramify/ramify"
)

// A brake stops one run where that costs nothing. Once the worker is leaving, it
// holds back the run's new requests, and stops the run when no other is in flight.
// A tool that is at work is never cut off by it, since its run makes no request meanwhile.
type brake struct {
	leaving context.Context
	stop    func()

	mu       sync.Mutex
	inFlight int
	holding  bool
}

func (b *brake) wrap(m ramify.Model) ramify.Model { return braked{m, b} }

type braked struct {
	ramify.Model
	*brake
}

func (b braked) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	if b.leaving.Err() != nil {
		b.note(0, true)
		<-ctx.Done()
		return nil, fmt.Errorf("%w: %w", ramify.ErrNotSent, ctx.Err())
	}
	b.note(1, false)
	defer b.note(-1, false)
	return b.Model.Generate(ctx, req)
}

func (b *brake) note(more int, held bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inFlight, b.holding = b.inFlight+more, b.holding || held; b.holding && b.inFlight == 0 {
		b.stop()
	}
}
