package model

import (
	"slices"
	"sync"
	"time"
)

const (
	remembered    = 64 // answers of each role
	fewest        = 3  // answers that show a pace
	leastPatience = 500 * time.Millisecond

	// A faster answer came from some cache, and says nothing of the model's pace.
	instant = 50 * time.Millisecond
)

// A pace knows how long a server's recent answers took.
type pace struct {
	mu    sync.Mutex
	times map[string][]time.Duration // by role, oldest first
}

func (p *pace) note(role string, d time.Duration) {
	if d < instant {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.times == nil {
		p.times = map[string][]time.Duration{}
	}
	if p.times[role] = append(p.times[role], d); len(p.times[role]) > remembered {
		p.times[role] = p.times[role][1:]
	}
}

// patience returns the time after which a request counts as stalled, or 0 if
// that is not known yet. A new role may have longer replies than any so far.
func (p *pace) patience(role string) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if times := p.times[role]; len(times) >= fewest {
		return max(3*percentile(times, 50), percentile(times, 90)*3/2, leastPatience)
	}
	slowest, answers := time.Duration(0), 0
	for _, times := range p.times {
		slowest, answers = max(slowest, percentile(times, 50)), answers+len(times)
	}
	if answers < fewest {
		return 0
	}
	return max(6*slowest, leastPatience)
}

func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*percent/100]
}
