package model

import "errors"

const (
	// minRound keeps a small limit from probing the server at every other request.
	minRound = 4
	// A full server refuses request after request. One that refuses three in ten
	// whatever its load does so this often in a row once in 20,000 requests.
	crowdedRun = 8
)

// A window learns how many requests at once a server bears. Tickets number the
// requests in the order of sending; refusals come back sooner than answers, so
// the order of their ending says little.
type window struct {
	most, places int

	sent      int      // the last ticket
	stale     int      // the last ticket before the limit was halved
	answers   int      // since the limit last changed
	full      int      // the limit that was last halved
	scattered bool     // refusals have gone on well below that
	refused   [256]int // recent tickets, each at its remainder
}

func (w *window) ticket() int {
	w.sent++
	return w.sent
}

// note learns from how a request ended.
func (w *window) note(ticket int, err error) {
	switch transient, ok := errors.AsType[*TransientError](err); {
	case ticket <= w.stale: // sent under an earlier limit, so it says nothing of this one
	case ok && transient.Crowded:
		w.refused[ticket%len(w.refused)] = ticket
		if w.scattered = w.scattered || 4*w.places <= 3*w.full; !w.scattered || w.run(ticket) >= crowdedRun {
			w.full, w.places = max(w.places, 2), max(w.places/2, 1)
			w.stale, w.answers, w.scattered = w.sent, 0, false
		}
	case err == nil:
		if w.answers++; w.answers >= minRound && (w.scattered || w.answers >= w.places) {
			w.places, w.answers = min(w.places+1, w.most), 0
		}
	}
}

// run returns the length of the row of refused requests that holds a ticket.
func (w *window) run(ticket int) int {
	length := 1
	for _, step := range []int{-1, 1} {
		for t := ticket + step; t > w.stale && w.refused[t%len(w.refused)] == t; t += step {
			length++
		}
	}
	return length
}
