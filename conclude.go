package ramify

import (
	"context"
	"errors"
	"fmt"
)

// conclude records how the strategy ended, and returns the error of the run.
func (r *run) conclude(ctx context.Context, answer *Node, err error) error {
	if err == nil {
		err = r.stands(answer)
	}
	if gaveUp(err) && r.best != nil {
		answer, err = r.settleForBest(err)
	}
	if answer != nil {
		r.Answer, r.AnswerNode = answer.Answer, answer.ID
		if score := r.marks[answer.Answer].score; score != nil {
			answer.Measure("score", *score)
		}
	}
	if err == nil && r.FinalCheck {
		err = r.checkFinally(ctx, answer)
	}
	if r.heritage.before && (err == nil || gaveUp(err)) {
		r.nodes[0].Warn("the fork never came to node " + r.Fork.At + ", so its change was not made")
	}
	if err == nil {
		r.Status, r.Verified = Answered, r.Checked || r.FinalCheck
		return nil
	}

	r.Reason = err.Error()
	switch {
	case gaveUp(err):
		r.Status, r.OutOfBudget, r.Unreadable = Unsolved, errors.Is(err, ErrBudget), errors.Is(err, ErrUnreadable)
		return nil
	case errors.Is(err, ErrWaiting) && r.Pending != nil:
		r.Status = Waiting
		return nil
	case ctx.Err() != nil:
		r.Status, r.Reason = Interrupted, "stopped before its end"
		return ctx.Err()
	}
	r.Status = Failed
	return err
}

func gaveUp(err error) bool { return errors.Is(err, ErrUnsolved) || errors.Is(err, ErrBudget) }

// stands says why the node that a strategy returned holds no answer that stands.
func (r *run) stands(answer *Node) error {
	if answer == nil {
		return ErrUnsolved
	}
	switch m, marked := r.marks[answer.Answer]; {
	case answer.Checked() && !marked:
		return fmt.Errorf("the strategy returned node %s without submitting its answer", answer.ID)
	case m.complaint != "":
		return fmt.Errorf("%w: the check rejected the answer: %s", ErrUnsolved, m.complaint)
	}
	return nil
}

// settleForBest returns the answer with the highest score. With no check to
// have rejected it, it stands.
func (r *run) settleForBest(why error) (*Node, error) {
	score := r.scoreOf(r.best)
	if r.Checked || score == 0 {
		return r.best, why
	}
	r.best.Fate, r.best.Note = "", ""
	r.best.Warn(fmt.Sprintf("no answer scored 1; this is the best, with %.3g", score))
	return r.best, nil
}

func (r *run) checkFinally(ctx context.Context, answer *Node) error {
	complaint, err := answer.check(ctx, finalStep, r.job.FinalCheck, answer.Answer)
	answer.Verified = err == nil && complaint == ""
	if complaint != "" {
		answer.End(Rejected, "by the final check: "+complaint)
		return fmt.Errorf("%w: the final check rejected the answer: %s", ErrUnsolved, complaint)
	}
	return err
}
