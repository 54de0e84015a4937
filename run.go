package ramify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A run is one invocation of a strategy.
type run struct {
	// Fixed before the strategy starts, so calls in flight may read them.
	id             string
	model, judge   Model
	check          Check
	journal        Journal
	watch          func(Run, []Node)
	recorded       map[string]Entry // by earlier invocations
	earlier        *Run             // as they left it; nil in a new run
	gate           gate
	replay         bool
	replayTimedOut bool
	began          time.Time
	deadline       time.Time
	timeUp         error

	// The rest belongs to the goroutine whose turn it is.
	Run
	turns      turns
	ledger     ledger
	spent      Usage
	used       map[string]bool   // keys of steps
	asked      map[question]int  // replies asked for
	complaints map[string]string // the check's word on each answer
	checking   map[string]bool   // answers whose check is in flight
	nodes      []*Node
	changed    []*Node
}

func (r *run) grow(ctx context.Context, s Strategy) (*Result, error) {
	r.began = time.Now()
	r.ledger.budget = r.Budget
	r.timeUp = fmt.Errorf("%w: the time limit of %v has passed", ErrBudget, r.Budget.Time)
	if r.Budget.Time > 0 {
		r.deadline = r.began.Add(r.Budget.Time)
	}
	r.Status, r.Reason, r.TimedOut = Running, "", false
	r.Answer, r.AnswerNode, r.Verified = "", "", false
	r.Warnings, r.Metrics = nil, nil
	r.spend(Usage{Cost: r.Price.of(0, 0)})

	root := &Node{ID: "0", run: r}
	r.nodes = []*Node{root}
	root.Save()
	if err := r.begin(ctx); err != nil {
		return nil, err
	}

	answer, err := s.Grow(ctx, root)
	err = r.conclude(ctx, answer, err)

	result := &Result{Spent: r.spent}
	if saveErr := r.end(ctx, err); saveErr != nil && err == nil {
		r.Status, r.Reason, err = Failed, saveErr.Error(), saveErr
	}
	result.Run, result.Nodes = r.record(), snapshots(r.nodes)
	return result, err
}

// begin saves the run as running. A resumed one keeps its nodes for now.
func (r *run) begin(ctx context.Context) error {
	if r.earlier == nil {
		return r.flush(ctx)
	}
	return r.journal.Save(context.WithoutCancel(ctx), r.record(), nil)
}

// end saves the whole tree. A resume that diverged leaves the run as it stood,
// but for what it spent.
func (r *run) end(ctx context.Context, err error) error {
	if r.earlier != nil && errors.Is(err, ErrDiverged) {
		record := *r.earlier
		record.Usage = r.Usage
		return r.journal.Save(context.WithoutCancel(ctx), record, nil)
	}
	r.changed = r.nodes
	return r.flush(ctx)
}

// conclude records how the strategy ended, and returns the error of the run.
func (r *run) conclude(ctx context.Context, answer *Node, err error) error {
	if answer != nil {
		r.Answer, r.AnswerNode = answer.Answer, answer.ID
	}
	if err == nil {
		complaint, checked := r.complaints[r.Answer]
		switch {
		case answer == nil:
			err = ErrUnsolved
		case r.Checked && !checked:
			err = fmt.Errorf("the strategy returned node %s without submitting its answer", answer.ID)
		case complaint != "":
			err = fmt.Errorf("%w: the check rejected the answer: %s", ErrUnsolved, complaint)
		default:
			r.Status, r.Verified = Answered, r.Checked
			return nil
		}
	}
	r.Reason = err.Error()
	switch {
	case errors.Is(err, ErrUnsolved), errors.Is(err, ErrBudget):
		r.Status = Unsolved
		return nil
	case ctx.Err() != nil:
		r.Status, r.Reason = Interrupted, "stopped before its end"
		return ctx.Err()
	}
	r.Status = Failed
	return err
}

func (r *run) spend(u Usage) {
	r.spent = r.spent.Plus(u)
	r.Usage = r.Usage.Plus(u)
}

// flush saves the run with its changed nodes, and tells the watcher.
func (r *run) flush(ctx context.Context) error {
	record, nodes := r.record(), snapshots(r.changed)
	for _, n := range r.changed {
		n.dirty = false
	}
	r.changed = nil
	if r.watch != nil {
		r.watch(record, nodes)
	}
	if len(nodes) == 0 && r.Status == Running {
		return nil // the totals can wait for the next node
	}
	return r.journal.Save(context.WithoutCancel(ctx), record, nodes)
}

// record returns a copy of the run's record that shares nothing that changes.
func (r *run) record() Run {
	record := r.Run
	record.Warnings, record.Metrics = slices.Clone(r.Warnings), maps.Clone(r.Metrics)
	record.Elapsed += time.Since(r.began)
	return record
}

func snapshots(nodes []*Node) []Node {
	copies := make([]Node, len(nodes))
	for i, n := range nodes {
		copies[i] = n.snapshot()
	}
	return copies
}
