package spec

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
	"github.com/ramify/ramify/model"
)

// maxPause is the longest wait that is passed on. A longer one fails its request.
const maxPause = 2 * time.Minute

// throttle holds m to a number of requests a minute, if that is above 0. A store
// that is a timetable makes that, and a server's demand to wait, hold for all its processes.
func (b *Builder) throttle(m ramify.Model, name string, rate int) ramify.Model {
	t := &throttled{Model: m, name: fmt.Sprintf("%x", sha256.Sum256([]byte(name))), turn: make(chan struct{}, 1)}
	if rate > 0 {
		t.gap = time.Minute / time.Duration(rate)
	}
	var shared bool
	if t.table, shared = b.Journal.(store.Timetable); !shared {
		if b.timetable == nil {
			b.timetable = &ownTimetable{next: map[string]time.Time{}}
		}
		t.table = b.timetable
	}
	return t
}

type throttled struct {
	ramify.Model
	table store.Timetable
	name  string
	gap   time.Duration
	turn  chan struct{} // one request books at a time, so that canceled ones waste few moments
}

func (t *throttled) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	if err := t.await(ctx); err != nil {
		return nil, fmt.Errorf("%w: %w", ramify.ErrNotSent, err)
	}
	if t.gap > 0 { // a hedge would have no moment of its own
		alone := *req
		alone.MayHedge, req = nil, &alone
	}
	resp, err := t.Model.Generate(ctx, req)
	if e, ok := errors.AsType[*model.TransientError](err); ok && e.Crowded && e.After > 0 && e.After <= maxPause {
		_ = t.table.Pause(ctx, t.name, e.After) // at worst the others hear it from the server
	}
	return resp, err
}

func (t *throttled) await(ctx context.Context) error {
	if t.gap > 0 {
		select {
		case t.turn <- struct{}{}:
			defer func() { <-t.turn }()
		case <-ctx.Done():
		}
	}
	for ctx.Err() == nil {
		wait, err := t.table.Book(ctx, t.name, t.gap)
		if err != nil || wait <= 0 {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
		if paused, err := t.table.Book(ctx, t.name, 0); err != nil || paused <= 0 {
			return err
		}
	}
	return ctx.Err()
}

// An ownTimetable is that of one process. It knows no pauses, for there the
// limit on requests in flight falls as soon as the server is crowded.
type ownTimetable struct {
	mu   sync.Mutex
	next map[string]time.Time
}

func (t *ownTimetable) Book(_ context.Context, model string, gap time.Duration) (time.Duration, error) {
	if gap == 0 {
		return 0, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	wait := max(time.Until(t.next[model]), 0)
	t.next[model] = time.Now().Add(wait + gap)
	return wait, nil
}

func (*ownTimetable) Pause(context.Context, string, time.Duration) error { return nil }
