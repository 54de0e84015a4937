package cli

import (
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

const (
	captureText = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true"
	callerTrace = "11111111111111111111111111111111"
	traceparent = "00-" + callerTrace + "-2222222222222222-01"
)

// canaries stand in each kind of text that a run of the task "errand" handles.
var canaries = []string{
	"canary-goal", "canary-problem", "canary-thought", "canary-input", "canary-output", "canary-stderr",
	"canary_invented", "canary-wrong", "canary-complaint", "canary-answer", "canary-refusal",
}

// An otlpReceiver keeps what it is sent over OTLP/HTTP.
type otlpReceiver struct {
	*httptest.Server
	mu    sync.Mutex
	bytes []byte
	spans []*tracepb.Span
}

func (c *otlpReceiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	var data tracepb.TracesData
	if err != nil || r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &data) != nil {
		http.NotFound(w, r)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes = append(c.bytes, body...)
	for _, resource := range data.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			c.spans = append(c.spans, scope.Spans...)
		}
	}
}

// named returns the spans with a name.
func (c *otlpReceiver) named(name string) []*tracepb.Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.spans), func(s *tracepb.Span) bool { return s.Name != name })
}

// holds requires every canary to have arrived, or else none, and never the model's key.
func (c *otlpReceiver) holds(t *testing.T, text bool) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	all := string(c.bytes)
	for _, canary := range canaries {
		if text && !strings.Contains(all, canary) {
			t.Errorf("the traces lack %s", canary)
		}
	}
	if !text && strings.Contains(all, "canary") || strings.Contains(all, testKey) {
		t.Errorf("the traces hold text or a key: %q", all)
	}
}

// errandUser has a task whose agent calls a tool, a broken one and one of its own
// invention, gives a wrong answer and then the right one. Its model's server
// refuses a problem with "Please fail".
func errandUser(t *testing.T, env ...string) (*user, *otlpReceiver) {
	u, c := shellUser(t, func(c chat) string {
		if strings.Contains(c.whole(), "Please fail") {
			return ""
		}
		for _, step := range [][2]string{
			{"canary-complaint", "finish[canary-answer]"},
			{"canary_invented", "finish[canary-wrong]"},
			{"canary-stderr", "canary_invented[x]"},
			{"canary-output", "broken[x]"},
		} {
			if strings.Contains(c.whole(), step[0]) {
				return "Thought: canary-thought\nAction: " + step[1]
			}
		}
		return "Thought: canary-thought\nAction: fetch[canary-input]"
	}), &otlpReceiver{}
	// The server's refusal quotes the request's key, which the front makes a canary.
	var stumbled atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && !stumbled.Swap(true) {
			http.Error(w, "failed on input: canary-problem", http.StatusInternalServerError)
			return
		}
		r.Header.Set("Authorization", "canary-refusal "+r.Header.Get("Authorization"))
		u.server.Config.Handler.ServeHTTP(w, r)
	}))
	c.Server = httptest.NewServer(c)
	t.Cleanup(front.Close)
	t.Cleanup(c.Close)
	u.env = slices.Concat(u.env, []string{"OPENAI_BASE_URL=" + front.URL + "/v1", "OTEL_EXPORTER_OTLP_ENDPOINT=" + c.URL}, env)
	u.write("canary-folder/errand.yaml", `goal: canary-goal
strategy: react
check: grep -q canary-answer || { echo canary-complaint; exit 1; }
tools:
  - {name: fetch, run: echo canary-output, read_only: true}
  - {name: broken, run: echo canary-stderr >&2; exit 1, read_only: true}
`)
	return u, c
}

const errandFile = "canary-folder/errand.yaml"

