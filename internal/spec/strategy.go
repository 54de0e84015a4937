package spec

import (
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/chain"
	"github.com/ramify/ramify/react"
)

// Strategies lists the names that a spec may give.
var Strategies = []string{"io", "cot", "cot-sc", "retry", "bfs", "dfs", "best-first", "mcts", "act", "react"}

// UsesTools reports whether the strategy of s can call tools.
func (s Spec) UsesTools() bool { return s.Strategy == "act" || s.Strategy == "react" }

// many reports whether the model will be asked for dozens of replies. All the
// runs of an evaluation say so, and thereby get the same model.
func (s Spec) many() bool {
	return s.Row != "" || !s.UsesTools() && s.Strategy != "io" && s.Strategy != "cot"
}

func (s Spec) strategy(tools []ramify.Tool) ramify.Strategy {
	kind := s.Kind()
	prompt := func(role string) (p chain.Prompt) {
		if kind.Prompt != nil {
			p = kind.Prompt(role, s.Settings)
		}
		p.NoRepair = s.Paper
		return p
	}
	var strategy ramify.Strategy
	switch s.Strategy {
	case "io":
		strategy = chain.IO{Prompt: prompt("io")}
	case "cot":
		strategy = chain.CoT{Prompt: prompt("cot")}
	case "cot-sc":
		vote := chain.SelfConsistency{Prompt: prompt("cot"), Samples: s.Samples}
		if s.Paper && kind.Paper != "" {
			vote.Normalize = strings.TrimSpace // Tree of Thoughts counts answers as they are written
		}
		strategy = vote
	case "retry":
		strategy = chain.Retry{Prompt: prompt("cot"), Samples: s.Samples}
	case "act", "react":
		strategy = react.Agent{Tools: tools, Goal: kind.Goal, ActOnly: s.Strategy == "act", MaxSteps: s.MaxSteps, Plain: s.Paper}
	default:
		strategy = kind.Tree(s.Settings)
	}
	if kind.After != nil {
		strategy = kind.After(strategy, s.Settings)
	}
	return strategy
}
