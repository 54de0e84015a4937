package spec

import (
	"cmp"
	"math"

	"github.com/ramify/ramify"
)

// Allowance returns the budget that a new run of s gets. Before the run is built, that
// is an upper bound, since a model that turns out to be slow gets fewer requests.
func (s Spec) Allowance() ramify.Budget {
	b := s.budget()
	return ramify.Budget{
		Requests: lower(b.Requests, s.Cap.Requests),
		Tokens:   lower(b.Tokens, s.Cap.Tokens),
		Cost:     lower(b.Cost, s.Cap.Cost),
		Time:     lower(b.Time, s.Cap.Time),
	}
}

// lower returns the lower of two limits, where 0 is none.
func lower[T ~int | ~int64 | ~float64](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// budget returns the user's budget. If it bounds no spending, a default does.
func (s Spec) budget() ramify.Budget {
	b := s.Budget
	paid := len(s.Hosted()) > 0
	switch {
	case b.Requests > 0:
		return b
	case b.Tokens > 0 && s.Model != "random" || b.Cost > 0 && paid:
		b.Requests = math.MaxInt32
		return b
	case paid && s.Paper:
		b.Requests, b.Tokens = 1000, 2_000_000
	case paid:
		b.Requests, b.Tokens = 200, 400_000
	case s.Brief && !s.Paper:
		b.Requests = 300
	default:
		b.Requests = 1000
	}
	if s.Strategy == "cot-sc" || s.Strategy == "retry" || s.Strategy == "revise" {
		b.Requests = max(b.Requests, s.Samples) // a server may give one sample at a time
	}
	return b
}

// raise makes the budget of s the one that a run had, with the limits of more.
func (s *Spec) raise(had, more ramify.Budget) {
	s.Cap = ramify.Budget{}
	s.Budget = ramify.Budget{
		Requests: cmp.Or(more.Requests, had.Requests),
		Tokens:   cmp.Or(more.Tokens, had.Tokens),
		Cost:     cmp.Or(more.Cost, had.Cost),
		Time:     cmp.Or(more.Time, had.Time),
	}
}
