package react

import (
	"slices"
	"strings"

	"github.com/ramify/ramify/internal/dialog/prompt"
)

const (
	thoughtRule = `"Thought: " [^\n]{1,400} "\n"`
	inputRule   = `"[" [^\n\[\] ] ([^\n\[\]] | "[" [^\n\[\]]* "]")* "]"`
	answerRule  = `"[" ([^\n\[\] ] ([^\[\]] | "[" [^\[\]]* "]")* | "\x60\x60\x60" [^\x00]+ "\x60\x60\x60") "]"`
	commandRule = `[^\n\[\] ] [^\n\[\]]{0,200} ("[" [^\n]{1,300} "]")?`
	wordsRule   = `[^\n\[\] ] [^\n\[\]]{0,200}`
)

// grammar returns the form of the reply after a turn, so that a model which can be
// held to one makes no slip.
func (w *work) grammar(at *turn) string {
	actions := w.toolRules(at)
	if w.Env != nil {
		actions = append(actions, w.commandRules(at)...)
	}
	rule := `"Action: " (` + strings.Join(actions, " | ") + `)`
	switch {
	case w.Style == Act, at.prev != nil && at.act == nil:
	// Left to choose, a small model never thinks. It must at the start, and when it needs another plan.
	case w.Style == ReAct && w.Env != nil && (w.Paper || at.prev != nil && !at.circles):
		rule = "(" + thoughtRule + ")? " + rule
	default:
		rule = thoughtRule + " " + rule
	}
	return "root ::= " + rule
}

func (w *work) toolRules(at *turn) []string {
	var rules []string
	isVerbatim := func(name string) bool { return slices.Contains(w.Verbatim, name) }
	if names := slices.DeleteFunc(slices.Clone(w.names), isVerbatim); len(names) > 0 && !w.mustAnswer(at) {
		rules = append(rules, prompt.OneOf(names...)+" "+inputRule)
	}
	if len(w.Verbatim) > 0 && !w.mustAnswer(at) {
		rules = append(rules, prompt.OneOf(w.Verbatim...)+` "[" [^\x00]+ "]"`)
	}
	switch {
	case w.Env != nil:
	case w.Answer != nil:
		rules = append(rules, `"finish[]"`)
	case len(w.Answers) > 0:
		rules = append(rules, `"finish[" `+prompt.OneOf(w.Answers...)+` "]"`)
	default:
		rules = append(rules, `"finish" `+answerRule)
	}
	return rules
}

// commandRules allows an environment's valid actions. An agent that goes in circles must take one that is
// not spent, if there is any.
func (w *work) commandRules(at *turn) []string {
	if w.Paper || len(at.seen.Actions) == 0 {
		return []string{commandRule}
	}
	actions := at.seen.Actions
	if at.circles {
		spent := at.spent()
		if fresh := slices.DeleteFunc(slices.Clone(actions), func(a string) bool { return spent[a] }); len(fresh) > 0 {
			actions = fresh
		}
	}
	rules := make([]string, len(actions))
	for i, action := range actions {
		if before, after, open := strings.Cut(action, "…"); open {
			rules[i] = prompt.OneOf(before) + " " + wordsRule + " " + prompt.OneOf(after)
		} else {
			rules[i] = prompt.OneOf(action)
		}
	}
	return rules
}
