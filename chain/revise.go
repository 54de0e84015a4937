package chain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/dialog/ask"
	"github.com/ramify/ramify/internal/dialog/reply"
)

// Revise searches over whole answers, on the feedback of the run's check and score.
// Each attempt is one node, whose State is its idea in a line. Attempts are written
// while others are checked, up to the run's Parallel at once. At 1, each waits for the one before.
//
// If the run is to pass or fail, it makes one attempt. After a failure it asks for a
// repair or two, with the complaint in hand, and then starts afresh. Without a check,
// the first answer stands.
//
// If the run has a [ramify.Direction], it makes a few starts, and then builds on the
// attempts that rank highest and have the fewest children, the original among them.
// The model sees the best so far and the ideas already tried. It goes on until the
// target is reached or the budget is spent.
//
// A thought that a person gives, and that is no answer that stands, is a hint for all later attempts.
type Revise struct {
	Prompt   Prompt
	Editor   Editor // nil means that a reply holds a whole answer
	Attempts int    // most attempts; 0 means until the budget is spent
	Depth    int    // most revisions in a line; 0 means 20, or with a direction no limit
	Patience int    // most attempts in a row without a better score; 0 means no limit

	// Eager makes Parallel attempts at once as soon as one has failed. Otherwise their number
	// grows from the third failure on, so that few are paid for in vain. A direction implies it.
	Eager bool
}

// Grow implements [ramify.Strategy].
func (s Revise) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	r := newSearch(s, root)
	r.mayResend = s.Editor != nil
	if r.policy = (&repairing{search: r}); root.Direction() != "" {
		r.policy = &improving{search: r, original: &draft{Node: root}}
	}
	return r.run(ctx)
}

// A policy decides what a search tries.
type policy interface {
	next() job
	learn(job, yield)
	stuck() bool
}

// A job is an attempt to be made.
type job struct {
	parent  *draft // nil for a fresh attempt
	req     ramify.Request
	resends int // how often edits that did not apply were sent back
}

// A draft is an attempt whose answer did not end the search.
type draft struct {
	*ramify.Node
	parent    *draft
	revisions int  // begun
	busy      int  // revisions under way
	novel     bool // no earlier draft drew its complaint
	closed    bool // asking for a revision was refused, or too long
}

// A yield is what an attempt brought.
type yield struct {
	draft  *draft // nil for a known answer, or none
	better bool   // it is the best so far
}

// mostResends is how often edits that do not apply are sent back.
const mostResends = 2

// firstTemperature is that of a first edit, which should be the model's likeliest.
// Later attempts keep the usual one, so that they differ.
const firstTemperature = 0.2

// errOver ends the pool once the search has its answer.
var errOver = errors.New("the search is over")

// A search is Revise or Retry in one run.
type search struct {
	Revise
	policy policy
	root   *ramify.Node
	first  ramify.Request // the plain request of a fresh attempt

	drafts     []*draft
	checking   []*draft // their verdicts are still to come
	byAnswer   map[string]*draft
	complaints map[string]bool // by their gist
	warnings   []string        // the complaints that a fresh attempt may be told, oldest first
	best       *draft          // by Value
	last       *ramify.Node    // with the latest answer
	result     *ramify.Node    // the one that stands, or whose check failed the run
	mayResend  bool            // edits that do not apply go back to the model
	resends    []job
	hints      []string

	begun, failed int   // attempts
	flat          int   // attempts since the last better one
	barren        int   // attempts in a row without a reply
	cuts          int   // replies in a row that the length limit cut
	final         bool  // asking again is useless
	unreadable    error // why the latest attempt has no answer
}

func newSearch(s Revise, root *ramify.Node) *search {
	return &search{
		Revise: s, root: root, first: s.Prompt.request("cot", root.Problem(), 1),
		byAnswer: map[string]*draft{}, complaints: map[string]bool{},
	}
}

func (s *search) run(ctx context.Context) (*ramify.Node, error) {
	err := s.root.Pool(ctx, s.root.Parallel(), s.next)
	shown := s.last // a failed run shows its best answer, or without a score its last
	if s.best != nil && s.best.Value != nil {
		shown = s.best.Node
	}
	switch why := fmt.Sprintf("none of %d attempts passed the check", s.begun); {
	case errors.Is(err, errOver):
		return s.result, nil
	case err != nil:
		return cmp.Or(s.result, shown), err
	case shown == nil:
		return nil, cmp.Or(s.unreadable, ramify.ErrUnsolved)
	case errors.Is(s.unreadable, ask.ErrRefused):
		return shown, fmt.Errorf("%w; %s", s.unreadable, why)
	case s.root.Direction() != "":
		return shown, fmt.Errorf("%w: the search ended after %d attempts", ramify.ErrUnsolved, s.begun)
	default:
		return shown, fmt.Errorf("%w: %s (different answers: %d)", ramify.ErrUnsolved, why, len(s.drafts))
	}
}

