package plain

import (
	"embed"
	"errors"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/chain"
	"github.com/ramify/ramify/internal/prompt"
	"github.com/ramify/ramify/internal/reply"
	"github.com/ramify/ramify/internal/task"
)

//go:embed prompts
var files embed.FS

var prompts = prompt.Load(files)

// briefing returns the goal with the examples, as one text.
func (d Description) briefing() string {
	parts := []string{d.Goal}
	for _, e := range d.Examples {
		if e.Text == "" {
			e.Text = "Problem: " + e.Input + "\n" + e.working()
		}
		parts = append(parts, "An example:\n"+strings.TrimSpace(e.Text))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

func (e Example) working() string {
	answer := strings.TrimSpace(e.Answer)
	if strings.Contains(answer, "\n") {
		answer = "\n```\n" + answer + "\n```"
	}
	return strings.Join(append(slices.Clip(e.Steps), "Answer: "+answer), "\n")
}

// prompt shows the examples that have parts as turns of the conversation, which
// small models follow best.
func (o Options) prompt(role string, s task.Settings) chain.Prompt {
	var turns []ramify.Message
	o.Examples = slices.DeleteFunc(slices.Clone(o.Examples), func(e Example) bool {
		switch {
		case e.Text != "":
			return false
		case role == "io":
			turns = append(turns, ramify.User(e.Input), ramify.Assistant(e.Answer))
		default:
			turns = append(turns, ramify.User(e.Input), ramify.Assistant(e.working()))
		}
		return true
	})
	system := prompts.Messages("chain", map[string]any{"Goal": o.briefing(), "Think": role != "io", "Checked": o.Checked})
	p := chain.Prompt{Ask: func(problem string) ramify.Request {
		req := ramify.Request{Messages: slices.Concat(system, turns, []ramify.Message{ramify.User(problem)}), MaxTokens: 4096}
		if s.Brief {
			req.MaxTokens = 512
		}
		return req
	}}
	if o.Checked || o.Graded {
		p.Read = candidate
	}
	return p
}

func candidate(text string) (string, error) {
	if answer := reply.Candidate(text); answer != "" {
		return answer, nil
	}
	return "", errors.New("it holds no answer")
}
