package model

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/ramify/ramify"
)

// A Limit bounds the requests in flight, over all the models that it wraps.
// Those that wait go first come, first served.
//
// When a server says that it is crowded, the limit halves. It then grows by one
// for each round of answers, up to what it was. If scattered refusals go on well
// below the limit that was halved, sending fewer does not help: the limit grows
// back quickly, and halves next when eight requests in a row are refused.
//
// The zero value is a limit of one. A Limit is safe for concurrent use.
type Limit struct {
	mu      sync.Mutex
	window  window
	taken   int
	waiting []chan int // each is sent its ticket when it gets a place
}

// NewLimit returns a limit of n requests, or of one if n is less.
func NewLimit(n int) *Limit { return &Limit{window: window{most: max(n, 1), places: max(n, 1)}} }

// Wrap returns a model whose requests wait for a free place under the limit.
// Put [Retry] around the result, so that the limit sees each refusal.
func (l *Limit) Wrap(m ramify.Model) ramify.Model { return limited{m, l} }

type limited struct {
	ramify.Model
	*Limit
}

func (l limited) Generate(ctx context.Context, req *ramify.Request) (resp *ramify.Response, err error) {
	ticket, ok := l.enter(ctx)
	if ok {
		defer func() { l.leave(ticket, err) }()
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("%w: %w", ramify.ErrNotSent, err)
	}
	return l.Model.Generate(ctx, req)
}

// enter waits for a place, and reports whether it got one before ctx ended.
func (l *Limit) enter(ctx context.Context) (ticket int, ok bool) {
	turn := make(chan int, 1)
	l.mu.Lock()
	l.waiting = append(l.waiting, turn)
	l.admit()
	l.mu.Unlock()
	select {
	case ticket = <-turn:
		return ticket, true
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
func (l *Limit) enterIfFree() (ticket int, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w := &l.window; w.places < w.most || l.taken >= w.places {
		return 0, false
	}
	l.taken++
	return l.window.ticket(), true
}

func (l *Limit) leave(ticket int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.taken--
	l.window.note(ticket, err)
	l.admit()
}

func (l *Limit) admit() {
	if l.window.most == 0 {
		l.window.most, l.window.places = 1, 1
	}
	for ; len(l.waiting) > 0 && l.taken < l.window.places; l.taken++ {
		l.waiting[0] <- l.window.ticket()
		l.waiting = l.waiting[1:]
	}
}
