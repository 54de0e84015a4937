package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ramify/ramify"
)

// A Limit bounds the requests in flight, over all the models that it wraps.
// Those that wait go first come, first served.
//
// When a server says that it is crowded, the limit halves. It then grows by one
// for each round of answers, up to what it was.
type Limit struct {
	most int

	mu      sync.Mutex
	places  int // the limit at present
	taken   int
	waiting []chan int // each is sent the number of cuts when it gets a place
	cuts    int
	answers int // since the limit last changed
}

// minRound keeps a small limit from probing the server at every other request.
const minRound = 4

// NewLimit returns a limit of n requests, or of one if n is less.
func NewLimit(n int) *Limit { return &Limit{most: max(n, 1), places: max(n, 1)} }

// Wrap returns a model whose requests wait for a free place under the limit.
// Put [Retry] around the result, so that the limit sees each refusal.
func (l *Limit) Wrap(m ramify.Model) ramify.Model { return limited{m, l} }

type limited struct {
	ramify.Model
	*Limit
}

func (l limited) Generate(ctx context.Context, req *ramify.Request) (resp *ramify.Response, err error) {
	cuts, ok := l.enter(ctx)
	if ok {
		defer func() { l.leave(cuts, err) }()
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("%w: %w", ramify.ErrNotSent, err)
	}
	return l.Model.Generate(ctx, req)
}

// enter waits for a place, and reports whether it got one before ctx ended.
func (l *Limit) enter(ctx context.Context) (cuts int, ok bool) {
	turn := make(chan int, 1)
	l.mu.Lock()
	l.waiting = append(l.waiting, turn)
	l.admit()
	l.mu.Unlock()
	select {
	case cuts = <-turn:
		return cuts, true
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.waiting, turn); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
		return 0, false
	}
	return <-turn, true
}

// enterIfFree takes a place that nobody waits for, unless the server was lately crowded.
func (l *Limit) enterIfFree() (cuts int, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if ok = l.places == l.most && l.taken < l.places; ok {
		l.taken++
	}
	return l.cuts, ok
}

func (l *Limit) leave(cuts int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.taken--
	switch transient, ok := errors.AsType[*TransientError](err); {
	case cuts != l.cuts: // sent under an earlier limit, so it says nothing of this one
	case ok && transient.Crowded:
		l.places, l.answers = max(l.places/2, 1), 0
		l.cuts++
	case err == nil:
		if l.answers++; l.answers >= max(l.places, minRound) {
			l.places, l.answers = min(l.places+1, l.most), 0
		}
	}
	l.admit()
}

func (l *Limit) admit() {
	for ; len(l.waiting) > 0 && l.taken < l.places; l.taken++ {
		l.waiting[0] <- l.cuts
		l.waiting = l.waiting[1:]
	}
}
