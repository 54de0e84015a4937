package openai_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/openai"
)

const (
	key   = "sk-very-secret"
	hello = `{"choices":[{"message":{"content":"hello"}}]}`
)

type body = map[string]any

// A server notes the requests that it answers.
type server struct {
	*httptest.Server
	mu     sync.Mutex
	bodies []body
	header http.Header
}

func serve(t *testing.T, answer func(http.ResponseWriter, body)) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var b body
		if r.URL.Path != "/v1/models" && (r.URL.Path != "/v1/chat/completions" || json.NewDecoder(r.Body).Decode(&b) != nil) {
			t.Errorf("bad request to %s", r.URL)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.bodies, s.header = append(s.bodies, b), r.Header
		answer(w, b)
	}))
	t.Cleanup(s.Close)
	return s
}

func always(status int, text string) func(http.ResponseWriter, body) {
	return func(w http.ResponseWriter, _ body) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, text)
	}
}

func (s *server) model(opts openai.Options) *openai.Model {
	opts.BaseURL, opts.Model = s.URL+"/v1/", "m"
	return openai.New(opts)
}

func generate(t *testing.T, m *openai.Model, req ramify.Request) *ramify.Response {
	t.Helper()
	resp, err := m.Generate(t.Context(), &req)
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var full = ramify.Request{Messages: []ramify.Message{ramify.User("q")}, N: 3, MaxTokens: 9, Temperature: new(0.0), Stop: []string{"END"}, Grammar: "g", Seed: 5}

func TestRequest(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "from-the-environment")
	messages := []any{body{"role": "user", "content": "q"}}
	for _, tt := range []struct {
		name string
		opts openai.Options
		req  ramify.Request
		want body
		auth string
	}{
		{"unset fields are left out, and so is the environment's key", openai.Options{}, ramify.Prompt("q"), body{"model": "m", "messages": messages, "seed": 0.0}, ""},
		{"set ones are sent", openai.Options{APIKey: key + "\n", Grammar: true, MaxN: 2, Extra: body{"top_k": 1}}, full, body{
			"model": "m", "messages": messages, "seed": 5.0, "n": 2.0, "max_tokens": 9.0, "temperature": 0.0, "stop": []any{"END"}, "grammar": "g", "top_k": 1.0,
		}, "Bearer " + key},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := serve(t, always(200, hello))
			generate(t, s.model(tt.opts), tt.req)
			equal(t, "requests", s.bodies, []body{tt.want})
			equal(t, "authorization", s.header.Get("Authorization"), tt.auth)
		})
	}
}

func TestReply(t *testing.T) {
	for _, tt := range []struct {
		name, before, choices string
		want                  ramify.Reply
	}{
		{"the length limit cuts", "", `{"finish_reason":"length","message":{"content":"a"}}`, ramify.Reply{Text: "a", Cut: true}},
		{"so does a filter", "", `{"finish_reason":"content_filter","message":{"content":null}}`, ramify.Reply{Cut: true}},
		{"parts are joined", "", `{"message":{"content":[{"text":"a"},{"text":"b"}]}}`, ramify.Reply{Text: "ab"}},
		{"a refusal is the text", "", `{"message":{"refusal":"no"}}`, ramify.Reply{Text: "no"}},
		{"reasoning stays apart", "", `{"message":{"content":"a","reasoning":"r"}}`, ramify.Reply{Text: "a", Reasoning: "r"}},
		{"under either name", "", `{"message":{"content":"a","reasoning_content":"r"}}`, ramify.Reply{Text: "a", Reasoning: "r"}},
		{"an ignored stop is applied", "", `{"finish_reason":"length","message":{"content":"a END b"}}`, ramify.Reply{Text: "a "}},
		{"but not in reasoning", "", `{"message":{"content":"<think>END</think>aEND"}}`, ramify.Reply{Text: "<think>END</think>a"}},
		{"nor in reasoning that was cut", "", `{"finish_reason":"length","message":{"content":"<think>END so"}}`, ramify.Reply{Text: "<think>END so", Cut: true}},
		{"a failed choice is left out", "", `{"finish_reason":"error"},{"message":{"content":"a"}}`, ramify.Reply{Text: "a"}},
		{"keep-alive lines are skipped", "\n: keep-alive\n\n", `{"message":{"content":"a"}}`, ramify.Reply{Text: "a"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := serve(t, always(200, tt.before+`{"choices":[`+tt.choices+`]}`))
			equal(t, "replies", generate(t, s.model(openai.Options{}), ramify.Request{Stop: []string{"", "END"}}).Replies, []ramify.Reply{tt.want})
		})
	}
}

