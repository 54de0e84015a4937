package spec

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
	"github.com/ramify/ramify/model"
)

// maxPause is the longest wait that is passed on. A longer one fails its request.
const maxPause = 2 * time.Minute

// throttle holds m to each of some numbers of requests a minute that is above 0. All
// requests under one rate share it, so a low one holds up no others. A store that is a
// timetable makes the rates, and a server's demand to wait, hold for all its processes.
func (b *Builder) throttle(m ramify.Model, name string, rates ...int) ramify.Model {
	t := &throttled{Model: m, table: &b.timetable, name: fmt.Sprintf("%x", sha256.Sum256([]byte(name))), turn: make(chan struct{}, 1)}
	if shared, ok := b.Journal.(store.Timetable); ok {
		t.table = shared
	}
	for _, rate := range slices.Compact(slices.Sorted(slices.Values(rates))) {
		if rate > 0 {
			t.gaps = append(t.gaps, time.Minute/time.Duration(rate))
		}
	}
	return t
}

type throttled struct {
	ramify.Model
	table store.Timetable
	name  string
	gaps  []time.Duration
	turn  chan struct{} // one request books at a time, so that canceled ones waste few moments
}

func (t *throttled) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	if err := t.await(ctx); err != nil {
		return nil, fmt.Errorf("%w: %w", ramify.ErrNotSent, err)
	}
	if len(t.gaps) > 0 { // a hedge would have no moment of its own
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
	if len(t.gaps) > 0 {
		select {
		case t.turn <- struct{}{}:
			defer func() { <-t.turn }()
		case <-ctx.Done():
		}
	}
	for {
		for _, gap := range t.gaps {
			if err := ctx.Err(); err != nil {
				return err
			}
			wait, err := t.table.Book(ctx, fmt.Sprint(t.name, " ", gap), gap)
			if err != nil || !sleep(ctx, wait) {
				return cmp.Or(err, ctx.Err())
			}
		}
		paused, err := t.table.Wait(ctx, t.name)
		if err != nil || paused <= 0 || !sleep(ctx, paused) {
			return cmp.Or(err, ctx.Err())
		}
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// An ownTimetable is that of one process. It knows no pauses, for there the
// limit on requests in flight falls as soon as the server is crowded.
type ownTimetable struct {
	mu   sync.Mutex
	free map[string]time.Time
}

func (t *ownTimetable) Book(_ context.Context, name string, gap time.Duration) (time.Duration, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.free == nil {
		t.free = map[string]time.Time{}
	}
	wait := max(time.Until(t.free[name]), 0)
	t.free[name] = time.Now().Add(wait + gap)
	return wait, nil
}

func (*ownTimetable) Pause(context.Context, string, time.Duration) error  { return nil }
func (*ownTimetable) Wait(context.Context, string) (time.Duration, error) { return 0, nil }
