package plain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/reply"
	"github.com/ramify/ramify/internal/task"
	"github.com/ramify/ramify/tot"
)

// A state is the thoughts so far.
type state = []string

const defaultDepth = 8

// tree searches over steps of reasoning or, where a command checks answers, over
// revisions of the answer: each thought is then put to that command.
func (o Options) tree(s task.Settings) ramify.Strategy {
	t := tot.Tree[state]{
		Thoughts: tot.Thoughts[state]{
			Goal:     o.briefing(),
			Step:     strings.TrimRight(cmp.Or(o.Step, "a sentence or two of reasoning"), ". \n") + `. Once the steps settle the problem, the next step is "Answer:" and the answer alone.`,
			AnswerBy: cmp.Or(s.Depth, defaultDepth),
			Next:     func(steps state, step string) (state, error) { return append(slices.Clip(steps), step), nil },
			Describe: func(steps state) string { return strings.Join(steps, "\n") },
			Answer:   labelled,
		},
		Generator: tot.Sample[state]{Samples: cmp.Or(s.Samples, 3)},
		Evaluator: tot.Value[state]{Weigh: s.QuickJudge},
		Search:    s.Search(defaultDepth),
	}
	if o.Generate == "propose" {
		t.Generator = tot.Propose[state]{Samples: s.Samples}
	}
	if o.Evaluate == "vote" {
		t.Evaluator = tot.Vote[state]{}
	}
	if o.Checked && !s.Paper {
		t.Checking, t.Thoughts.Answer = tot.CheckAndRevise, revised
		if o.Step == "" { // else a step may be only a part, and a state is its whole path
			t.Thoughts.Step, t.Thoughts.AnswerBy = "a whole answer, which mends what was wrong with the one before, if any.", 0
			t.Thoughts.Describe = func(steps state) string {
				answer, _ := revised(steps)
				return answer
			}
		}
		if o.Generate == "propose" {
			t.Generator = tot.Propose[state]{Samples: s.Samples, Read: proposals}
		} else {
			t.Generator = oneFirst{t.Generator}
		}
	}
	return task.Configure(t, s)
}

func labelled(steps state) (string, bool) {
	if len(steps) > 0 {
		if answer, labelled := reply.Answer(steps[len(steps)-1]); labelled && answer != "" {
			return answer, true
		}
	}
	return "", false
}

func revised(steps state) (string, bool) {
	if len(steps) == 0 {
		return "", false
	}
	answer := reply.Candidate(steps[len(steps)-1])
	return answer, answer != ""
}

// proposals takes each code block as one candidate, or else each line.
func proposals(_ state, text string) []string {
	if blocks := reply.CodeBlocks(text); len(blocks) > 0 {
		return blocks
	}
	return reply.Lines(text)
}

// oneFirst begins with a single sample, which is all that an easy problem needs.
type oneFirst struct{ tot.Generator[state] }

func (g oneFirst) Generate(ctx context.Context, p tot.Position[state]) ([]string, bool, error) {
	if p.Node.Depth() == 0 && p.Round == 0 {
		return tot.Sample[state]{Samples: 1}.Generate(ctx, p)
	}
	return g.Generator.Generate(ctx, p)
}
