package main

import (
	"slices"
	"strings"
	"time"
)

// chainTime returns the time of the longest chain of dependent calls, given the
// exchanges of a run in rounds. Which states are expanded depends on all the
// rounds before, but a verdict needs only a proposal that leads to its state.
// A search that stops early ends with the last round's first step to 24.
func chainTime(exchanges []exchange, d delay, stopsEarly bool) time.Duration {
	ends := make([]time.Duration, len(exchanges))
	var before, latest, solved time.Duration
	for i, e := range exchanges {
		if i > 0 && e.round != exchanges[i-1].round {
			before, solved = latest, 0
		}
		start := before
		for j, earlier := range exchanges[:i] {
			if e.role == "value" && earlier.round == e.round-1 && earlier.leadsTo(e.state) {
				start = min(start, ends[j])
			}
		}
		ends[i] = start + d(e.seed, 1)
		latest = max(latest, ends[i])
		if e.leadsTo("24") && (solved == 0 || ends[i] < solved) {
			solved = ends[i]
		}
	}
	if stopsEarly && solved > 0 {
		return solved
	}
	return latest
}

func (e exchange) leadsTo(state string) bool {
	sorted := func(numbers string) []string { return slices.Sorted(strings.FieldsSeq(numbers)) }
	return e.role != "value" && slices.ContainsFunc(strings.Split(e.reply, "\n"), func(line string) bool {
		_, left, _ := strings.Cut(strings.TrimSuffix(line, ")"), "left:")
		return verdictOn(line).state == state || slices.Equal(sorted(left), sorted(state))
	})
}