// next returns the next attempt for the pool, or nil if there is none for now.
func (s *search) next(running int) func(context.Context) error {
	spent := s.Attempts > 0 && s.begun >= s.Attempts || s.Patience > 0 && s.flat+running >= s.Patience
	taskRefused := s.barren > 0 && len(s.root.Children()) == 0 // unless an attempt under way shows otherwise
	if s.final || spent || taskRefused || s.policy.stuck() {
		return nil
	}
	if running > 0 && !s.overlaps(running) {
		return nil
	}
	var j job
	if len(s.resends) > 0 {
		j, s.resends = s.resends[0], s.resends[1:]
	} else if j = s.policy.next(); j.parent != nil {
		j.parent.revisions++
	}
	if s.begun++; s.begun == 1 && s.Editor != nil {
		j.req.Temperature = cmp.Or(j.req.Temperature, new(firstTemperature))
	}
	// Fresh attempts have the same names under Retry, so that the two are compared on the same seeds.
	name := fmt.Sprintf("cot.%d", s.begun)
	if j.parent != nil {
		name = fmt.Sprintf("revise.%d", s.begun)
		j.parent.busy++
	}
	return func(ctx context.Context) error {
		brought, err := s.attempt(ctx, name, j)
		if j.parent != nil {
			j.parent.busy--
		}
		if s.failed, s.flat = s.failed+1, s.flat+1; brought.better {
			s.flat = 0
		}
		s.policy.learn(j, brought)
		return err
	}
}

// overlaps reports whether to begin an attempt without the results of so many others.
func (s *search) overlaps(running int) bool {
	switch {
	case s.root.Parallel() == 1:
		return false
	case s.root.Direction() != "":
		return true
	case s.Eager:
		return s.failed > 0
	}
	return running < s.failed-1
}

// attempt gets a reply, adds its node, and puts its answer to the check.
func (s *search) attempt(ctx context.Context, name string, j job) (yield, error) {
	parent := s.root
	if j.parent != nil {
		parent = j.parent.Node
	}
	r, ok, err := s.ask(ctx, parent, name, j)
	if !ok {
		return yield{}, err
	}
	said := reply.Visible(r.Text)
	n := parent.Add(said)
	n.State = idea(n.Thought)
	answers := s.followEdit(n, said)
	if n.Edit == ramify.Insert && s.root.Direction() != "" && !holdsAnswer(n.Thought) {
		n = parent.Add(said) // the attempt that the hint was put before may be the best
		n.State = idea(n.Thought)
		answers = s.followEdit(n, said)
	}
	if !answers {
		return yield{}, nil
	}
	readings, complaint, err := s.read(ctx, n, j, r.Cut && n.Edit == "")
	switch {
	case err != nil:
		return yield{}, err
	case complaint != nil && n.Edit != "": // a hint alone
		return yield{}, nil
	case complaint != nil:
		n.End(ramify.Rejected, complaint.Error())
		n.CountFailure()
		s.unreadable = unreadable(complaint)
		if errors.As(complaint, new(misguided)) && s.root.Direction() == "" {
			s.warnings = append(s.warnings, n.Note)
		} else {
			s.resend(j, n)
		}
		return yield{}, nil
	}
	s.unreadable = nil
	d := &draft{Node: n, parent: j.parent}
	s.checking = append(s.checking, d)
	stands, err := n.Submit(ctx, readings[0], readings[1:]...)
	s.checking = slices.DeleteFunc(s.checking, func(other *draft) bool { return other == d })
	if err != nil || stands {
		if s.result == nil && (stands || !errors.Is(err, ramify.ErrBudget)) {
			s.result = n
		}
		return yield{}, cmp.Or(err, errOver)
	}
	if n.Edit != "" && s.Editor == nil && !holdsAnswer(n.Thought) {
		return yield{}, nil // it was a hint alone, so there is nothing to revise
	}
	return s.enter(d), nil
}

// ask returns a reply, or reports that there is none. That costs the attempt, and ends
// the search only if no other can fare better.
func (s *search) ask(ctx context.Context, parent *ramify.Node, name string, j job) (ramify.Reply, bool, error) {
	req := j.req
	if req.MaxTokens = s.first.MaxTokens; len(s.hints) > 0 {
		req = told(req, strings.Join(s.hints, "\n\n"))
	}
	got, err := ask.Read(ctx, parent, name, req, 0, func(r ramify.Reply) (ramify.Reply, error) {
		// One cut reply is more likely a loop, and a higher limit may not fit the budget.
		empty := r.Cut && reply.Visible(r.Text) == ""
		if s.cuts++; !r.Cut {
			s.cuts = 0
		}
		if s.cuts > 1 || empty {
			s.first.MaxTokens = max(s.first.MaxTokens, ask.RoomToReason(req.MaxTokens))
		}
		if empty {
			return r, ask.ErrNoRoom
		}
		return r, nil
	})
	refused, tooLong := errors.Is(got.Complaint, ask.ErrRefused), errors.Is(err, ramify.ErrContextFull)
	s.final = s.final || got.Final && !refused
	switch {
	case err != nil && (!tooLong || len(s.root.Children()) == 0):
		return ramify.Reply{}, false, err
	case len(got.Values) > 0:
		s.barren = 0
		return got.Values[0], true, nil
	case refused || tooLong:
		// Three in a row end a short search. A long one would meet as many by chance.
		s.barren++
		s.final = s.final || s.barren >= min(3+len(s.drafts)/5, 10)
		if j.parent != nil {
			j.parent.closed = true
		}
	}
	parent.CountFailure()
	s.unreadable = unreadable(cmp.Or(err, got.Complaint))
	return ramify.Reply{}, false, nil
}

