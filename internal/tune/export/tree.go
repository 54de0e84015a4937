package export

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/spec"
)

// A walk is what the student is asked on its way down one path.
type walk struct {
	steps  []*ramify.Request   // for each thought
	judges [][]*ramify.Request // about the state that it leads to
	right  bool                // the path ends in the right answer
}

func (t *teacher) walk(ctx context.Context, s spec.Spec, path []ramify.Node) (w walk) {
	w.right = t.playStudent(ctx, s, nil, nil, func(req *ramify.Request) []string {
		switch i := len(w.steps); {
		case req.Role == "value" && i > 0:
			w.judges[i-1] = append(w.judges[i-1], req)
			return []string{sure}
		case generates(req) && i < len(path):
			w.steps, w.judges = append(w.steps, req), append(w.judges, nil)
			return []string{t.say(path[i], req)}
		}
		return nil
	})
	return w
}

func generates(req *ramify.Request) bool { return req.Role == "propose" || req.Role == "sample" }

// tree returns the steps of the right path for the generator, and verdicts and
// votes for the judge.
func (t *teacher) tree(ctx context.Context, s spec.Spec) []turn {
	w := t.walk(ctx, s, t.path)
	if !w.right {
		return nil
	}
	dead := t.exhausted()
	var steps, verdicts []turn
	for i, req := range w.steps {
		n := t.path[i]
		step := turn{prompt: req.Messages, said: t.say(n, req), skip: n.Observation != ""} // a revision that was rejected
		for _, thought := range t.overruled(n) {
			step.better = append(step.better, preference{step.said, t.say(ramify.Node{Thought: thought}, req)})
		}
		for _, sibling := range t.children[n.Parent] {
			if _, out := dead[sibling.ID]; out || sibling.Fate == ramify.Rejected || sibling.Observation != "" {
				step.better = append(step.better, preference{step.said, t.say(sibling, req)})
			}
		}
		steps = append(steps, step)
		for _, question := range w.judges[i] {
			if said := t.verdict(n, question, sure); said != "" && !step.skip {
				verdicts = append(verdicts, turn{prompt: question.Messages, said: said, label: sure})
			}
		}
	}
	return slices.Concat(steps, verdicts, t.negativeVerdicts(ctx, s, dead, len(verdicts)), t.votes(ctx, s))
}

// say words a thought as the reply to a request.
func (t *teacher) say(n ramify.Node, req *ramify.Request) string {
	if say := t.spec.Kind().Say; say != nil {
		return say(n.Thought)
	}
	if req.Role == "propose" && n.Origin != "" && n.Edit == "" { // its line may say more, such as a confidence
		for line := range strings.Lines(strings.Join(replies(t.recorded(n.Origin)), "\n")) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, n.Thought) {
				return line
			}
		}
	}
	return n.Thought
}

// exhausted returns the nodes below which every branch was followed to a rejection,
// each with the number of states there. A branch that was dropped, or was still
// waiting, keeps its ancestors out.
func (t *teacher) exhausted() map[string]int {
	twins := map[string]ramify.Node{}
	for _, n := range slices.Backward(t.Nodes) {
		if n.State != "" && n.Fate != ramify.Merged {
			twins[n.State] = n
		}
	}
	const open = -1
	known := map[string]int{}
	var below func(n ramify.Node) int
	below = func(n ramify.Node) int {
		if twin, ok := twins[n.State]; ok && n.Fate == ramify.Merged {
			n = twin
		}
		if count, ok := known[n.ID]; ok || n.Fate == ramify.Rejected {
			return count
		}
		known[n.ID] = open // a merge may lead back here
		count := 0
		for _, child := range t.children[n.ID] {
			more := below(child)
			if more == open {
				return open
			} else if child.State != "" { // else it broke a rule
				count += 1 + more
			}
		}
		if len(t.children[n.ID]) > 0 {
			known[n.ID] = count
		}
		return known[n.ID]
	}
	dead := map[string]int{}
	for _, n := range t.Nodes {
		if count := below(n); count > 0 && n.Fate != ramify.Merged {
			dead[n.ID] = count
		}
	}
	return dead
}

// negativeVerdicts returns verdicts on the dead states that were searched the most.
func (t *teacher) negativeVerdicts(ctx context.Context, s spec.Spec, dead map[string]int, most int) []turn {
	nodes := slices.DeleteFunc(slices.Clone(t.Nodes), func(n ramify.Node) bool { return dead[n.ID] == 0 })
	slices.SortStableFunc(nodes, func(a, b ramify.Node) int { return cmp.Compare(dead[b.ID], dead[a.ID]) })
	var turns []turn
	for _, n := range nodes {
		if len(turns) == most {
			break
		}
		path := t.pathTo(n)
		// Of several questions about a state, it is unknown which has the bad answer.
		if w := t.walk(ctx, s, path); len(path) > 0 && len(w.judges) == len(path) && len(w.judges[len(path)-1]) == 1 {
			question := w.judges[len(path)-1][0]
			if said := t.verdict(n, question, impossible); said != "" {
				turns = append(turns, turn{prompt: question.Messages, said: said, label: impossible})
			}
		}
	}
	return turns
}
