package chain

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/reply"
	"github.com/ramify/ramify/internal/shortfall"
)

// DefaultVotes is the default number of chains that vote.
const DefaultVotes = 5

// SelfConsistency samples several chains of thought and returns the commonest
// answer. A tie goes to the earliest. Each answer's Value is its share of the
// votes. If the budget ends early, the chains that arrived vote, and if no
// answer of theirs stands, the run is out of budget.
type SelfConsistency struct {
	Prompt  Prompt
	Samples int // 0 means DefaultVotes

	// Normalize maps answers that count as the same to one string. Nil ignores
	// letter case, spacing, articles, punctuation and the spelling of numbers.
	Normalize func(answer string) string

	// WinnerOnly ends the run if the check rejects the commonest answer, as in the
	// papers. Otherwise the others are tried, in the order of their votes.
	WinnerOnly bool
}

// Grow implements [ramify.Strategy].
func (s SelfConsistency) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	got, err := s.Prompt.sample(ctx, root, "cot", s.Prompt.request("cot", root.Problem(), cmp.Or(s.Samples, DefaultVotes)), true)
	if len(got.ends) == 0 || err != nil && !errors.Is(err, ramify.ErrBudget) {
		return nil, cmp.Or(err, got.unreadable)
	}
	short := err
	if short != nil {
		root.Warn("fewer samples voted than were asked for: " + short.Error())
		shortfall.Note(ctx, short)
	}
	normalize := s.Normalize
	if normalize == nil {
		normalize = reply.Normalize
	}
	votes := map[string]int{}
	for _, n := range got.ends {
		n.State = normalize(n.Answer)
		votes[n.State]++
	}
	winner := got.ends[0]
	for _, n := range got.ends {
		n.Value = new(float64(votes[n.State]) / float64(len(got.ends)))
		if votes[n.State] > votes[winner.State] {
			winner = n
		}
	}
	ok, err := winner.Submit(ctx, winner.Answer)
	if ok || err != nil {
		return winner, err
	}
	if s.WinnerOnly {
		return winner, short
	}
	slices.SortStableFunc(got.ends, func(a, b *ramify.Node) int { return votes[b.State] - votes[a.State] })
	for _, n := range got.ends {
		if ok, err := n.Submit(ctx, n.Answer); ok || err != nil {
			return n, err
		}
	}
	return winner, short
}
