package telemetry

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ramify/ramify"
)

func TestTextGoesIntoSpansAloneAndOnlyWhenAskedFor(t *testing.T) {
	for _, capture := range []bool{false, true} {
		b := inMemory(t, capture)
		mustSolve(t, b)
		for _, span := range b.spans.GetSpans() {
			all := fmt.Sprint(span.Name, attrs(span), span.Status, span.Events)
			if strings.Contains(all, "canary") != capture || strings.Contains(all, "opaque") || strings.Contains(all, "canary-p") {
				t.Errorf("with capture %v: %s", capture, all)
			}
		}
		same(t, strings.Contains(b.page()+b.logged.String(), "canary"), false)
	}
}

func TestTextHasTheConventionsForm(t *testing.T) {
	b := inMemory(t, true)
	mustSolve(t, b)
	for i, want := range []map[string]any{{
		"gen_ai.input.messages": `[{"parts":[{"content":"canary rules","type":"text"}],"role":"system"},` +
			`{"parts":[{"arguments":{"title":"canary"},"id":"c1","name":"search","type":"tool_call"}],"role":"assistant"},` +
			`{"parts":[{"id":"c1","response":"canary page","type":"tool_call_response"}],"role":"tool"}]`,
		"gen_ai.output.messages": `[{"finish_reason":"stop","parts":[{"content":"canary thought","type":"reasoning"},{"content":"canary reply","type":"text"}],"role":"assistant"},` +
			`{"finish_reason":"tool_call","parts":[{"arguments":"{\"canary\": broken","id":"canary-id","name":"canary_tool","type":"tool_call"}],"role":"assistant"},` +
			`{"finish_reason":"length","parts":[{"content":"canary cut","type":"text"}],"role":"assistant"}]`,
		"gen_ai.tool.definitions":       `[{"description":"canary description","name":"search","parameters":{"type":"object"},"type":"function"}]`,
		"gen_ai.request.stop_sequences": []string{"canary stop"},
		"gen_ai.request.seed":           int64(7),
	}, {
		"gen_ai.tool.description":    "canary description",
		"gen_ai.tool.call.arguments": `{"title":"canary input"}`,
		"gen_ai.tool.call.result":    "canary result",
	}, {
		"gen_ai.input.messages":  `[{"parts":[{"content":"canary problem","type":"text"}],"role":"user"}]`,
		"gen_ai.output.messages": `[{"finish_reason":"stop","parts":[{"content":"canary answer","type":"text"}],"role":"assistant"}]`,
	}} {
		got := attrs(b.spans.GetSpans()[i])
		for key := range want {
			same(t, got[key], want[key])
		}
	}
}

func TestLongTextIsCutAndStaysJSON(t *testing.T) {
	long := func(s string) ramify.Message { return ramify.User("first" + strings.Repeat(s, 200_000) + "last") }
	between := func(middle ...ramify.Message) []ramify.Message {
		return slices.Concat([]ramify.Message{ramify.System("first")}, middle, []ramify.Message{ramify.User("last")})
	}
	for name, messages := range map[string][]ramify.Message{
		"one long text":    {long("語")},
		"text that swells": {long("\x00")},
		"bytes":            {long("\xff\xe8")},
		"many messages":    between(slices.Repeat([]ramify.Message{ramify.User("a step")}, 3000)...),
		"many calls":       between(ramify.Message{Role: "assistant", Calls: make([]ramify.NativeCall, 2000)}, ramify.User("a")),
		"bytes in JSON":    between(ramify.Message{Role: "assistant", Calls: []ramify.NativeCall{{Arguments: "\"\xff\""}}}),
	} {
		got := fit(messages, inputMessage)
		if len(got) > maxContent || !json.Valid([]byte(got)) || !utf8.ValidString(got) || !strings.Contains(got, "first") || !strings.Contains(got, "last") {
			t.Errorf("%s: %d bytes: %.200s", name, len(got), got)
		}
	}
}