func TestUsageAndGrammarDependOnTheServer(t *testing.T) {
	const usage = `,"usage":{"prompt_tokens":7,"completion_tokens":4}`
	for _, tt := range []struct {
		name, reasoning, rest string
		tokens                [2]int
		grammar               bool
	}{
		{"reported tokens are believed", "", usage, [2]int{7, 4}, false},
		{"missing ones are estimated", "", "", [2]int{1, 3}, false},
		{"llama.cpp counts one reply, and takes a grammar", "", usage + `,"timings":{}`, [2]int{7, 8}, true},
		{"unless its model reasons", "hm", usage + `,"timings":{}`, [2]int{7, 8}, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := serve(t, always(200, fmt.Sprintf(`{"choices":[%[1]s,%[1]s]%s}`, `{"message":{"content":"hello","reasoning":"`+tt.reasoning+`"}}`, tt.rest)))
			m := s.model(openai.Options{})
			generate(t, m, full)
			resp := generate(t, m, full)
			equal(t, "tokens", [2]int{resp.InputTokens, resp.OutputTokens}, tt.tokens)
			equal(t, "grammars sent", []bool{s.bodies[0]["grammar"] != nil, s.bodies[1]["grammar"] != nil}, []bool{false, tt.grammar})
		})
	}
}

func TestARefusedFieldIsGivenUpOnce(t *testing.T) {
	for _, tt := range []struct {
		field, complaint string
		notices          int
	}{
		{"stop", `{"error":{"message":"Not supported with this model.","param":"stop"}}`, 1},
		{"temperature", `{"error":{"message":"Unsupported value: 'temperature' does not support 0"}}`, 1},
		{"seed", `[{"error":{"message":"Unknown name \"seed\": Cannot find field."}}]`, 1},
		{"grammar", `{"error":"failed to parse grammar"}`, 1},
		{"reasoning_effort", `Unrecognized request argument supplied: reasoning_effort`, 1},
		{"n", `{"message":"Invalid n value (currently only n = 1 is supported)"}`, 0},
		{"max_tokens", `{"error":{"message":"Use 'max_completion_tokens' instead."}}`, 0},
	} {
		t.Run(tt.field, func(t *testing.T) {
			s := serve(t, func(w http.ResponseWriter, b body) {
				if b[tt.field] != nil {
					always(400, tt.complaint)(w, b)
					return
				}
				always(200, hello)(w, b)
			})
			notices := 0
			m := s.model(openai.Options{Grammar: true, Extra: body{"reasoning_effort": "low"}, Notify: func(string) { notices++ }})
			generate(t, m, full)
			generate(t, m, full)
			want := s.bodies[0]
			delete(want, tt.field)
			if tt.field == "max_tokens" {
				want["max_completion_tokens"] = 9.0
			}
			equal(t, "later requests", s.bodies[1:], []body{want, want})
			equal(t, "notices", notices, tt.notices)
		})
	}
}

func TestAGarbledReplyIsSampledAgain(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, b body) {
		if b["seed"] == 5.0 {
			always(500, garbled)(w, b)
			return
		}
		always(200, hello)(w, b)
	})
	generate(t, s.model(openai.Options{}), full)
	equal(t, "requests", len(s.bodies), 2)
}

func TestModels(t *testing.T) {
	names, err := serve(t, always(200, `{"data":[{"id":"a"},{"id":"b"}]}`)).model(openai.Options{}).Models(t.Context())
	if err != nil || !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("got %q, %v", names, err)
	}
}
