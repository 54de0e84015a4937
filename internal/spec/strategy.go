package spec

import (
	"github.com/ramify/ramify"
	"github.com/ramify/ramify/chain"
	"github.com/ramify/ramify/react"
)

// Strategies lists the names that a spec may give.
var Strategies = []string{"io", "cot", "cot-sc", "retry", "bfs", "dfs", "best-first", "mcts", "act", "react"}

// UsesTools reports whether the strategy of s can call tools.
func (s Spec) UsesTools() bool { return s.Strategy == "act" || s.Strategy == "react" }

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
		strategy = chain.SelfConsistency{Prompt: prompt("cot"), Samples: s.Samples}
	case "retry":
		strategy = chain.Retry{Prompt: prompt("cot"), Samples: s.Samples}
	case "act", "react":
		strategy = react.Agent{Tools: tools, ActOnly: s.Strategy == "act", MaxSteps: s.MaxSteps, Plain: s.Paper}
	default:
		strategy = kind.Tree(s.Settings)
	}
	if kind.After != nil {
		strategy = kind.After(strategy, s.Settings)
	}
	return strategy
}
