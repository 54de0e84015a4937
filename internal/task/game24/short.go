package game24

import (
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tot"
)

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
			return ramify.Request{
				Messages:    prompts.Messages("propose-short", p.State.String()),
				Grammar:     proposeGrammar(p.State.numbers(), 1, 1, false),
				Temperature: new(1.0),
				MaxTokens:   32,
			}
		},
	}
	return t
}

// say leaves out the numbers left, which code works out.
func say(step string) string {
	sum, _, _ := strings.Cut(step, " (left")
	return sum
}
