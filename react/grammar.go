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
	// The paper lets the model choose when to think. A small one then never does, and walks past what it seeks.
	case w.Style == ReAct && w.Env != nil && w.Paper:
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

// commandRules allows an environment's valid actions, less those that the agent
// has just been repeating.
func (w *work) commandRules(at *turn) []string {
	if w.Paper || len(at.seen.Actions) == 0 {
		return []string{commandRule}
	}
	actions := slices.Clone(at.seen.Actions)
	for t := at; t != nil && t.circles && len(actions) > 1; t = t.prev {
		actions = slices.DeleteFunc(actions, func(action string) bool { return t.act != nil && action == t.act.String() })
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