func TestSolveSendsTextOnlyWhenAskedTo(t *testing.T) {
	for _, env := range [][]string{nil, {captureText}} {
		u, c := errandUser(t, with(env, "TRACEPARENT="+traceparent)...)
		solved := u.json(0, "solve", "--protocol", "text", "--task", errandFile, "canary-problem")
		runs, chats := c.named("invoke_agent react"), c.named("chat m")
		calls := slices.Concat(c.named("execute_tool fetch"), c.named("execute_tool broken"))
		if len(runs) != 1 || len(chats) != int(u.requests.Load()) || len(calls) != 2 || calls[1].Status.GetCode() != tracepb.Status_STATUS_CODE_ERROR {
			t.Fatalf("got runs %v, requests %v and calls %v", runs, chats, calls)
		}
		for _, span := range slices.Concat(chats, calls) {
			if hex.EncodeToString(span.TraceId) != callerTrace || !slices.Equal(span.ParentSpanId, runs[0].SpanId) {
				t.Errorf("%v is not below %v", span, runs[0])
			}
			contains(t, span.String(), solved.Run)
		}

		contains(t, u.json(exitFailed, "solve", "--protocol", "text", "--task", errandFile, "canary-problem. Please fail.").Reason, "canary-refusal")
		if runs = c.named("invoke_agent react"); len(runs) != 2 || runs[1].Status.GetCode() != tracepb.Status_STATUS_CODE_ERROR {
			t.Errorf("got %v", runs)
		}
		c.holds(t, env != nil)
	}
}

func TestServeKeepsTextOutOfMetricsAndLogs(t *testing.T) {
	for _, env := range [][]string{nil, {captureText}} {
		u, c := errandUser(t, env...)
		p, _, out := u.converse("serve", "--addr", "127.0.0.1:0", "--protocol", "text", "--task", errandFile, "--log-level", "debug", "--json", "--quiet")
		var ready struct{ URL string }
		if err := json.NewDecoder(out).Decode(&ready); err != nil || ready.URL == "" {
			p.exits()
		}
		for problem, status := range map[string]int{"canary-problem": 200, "canary-problem. Please fail.": 502} {
			req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, ready.URL+"/v1/chat/completions?canary",
				strings.NewReader(`{"model": "errand", "user": "canary", "messages": [{"role": "user", "content": "`+problem+`"}]}`))
			req.Header = http.Header{"Traceparent": {traceparent}, "Baggage": {"canary=1"}}
			resp, err := http.DefaultClient.Do(req)
			if err != nil || resp.Body.Close() != nil || resp.StatusCode != status {
				t.Fatal(resp, err)
			}
		}
		page := fetchText(t, "GET", ready.URL+"/metrics", "", "")
		contains(t, page, `ramify_runs_total{status="answered"} 1`, `ramify_tool_calls_total{tool="fetch"} 1`,
			`ramify_tool_errors_total{tool="broken",type="_OTHER"} 1`, `ramify_model_errors_total{model="m",provider="openai",type="402"} 1`)
		if err := p.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}

		log, traced := p.exits(0).stderr.String(), map[string]int{}
		for _, line := range jsonLines[map[string]any](t, log) {
			if line["trace_id"] == callerTrace {
				traced[line["msg"].(string)]++
			}
		}
		if traced["run ended"] != 2 || traced["tool call"] != 2 || traced["model request"] != int(u.requests.Load()) {
			t.Errorf("the lines of the caller's trace are %v in:\n%s", traced, log)
		}
		contains(t, log, "Trying again", "HTTP 500")
		if all := page + log; strings.Contains(all, "canary") || strings.Contains(all, testKey) {
			t.Errorf("text or a key in:\n%s", all)
		}
		c.holds(t, env != nil)
	}
}

func TestADeadCollectorFailsNoRun(t *testing.T) {
	u, c := errandUser(t)
	c.Close()
	if log := u.run(0, "solve", "--protocol", "text", "--task", errandFile, "a").stderr.String(); strings.Count(log, "traces were lost") != 1 {
		t.Errorf("got %s", log)
	}
	u.env = append(u.env, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc")
	contains(t, u.run(0, "solve", "--protocol", "text", "--task", errandFile, "a").stderr.String(), "no traces are sent", "http/protobuf")
}
