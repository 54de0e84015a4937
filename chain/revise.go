package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/ask"
)

// Revise searches on the feedback of the run's check and score. It makes one
// attempt. After each failure it either revises the most promising attempt, with
// the complaint in hand, or starts afresh: whichever has lately paid more in
// higher scores and new answers. Without a check, the first answer stands.
type Revise struct {
	Prompt   Prompt
	Samples  int // most attempts; 0 means until the budget is spent
	Depth    int // most revisions in a row; 0 means 20
	Patience int // most attempts in a row without a higher score; 0 means no limit
}

// stuck is how many attempts in a row may bring no new answer.
const stuck = 20

// A draft is an answer that was rejected.
type draft struct {
	*ramify.Node
	revisions int
}

func (d *draft) score() float64 { return *cmp.Or(d.Value, new(0.0)) }

// An arm is one of the two ways to go on, with what it has paid.
type arm struct{ tries, gain float64 }

func (a arm) promise(all int) float64 {
	return (a.gain+0.5)/(a.tries+1) + 0.2*math.Sqrt(math.Log(float64(all))/(a.tries+1))
}

// A revision is Revise in one run.
type revision struct {
	Revise
	first          ramify.Request
	drafts         []*draft
	best           *draft
	fresh, mending arm
	stale, flat    int // attempts since the last new answer, and the last higher score
}

// Grow implements [ramify.Strategy].
func (s Revise) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	s.Prompt.NoRepair = true // the next attempt is the repair
	r := &revision{Revise: s, first: s.Prompt.request("cot", root.Problem(), 1), best: &draft{}}
	var got samples
	tries := 0
	for !got.final && r.stale < stuck && (s.Samples == 0 || tries < s.Samples) && (s.Patience == 0 || r.flat < s.Patience) {
		tries++
		parent, req, way := root, r.first, &r.fresh
		if d := r.choose(tries); d != nil {
			parent, req, way = d.Node, r.request(d), &r.mending
		}
		if r.stale > 0 {
			req.Temperature = new(1.0)
		}
		var err error
		got, err = s.Prompt.sample(ctx, parent, fmt.Sprintf("attempt.%d", tries), req, false)
		if err != nil && (parent == root || !errors.Is(err, ramify.ErrContextFull)) {
			return r.best.Node, err
		}
		if errors.Is(got.unreadable, ask.ErrNoRoom) || errors.Is(got.unreadable, ask.ErrCut) {
			r.first.MaxTokens = ask.RoomToReason(r.first.MaxTokens)
		}
		way.tries, r.stale, r.flat = way.tries+1, r.stale+1, r.flat+1
		for _, n := range got.ends {
			if ok, err := n.Submit(ctx, n.Answer); ok || err != nil {
				return n, err
			}
			way.gain += r.learn(n)
		}
	}
	if r.best.Node == nil {
		return nil, got.unreadable
	}
	return r.best.Node, fmt.Errorf("%w: none of %d attempts, with %d different answers, passed the check", ramify.ErrUnsolved, tries, len(r.drafts))
}

// learn enters a rejected answer, and returns what it gained the search.
func (r *revision) learn(n *ramify.Node) float64 {
	if i := slices.IndexFunc(r.drafts, func(d *draft) bool { return d.Answer == n.Answer }); i >= 0 {
		n.End(ramify.Merged, "same answer as "+r.drafts[i].ID)
		return 0
	}
	d := &draft{Node: n}
	r.drafts, r.stale = append(r.drafts, d), 0
	if r.best.Node == nil {
		r.best = d
	} else if d.score() > r.best.score() {
		r.best, r.flat = d, 0
		return 1
	}
	return 0.3
}

// choose returns the draft to revise, or nil to start afresh. A draft loses
// standing with each revision of it, and with its distance from a fresh start.
func (r *revision) choose(tries int) *draft {
	if r.mending.tries > 0 && r.fresh.promise(tries) > r.mending.promise(tries) {
		return nil
	}
	standing := func(d *draft) float64 { return d.score() - 0.1*float64(d.revisions) - 0.001*float64(d.Depth()) }
	var chosen *draft
	for _, d := range r.drafts {
		if d.Depth() <= cmp.Or(r.Depth, 20) && (chosen == nil || standing(d) >= standing(chosen)) {
			chosen = d
		}
	}
	if chosen != nil {
		chosen.revisions++
	}
	return chosen
}

// request asks for a revision. It also lists the latest other answers that are short.
func (r *revision) request(d *draft) ramify.Request {
	const listed, short = 5, 200
	var others []string
	for _, other := range slices.Backward(r.drafts) {
		if other != d && len(others) < listed && len(other.Answer) <= short && !strings.Contains(other.Answer, "\n") {
			others = append(others, other.Answer)
		}
	}
	req := r.first
	req.Messages = slices.Concat(req.Messages, []ramify.Message{ramify.Assistant(d.Thought)},
		prompts.Messages("revise", map[string]any{"Complaint": ask.Complaint(d.Note), "Others": others}))
	return req
}
