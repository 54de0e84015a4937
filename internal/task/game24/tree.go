package game24

import (
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/base/arith"
	"github.com/ramify/ramify/internal/dialog/reply"
	"github.com/ramify/ramify/internal/task"
	"github.com/ramify/ramify/tot"
)

func tree(s task.Settings, newSearch task.Search) ramify.Strategy {
	if s.Paper {
		return paperTree(s, newSearch)
	}
	t := tot.Tree[hand]{
		Thoughts: tot.Thoughts[hand]{
			Start: deal,
			Next: func(h hand, step string) (hand, error) {
				next, _, err := h.play(step)
				return next, err
			},
			Describe: hand.String,
			Answer:   hand.answer,
		},
		Generator: tot.Propose[hand]{
			Ask: func(p tot.Position[hand]) ramify.Request {
				return proposeRequest(p.State.numbers(), p.Tried(), s)
			},
			Read: readSteps,
		},
		Evaluator: tot.Value[hand]{
			Samples: s.Samples,
			// A small model's likeliest verdict is nearly always "sure", but its odds tell states apart.
			Weigh: s.Brief || s.QuickJudge,
			Ask: func(p tot.Position[hand]) []ramify.Request {
				// Asking for the last step costs as much as asking whether there
				// is one. Only a search that drops states needs them ranked.
				if len(p.State) <= 2 && s.Strategy != "bfs" {
					return nil
				}
				return []ramify.Request{valueRequest(p.State.String(), s)}
			},
		},
		Search: newSearch(s, 0),
	}
	if s.Short {
		return shortened(t)
	}
	return t
}

// readSteps returns the lines that are meant as steps. A good one gets the
// right list of numbers left.
func readSteps(h hand, text string) []string {
	var steps []string
	for _, line := range reply.Lines(text) {
		if _, standard, err := h.play(line); err == nil {
			steps = append(steps, standard)
		} else if equation.MatchString(spellings.Replace(line)) {
			steps = append(steps, line)
		}
	}
	return steps
}

// BriefSteps returns how many steps a brief reply proposes for so many numbers.
func BriefSteps(numbers int) int {
	return 2 * (numbers - 1)
}

func proposeRequest(numbers, tried []string, s task.Settings) ramify.Request {
	if s.Brief && !s.Paper {
		// A small model copies the order, and the larger number first keeps results positive.
		falling := slices.Clone(numbers)
		slices.Reverse(falling)
		name, steps, temperature := "propose-brief", BriefSteps(len(numbers)), 1.0
		if len(numbers) == 2 {
			name, temperature = "last-brief", 0.3
		}
		return ramify.Request{
			Messages:    prompts.Messages(name, strings.Join(falling, " ")),
			Grammar:     proposeGrammar(numbers, steps, steps, false),
			Temperature: &temperature,
			MaxTokens:   32 * steps,
		}
	}
	req := ramify.Request{
		Messages: prompts.Messages("propose", map[string]any{
			"Numbers": strings.Join(numbers, " "), "Tried": tried, "Left": s.Paper,
		}),
	}
	if len(numbers) > 1 {
		req.Grammar = proposeGrammar(numbers, 1, 12, s.Paper)
	}
	return req
}

func valueRequest(state string, s task.Settings) ramify.Request {
	if s.Short {
		return ramify.Request{Messages: prompts.Messages("value-short", state), Grammar: verdictGrammar, MaxTokens: 8}
	}
	if s.Brief || s.QuickJudge {
		return ramify.Request{Messages: prompts.Messages("value-brief", state), Grammar: verdictGrammar, MaxTokens: 8}
	}
	return ramify.Request{Messages: prompts.Messages("value", state)}
}

// shortSamples is how many replies a local model on a CPU gives to one request.
const shortSamples = 3

// shortened returns the search of a tuned model. It has learnt one good step for a
// state, so each reply is one step, and it has never seen a reply sent back.
func shortened(t tot.Tree[hand]) tot.Tree[hand] {
	t.NoRepair = true
	t.Generator = tot.Propose[hand]{
		Samples: shortSamples,
		Read:    readSteps,
		Ask: func(p tot.Position[hand]) ramify.Request {
			// A first step is a guess, so variety pays. After it, the likeliest step is the best bet.
			temperature := 0.3
			if p.Node.Depth() == 0 {
				temperature = 1
			}
			return ramify.Request{
				Messages:    prompts.Messages("propose-short", p.State.String()),
				Grammar:     proposeGrammar(p.State.numbers(), 1, 1, false),
				Temperature: &temperature,
				MaxTokens:   32,
			}
		},
	}
	return t
}

// say leaves out the numbers left, which code works out. A sum or product has its
// larger number first, so that a student has one lesson to learn for it and not two.
func say(step string) string {
	sum, _, _ := strings.Cut(step, " (left")
	words := strings.Fields(sum)
	if len(words) != 5 || words[1] != "+" && words[1] != "*" {
		return sum
	}
	a, isA := arith.ParseWritten(words[0])
	if b, isB := arith.ParseWritten(words[2]); isA && isB && a.Value.Cmp(b.Value) < 0 {
		words[0], words[2] = words[2], words[0]
	}
	return strings.Join(words, " ")
}
