package react

import (
	"embed"
	"fmt"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/prompt"
)

//go:embed prompts
var files embed.FS

var prompts = prompt.Load(files)

// Bytes of observations in a prompt.
const (
	initialRoom = 48_000
	longest     = 8_000 // of one
	stub        = 200   // what is left of an old one
)

// request derives the prompt from the steps so far. Its start stays the same
// from step to step, so that a server can cache it.
func (e *episode) request(problem string, last bool) ramify.Request {
	specs := make([]ramify.ToolSpec, len(e.Tools))
	for i, tool := range e.Tools {
		specs[i] = tool.Spec()
	}
	messages := prompts.Messages("agent", map[string]any{
		"Problem":    problem,
		"Tools":      specs,
		"Think":      !e.ActOnly,
		"Search":     e.tools["search"] != nil,
		"Calculator": e.tools["calculator"] != nil,
	})
	for i, observation := range e.observations() {
		t := e.turns[i]
		said := fmt.Sprintf("Action: %s[%s]", t.node.Action.Tool, t.node.Action.Input)
		if t.node.Thought != "" {
			said = "Thought: " + t.node.Thought + "\n" + said
		}
		messages = append(messages, ramify.Assistant(said), ramify.User(strings.TrimSpace("Observation: "+observation+"\n\n"+t.remark)))
	}

	actions := append([]string{"finish"}, e.names...)
	if last {
		messages[len(messages)-1].Content += "\n\nNo more tools can be used. Give your best answer now, with finish[answer]."
		actions = actions[:1]
	}
	grammar := `"Action: " ` + prompt.OneOf(actions...) + ` "[" [^\n\[\] ] ([^\n\[\]] | "[" [^\n\[\]]* "]")* "]"`
	if !e.ActOnly {
		grammar = `"Thought: " [^\n]{1,400} "\n" ` + grammar
	}
	return ramify.Request{
		Role:        "act",
		Messages:    messages,
		Temperature: new(0.0),
		Stop:        []string{"\nObservation"},
		Grammar:     "root ::= " + grammar,
	}
}

// observations returns what the prompt shows of each turn's observation. Where
// they exceed the room, the oldest give way. The nodes keep the full texts.
func (e *episode) observations() []string {
	shown := make([]string, len(e.turns))
	left := e.room
	for i := len(shown) - 1; i >= 0; i-- {
		shown[i] = shorten(e.turns[i].node.Observation, max(min(left, longest), stub))
		left -= len(shown[i])
	}
	return shown
}

// shrink halves the room that observations take, and reports whether that helps.
func (e *episode) shrink() bool {
	size := func() int { return len(strings.Join(e.observations(), "")) }
	before := size()
	e.room = min(e.room, before) / 2
	return size() < before
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := strings.ToValidUTF8(text[:limit], "")
	return fmt.Sprintf("%s [shortened: %d more bytes]", kept, len(text)-len(kept))
}
