package react

import (
	"embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/prompt"
	"github.com/ramify/ramify/internal/reply"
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
		"Goal":       e.Goal,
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
		messages[len(messages)-1].Content += "\n\nNo more tools can be used. Finish with your best answer to the question: " + shorten(problem, longest)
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
	left, least := e.room, stub
	for i := len(shown) - 1; i >= 0; i-- {
		shown[i] = shorten(e.turns[i].node.Observation, max(min(left, longest), least))
		left -= len(shown[i])
		least = min(stub, e.room/2) // only the newest keeps its stub whatever the room
	}
	return shown
}

// shrink halves the room for observations until they take less, and reports
// whether they do.
func (e *episode) shrink() bool {
	size := func() int { return len(strings.Join(e.observations(), "")) }
	before := size()
	for e.room > 0 {
		if e.room = min(e.room, before) / 2; size() < before {
			return true
		}
	}
	return false
}

var observationLabel = regexp.MustCompile(`(?im)^[ \t*_#>\d.)-]*observation ?\d*[*_ ]*(?:[:：]|$)|<(?:observation|tool_response|tool_result)>`)

// ownPart returns the visible text of a reply, up to any observation that the
// model made up.
func ownPart(text string) string {
	return strings.TrimSpace(observationLabel.Split(reply.Visible(text), 2)[0])
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := strings.ToValidUTF8(text[:limit], "")
	if short := fmt.Sprintf("%s [shortened: %d more bytes]", kept, len(text)-len(kept)); len(short) < len(text) {
		return short
	}
	return text
}