// followEdit does what a person asked for at the new node of what the model said. It reports whether the thought may hold an answer.
func (s *search) followEdit(n *ramify.Node, said string) bool {
	switch n.Edit {
	case "":
		return true
	case ramify.Drop:
		s.hints = append(s.hints, "A person has ruled out this attempt, so take another:\n"+n.State)
		return false
	case ramify.Redo:
		n.End(ramify.Dropped, "asked again")
		return false
	}
	if holdsAnswer(n.Thought) {
		return true
	}
	hint := "A hint from the person who set this task: " + n.Thought
	if n.Edit == ramify.Replace && s.Editor == nil && s.root.Direction() == "" { // it may speak of the reply that it replaces
		hint = "An earlier attempt was:\n" + reply.Fence(said) + "\n" + hint
	}
	s.hints = append(s.hints, hint)
	// A gate may well let words through, and a score would then rank them.
	return s.Editor != nil || n.Edit == ramify.Replace && s.root.Direction() == ""
}

func holdsAnswer(thought string) bool {
	_, labelled := reply.Answer(thought)
	return labelled || len(reply.CodeBlocks(thought)) > 0
}

// read returns the readings of the thought of n, likeliest first, or a complaint for the model.
func (s *search) read(ctx context.Context, n *ramify.Node, j job, cut bool) (readings []string, complaint, err error) {
	if s.Editor == nil {
		if cut {
			return nil, ask.ErrCut, nil
		}
		text := n.Thought
		if s.root.Direction() != "" { // only then is an idea asked for
			text = withoutIdea(text)
		}
		readings, complaint = s.Prompt.read(text, "cot", n.Checked())
		return readings, complaint, nil
	}
	from := ""
	if j.parent != nil {
		from = j.parent.Answer
	} else if original := s.root.Baseline(); original != nil {
		from = original.Answer
	}
	made, err := s.Editor.Apply(ctx, n, from, n.Thought, cut)
	switch {
	case made.Misguided:
		complaint = misguided(made.Complaint)
	case made.Complaint != "":
		complaint = errors.New(made.Complaint)
	}
	return []string{made.Answer}, complaint, err
}

// misguided is the complaint about a reply that is [Edited.Misguided].
type misguided string

func (m misguided) Error() string { return string(m) }

// resend has edits that did not apply sent back, to be made on the same answer.
func (s *search) resend(j job, n *ramify.Node) {
	if !s.mayResend || j.resends == mostResends {
		return
	}
	prompt := j.req.Messages
	if j.resends > 0 {
		prompt = prompt[:len(prompt)-2] // only the latest reply is shown
	}
	said := ramify.Assistant(cmp.Or(n.Thought, "(nothing)")) // some servers refuse an empty message
	j.req.Messages = slices.Concat(prompt, []ramify.Message{said, ramify.User(n.Note)})
	j.resends, j.req.Temperature = j.resends+1, s.first.Temperature
	s.resends = append(s.resends, j)
}

// enter notes an answer that did not end the search.
func (s *search) enter(d *draft) yield {
	n := d.Node
	if twin := s.byAnswer[n.Answer]; twin != nil && n != s.root.Best() {
		n.End(ramify.Merged, "same answer as "+twin.ID)
		s.last = twin.Node
		return yield{}
	}
	d.novel = !s.complaints[gist(n.Note)] && !s.failsAsBefore(n)
	if s.Editor == nil { // a complaint about edits that are not shown would be taken for one about the original
		s.warnings = append(s.warnings, n.Note)
	}
	s.drafts, s.last = append(s.drafts, d), n
	s.byAnswer[n.Answer], s.complaints[gist(n.Note)] = d, true
	better := s.best == nil || d.value() > s.best.value()
	if s.root.Direction() != "" {
		better = n == s.root.Best()
	}
	if better {
		s.best = d
	}
	return yield{d, better}
}

// failsAsBefore reports whether an attempt drew the complaint that the run's baseline does.
func (s *search) failsAsBefore(n *ramify.Node) bool {
	original := s.root.Baseline()
	return original != nil && original.Complaint != "" && gist(original.Complaint) == gist(n.Note)
}

func (d *draft) value() float64 { return *cmp.Or(d.Value, new(0.0)) }

// open reports whether a draft may be revised, in a line of at most depth revisions.
func (d *draft) open(depth int) bool { return !d.closed && (depth == 0 || d.Depth() <= depth) }
