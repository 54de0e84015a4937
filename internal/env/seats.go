package env

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ramify/ramify"
)

const (
	// patience is how long a server may stay full of other clients' sessions.
	patience = 30 * time.Second
	// askAgain is how often a full server is tried while none of our sessions changes.
	askAgain = 2 * time.Second
)

// seat gives ep a session, marks it busy, and resets it.
//
// Most servers allow one session. If the server is full, ep waits for the
// episodes of other problems, which will end. It cannot wait for those of its
// own, since one search may hold them all, so it takes the session of an idle one.
func (e *environment) seat(ctx context.Context, ep *episode) (*Session, ramify.Observation, error) {
	e.countWaiting(ep.start, 1)
	defer e.countWaiting(ep.start, -1)
	for giveUp := time.Now().Add(patience); ; {
		e.mu.Lock()
		changed := e.changed
		e.mu.Unlock()

		s, err := e.dial(ctx)
		if err != nil {
			return nil, ramify.Observation{}, err
		}
		first, err := e.sit(ctx, s, ep)
		if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Code != codeFull {
			return s, first, err
		}

		twin, others := e.takeFromTwin(ep)
		switch {
		case twin != nil:
			e.leave(twin) // a new session is sure to keep nothing of the old episode
			giveUp = time.Now().Add(patience)
			continue
		case others:
			giveUp = time.Now().Add(patience)
		case time.Now().After(giveUp) && e.resetting.Load() == 0:
			return nil, first, fmt.Errorf("%w; close its other clients, or raise its max_concurrent_envs", err)
		}
		select {
		case <-changed:
		case <-time.After(askAgain):
		case <-ctx.Done():
			return nil, first, fmt.Errorf("waiting for a free session: %w", ctx.Err())
		}
	}
}

func (e *environment) countWaiting(s start, change int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.waiting[s] += change; e.waiting[s] == 0 {
		delete(e.waiting, s)
	}
}

// sit begins ep in s, or else closes s.
func (e *environment) sit(ctx context.Context, s *Session, ep *episode) (ramify.Observation, error) {
	e.resetting.Add(1)
	defer e.resetting.Add(-1)
	first, err := s.Call(ctx, "reset", ep.start)
	e.mu.Lock()
	if e.closed {
		err = errClosed
	}
	if err == nil {
		e.seats[s], ep.session, ep.busy = ep, s, true
	}
	e.mu.Unlock()
	if err != nil {
		s.Close()
	}
	return first, err
}

// takeFromTwin takes away the session of an idle episode that began as ep did.
// Without one, it reports whether any of our sessions is open.
func (e *environment) takeFromTwin(ep *episode) (twin *Session, others bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for s, user := range e.seats {
		if user.session == s && user.start == ep.start && !user.busy {
			user.session = nil
			return s, true
		}
	}
	return nil, len(e.seats) > 0
}

// claim marks ep busy and returns its session, which is nil if it has lost it.
func (e *environment) claim(ep *episode) (*Session, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errClosed
	}
	ep.busy = true
	return ep.session, nil
}

// rest marks ep idle, so that a twin may take its session.
func (e *environment) rest(ep *episode) {
	e.mu.Lock()
	defer e.mu.Unlock()
	ep.busy = false
	if e.waiting[ep.start] > 0 {
		e.wake()
	}
}

// leave closes s and frees its seat.
func (e *environment) leave(s *Session) {
	s.Close()
	e.mu.Lock()
	defer e.mu.Unlock()
	if user := e.seats[s]; user != nil && user.session == s {
		user.session = nil
	}
	delete(e.seats, s)
	e.wake()
}

func (e *environment) wake() {
	close(e.changed)
	e.changed = make(chan struct{})
}
