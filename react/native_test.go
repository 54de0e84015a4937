package react_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/react"
	"github.com/ramify/ramify/tool"
)

// A caller gives its replies in turn, and refuses a history that a provider would.
type caller struct {
	replies []ramify.Reply
	sent    []ramify.Request
}

func (c *caller) Generate(_ context.Context, req *ramify.Request) (*ramify.Response, error) {
	c.sent = append(c.sent, *req)
	open := map[string]bool{}
	for _, m := range append(req.Messages, ramify.User("")) {
		if m.Role == "tool" && !open[m.CallID] || m.Role != "tool" && len(open) > 0 {
			return nil, fmt.Errorf("calls and results do not pair up in %+v", req.Messages)
		}
		delete(open, m.CallID)
		for _, call := range m.Calls {
			if call.ID == "" || open[call.ID] {
				return nil, fmt.Errorf("bad id in %+v", m)
			}
			open[call.ID] = true
		}
	}
	return &ramify.Response{Replies: []ramify.Reply{c.replies[min(req.Sample, len(c.replies)-1)]}}, nil
}

func calls(text string, toolsAndArguments ...string) ramify.Reply {
	r := ramify.Reply{Text: text}
	for i := 0; i < len(toolsAndArguments); i += 2 {
		r.Calls = append(r.Calls, ramify.NativeCall{Tool: toolsAndArguments[i], Arguments: toolsAndArguments[i+1]})
	}
	return r
}

func nativeAgent() react.Agent {
	add := tool.Typed(ramify.ToolSpec{Name: "add", ReadOnly: true}, func(_ context.Context, in struct{ A, B int }) (string, error) {
		return fmt.Sprint(in.A + in.B), nil
	})
	return react.Agent{Native: true, Tools: []ramify.Tool{echo("echo"), add}}
}

func TestNativeCalls(t *testing.T) {
	for _, tt := range []struct {
		name          string
		first         ramify.Reply
		actions, told string
	}{
		{"text before a call is no answer", calls("Final Answer: soon", "echo", `{"input":"a"}`), "echo[a] finish[x]", "a!"},
		{"several calls in a turn", calls("", "echo", `{"input":"a"}`, "add", `{"A": 1, "B": 2}`), `echo[a] add[{"A":1,"B":2}] finish[x]`, "3"},
		{"an answer beside a call waits for its result", calls("", "finish", `{"answer":"early"}`, "echo", `{"input":"a"}`), "echo[a] finish[x]", "a!"},
		{"broken arguments go back, and no call of the turn is made", calls("", "echo", `{"input":"a"}`, "add", `{"A": 1,`), "finish[x]", "not a whole JSON object"},
		{"missing ones too", calls("", "echo", `{}`), "finish[x]", `lacks its argument "input"`},
		{"and an unknown tool", calls("", "shout", `{}`), "finish[x]", `no tool named "shout"`},
		{"arguments are checked against the schema", calls("", "add", `{"A": 1}`), `add[{"A":1}] finish[x]`, "Error:"},
		{"a call in tagged text is read", calls(`<tool_call>{"name": "add", "arguments": {"A": 1, "B": 2}}</tool_call>`), `add[{"A":1,"B":2}] finish[x]`, "3"},
		{"an action in text is answered in text", calls("Action: echo[a]"), "echo[a] finish[x]", "Observation: a!"},
		{"a thought alone is no answer", calls("Thought: I should look."), "finish[x]", "no action"},
		{"nor is text that was cut", ramify.Reply{Text: "It is 18", Cut: true}, "finish[x]", "cut off"},
		{"finish gives the answer", calls("Done.", "finish", `{"answer":"y"}`), "finish[y]", question},
	} {
		t.Run(tt.name, func(t *testing.T) {
			m := &caller{replies: []ramify.Reply{tt.first, {Text: "I have it.\nAnswer: x"}}}
			equal(t, "actions", actions(solve(t, m, nativeAgent(), nil)), tt.actions)
			last := m.sent[len(m.sent)-1]
			holds(t, "last message", last.Messages[len(last.Messages)-1].Content, tt.told)
			equal(t, "tools and no grammar", len(last.Tools) == 3 && last.Grammar == "", true)
		})
	}
}

func TestSignedReasoningGoesBackAfterAResumeAndAFork(t *testing.T) {
	first := calls("Look.", "echo", `{"input":"a"}`, "echo", `{"input":"b"}`)
	first.Opaque, first.Calls[0].ID = `{"signature": "<é>\u003c"}`, "own"
	m := &caller{replies: []ramify.Reply{first, {Text: "x"}}}
	runner := ramify.Runner{Model: m, Journal: &ramify.MemoryJournal{}, Budget: ramify.Budget{Requests: 1}}
	job := ramify.Job{ID: "r"}
	ended(t, ramify.Unsolved)(runner.Run(t.Context(), nativeAgent(), job))
	runner.Budget.Requests = 2
	ended(t, ramify.Answered)(runner.Resume(t.Context(), nativeAgent(), job))
	ended(t, ramify.Answered)(runner.Fork(t.Context(), nativeAgent(), ramify.Job{}, ramify.Fork{From: "r", At: "0.0.0", Change: ramify.Change{Edit: ramify.Drop}}))
	for i, wantCalls := range []int{2, 1} {
		turn := m.sent[i+1].Messages[2]
		equal(t, "turn", fmt.Sprint(turn.Opaque, turn.Calls[0].ID, len(turn.Calls)), fmt.Sprint(first.Opaque, "own", wantCalls))
	}
}

type refusing struct{ caller }

func (r *refusing) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	if len(req.Tools) > 0 {
		return nil, ramify.ErrNoTools
	}
	return r.caller.Generate(ctx, req)
}

func TestAModelThatRefusesToolsGetsText(t *testing.T) {
	m := &refusing{caller{replies: []ramify.Reply{{}, {Text: "Action: echo[a]"}, {Text: "Action: finish[x]"}}}}
	runner := ramify.Runner{Model: m, Journal: &ramify.MemoryJournal{}}
	r := ended(t, ramify.Answered)(runner.Run(t.Context(), nativeAgent(), ramify.Job{}))
	equal(t, "actions", actions(r), "echo[a] finish[x]")
	holds(t, "warnings", strings.Join(r.Warnings, ""), "written as text")
	holds(t, "prompt", text(m.sent[0]), `add[JSON object]`)
	ended(t, ramify.Answered)(runner.Replay(t.Context(), nativeAgent(), r.ID))
}
