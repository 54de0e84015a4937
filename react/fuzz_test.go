package react_test

import (
	"context"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/react"
)

// Whatever the model writes, in text or as a native call, a tool gets only an input that
// the tree shows, and the run ends with an answer or as unsolved.
func FuzzAgent(f *testing.F) {
	f.Add("Thought: a\nAction: read[b]\nObservation: made up", "", "", false)
	f.Add("Final Answer:\n```\nx[1]\n```", "", "", true)
	f.Add("Thought: c", "functions.read", `{'input': "d",}`, true)
	f.Fuzz(func(t *testing.T, text, name, arguments string, checked bool) {
		said := ramify.Reply{Text: text}
		if name != "" {
			said.Calls = []ramify.NativeCall{{ID: "1", Tool: name, Arguments: arguments}}
		}
		m := modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) {
			return &ramify.Response{Replies: []ramify.Reply{said}, Final: true}, nil
		})
		var check ramify.Check
		if checked {
			check = func(context.Context, string) (string, error) { return "", nil }
		}
		r := solve(t, m, react.Agent{Tools: always("!"), MaxSteps: 2, Native: name != "" || checked}, check)
		if r.Status != ramify.Unsolved && (r.Status != ramify.Answered || strings.TrimSpace(r.Answer) == "") {
			t.Errorf("the run is %s, with the answer %q", r.Status, r.Answer)
		}
		for _, n := range r.Nodes {
			if n.Observation != "" && (n.Action.Tool != "read" || n.Action.Input == "" || n.Observation != n.Action.Input+"!") {
				t.Errorf("%v gave %q", n.Action, n.Observation)
			}
		}
	})
}
