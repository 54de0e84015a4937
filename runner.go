package ramify

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// A Runner starts, resumes and replays runs. Only Model is required. A Runner
// may run many jobs at once.
type Runner struct {
	Model   Model
	Judge   Model   // answers the roles "value", "vote" and "score"; nil means Model
	Journal Journal // nil means that a run is kept nowhere but in its Result
	Budget  Budget  // of each run

	Price      *Price // of Model; nil if unknown
	JudgePrice *Price // of Judge, if that is set; nil if unknown

	// Watch, if set, is called as a run goes on, with the nodes that are new or
	// changed. The run waits for it.
	Watch func(run Run, changed []Node)
}

// A Job is a problem to solve.
type Job struct {
	Problem string
	Check   Check // nil means that answers stand unverified

	ID   string          // of the run; empty means a new random one
	Task string          // names the kind of problem
	Seed int64           // from which each request's seed is derived
	Spec json.RawMessage // stored with the run, for building its strategy again
}

// A Check accepts an answer by returning no complaint. An error means that it
// could not tell, and fails the run.
type Check func(ctx context.Context, answer string) (complaint string, err error)

// A Result is a run as an invocation left it.
type Result struct {
	Tree
	Spent Usage // by this invocation alone
}

// Run solves a job with a strategy. A run that ends Answered or Unsolved is no
// error. One that ends Failed or Interrupted comes with its cause and its
// Result, and can be resumed. The Result is nil only if the run never began.
func (rn *Runner) Run(ctx context.Context, s Strategy, job Job) (*Result, error) {
	if job.ID != "" && rn.Journal != nil {
		if _, err := rn.Journal.Load(ctx, job.ID); !errors.Is(err, ErrNoRun) {
			return nil, cmp.Or(err, fmt.Errorf("run %s exists already", job.ID))
		}
	}
	r := rn.newRun(Run{
		ID:      cmp.Or(job.ID, strings.ToLower(rand.Text()[:8])),
		Created: time.Now().UTC(),
		Task:    job.Task,
		Problem: strings.ToValidUTF8(job.Problem, "\uFFFD"),
		Seed:    job.Seed,
		Spec:    job.Spec,
		Checked: job.Check != nil,
	}, job.Check)
	r.gate.open()
	if err := rn.equip(r); err != nil {
		return nil, err
	}
	return r.grow(ctx, s)
}

// Resume goes on with a run of the journal, given the strategy and the check
// that it began with. Whatever is recorded is not asked or called again. The
// Runner's budget covers the whole run, so raise it to continue a spent one;
// only requests that an interruption or a failure cut off are not held against it.
//
// A step that has another input than the recorded one is an error wrapping
// [ErrDiverged], and the journal keeps the run's earlier status and answer.
func (rn *Runner) Resume(ctx context.Context, s Strategy, id string, check Check) (*Result, error) {
	r, err := rn.reopen(ctx, id, check)
	if err != nil {
		return nil, err
	}
	if r.Checked != (check != nil) {
		return nil, fmt.Errorf("resume %s: it began with another check: %w", id, ErrDiverged)
	}
	if err := rn.equip(r); err != nil {
		return nil, err
	}
	return r.grow(ctx, s)
}

// Replay runs a run of the journal again from its entries alone. It calls no
// model, tool or check, and writes nothing. A step that is missing or has
// another input is an error wrapping [ErrDiverged].
func (rn *Runner) Replay(ctx context.Context, s Strategy, id string) (*Result, error) {
	r, err := rn.reopen(ctx, id, nil)
	if err != nil {
		return nil, err
	}
	r.replay, r.replayTimedOut, r.journal = true, r.TimedOut, discard{}
	return r.grow(ctx, s)
}

func (rn *Runner) newRun(record Run, check Check) *run {
	return &run{
		Run:        record,
		id:         record.ID,
		check:      check,
		journal:    cmp.Or[Journal](rn.Journal, discard{}),
		watch:      rn.Watch,
		gate:       newGate(),
		recorded:   map[string]Entry{},
		used:       map[string]bool{},
		asked:      map[question]int{},
		complaints: map[string]string{},
		checking:   map[string]bool{},
	}
}

// equip gives a run the Runner's models and budget.
func (rn *Runner) equip(r *run) error {
	if rn.Model == nil {
		return errors.New("the Runner has no Model")
	}
	r.model, r.Price = rn.Model, rn.Price
	r.judge, r.JudgePrice = rn.Model, rn.Price
	if rn.Judge != nil {
		r.judge, r.JudgePrice = rn.Judge, rn.JudgePrice
	}
	r.Budget = rn.Budget
	if r.Budget.Cost > 0 && (r.Price == nil || r.JudgePrice == nil) {
		return errors.New("a budget in dollars needs the model's price")
	}
	return nil
}

func (rn *Runner) reopen(ctx context.Context, id string, check Check) (*run, error) {
	if rn.Journal == nil {
		return nil, fmt.Errorf("%w: %q: the Runner has no Journal", ErrNoRun, id)
	}
	tree, err := rn.Journal.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	entries, err := rn.Journal.Entries(ctx, id)
	if err != nil {
		return nil, err
	}
	r := rn.newRun(tree.Run, check)
	var usage Usage
	for _, e := range entries {
		r.recorded[e.Key] = e
		usage = usage.Plus(e.Usage)
	}
	if usage.Samples > r.Usage.Samples { // the process died before it saved the total
		r.Usage = usage
	}
	r.earlier = &tree.Run
	return r, nil
}

// discard is the journal of a run that is not kept.
type discard struct{ Journal }

func (discard) Save(context.Context, Run, []Node) error                 { return nil }
func (discard) Put(_ context.Context, _ string, e Entry) (Entry, error) { return e, nil }
