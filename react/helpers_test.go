package react_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/tool"
)

// echo returns a tool that repeats its input, unless that tells it to misbehave.
func echo(name string) ramify.Tool {
	return tool.Func(ramify.ToolSpec{Name: name, ReadOnly: true}, func(ctx context.Context, input string) (string, error) {
		switch input {
		case "fail":
			return "", errors.New("out of order")
		case "crash":
			panic("boom")
		case "hang":
			<-ctx.Done()
			return "", ctx.Err()
		}
		return input + "!", nil
	})
}

// always returns the tool "read", whose result is its input followed by text.
func always(text string) []ramify.Tool {
	read := func(_ context.Context, input string) (string, error) { return input + text, nil }
	return []ramify.Tool{tool.Func(ramify.ToolSpec{Name: "read"}, read)}
}

// cutting marks the replies that end in "…" as cut.
func cutting(m ramify.Model) modeltest.Func {
	return func(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
		resp, err := m.Generate(ctx, req)
		resp.Replies[0].Text, resp.Replies[0].Cut = strings.CutSuffix(resp.Replies[0].Text, "…")
		return resp, err
	}
}

const question = "Where does the Orla end?"

func solve(t *testing.T, m ramify.Model, s ramify.Strategy, check ramify.Check) *ramify.Result {
	t.Helper()
	r, err := (&ramify.Runner{Model: m}).Run(t.Context(), s, ramify.Job{Problem: question, Check: check})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// actions lists the actions on the path of a run.
func actions(r *ramify.Result) string {
	var list []string
	for _, n := range r.Path() {
		list = append(list, fmt.Sprintf("%s[%s]", n.Action.Tool, n.Action.Input))
	}
	return strings.Join(list, " ")
}

func text(req ramify.Request) string {
	var b strings.Builder
	for _, m := range req.Messages {
		b.WriteString(m.Content + "\n")
	}
	return b.String()
}

func lastRequest(m *modeltest.Fake) ramify.Request { return m.Requests()[len(m.Requests())-1] }

func lastMessage(m *modeltest.Fake) string {
	messages := lastRequest(m).Messages
	return messages[len(messages)-1].Content
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// holds checks that got contains want, and is empty if want is.
func holds(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s = %.600q, want %q", what, got, want)
	}
}

func ended(t *testing.T, want ramify.Status) func(*ramify.Result, error) *ramify.Result {
	return func(r *ramify.Result, err error) *ramify.Result {
		t.Helper()
		if r == nil || r.Status != want {
			t.Fatalf("run = %+v, %v; want it %s", r, err, want)
		}
		return r
	}
}
