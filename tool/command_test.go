//go:build unix

package tool_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tool"
)

func TestCommand(t *testing.T) {
	object := []byte(`{"properties": {"n": {"type": "integer"}, "m": {"type": "integer"}}}`)
	text := []byte(`{"properties": {"id": {"type": "string", "pattern": "^[a-z]+$"}}}`)
	for _, tt := range []struct {
		name              string
		schema            []byte
		line, input, want string
	}{
		{"input stays text", nil, "cat; ls", "$(touch x) '", "$(touch x) '"},
		{"the problem and the options", nil, `echo "$RAMIFY_INPUT, $COLOUR"`, "", "the problem, green"},
		{"a log beside the result", nil, "echo log >&2; echo 7", "", "7"},
		{"only a log", nil, "echo log >&2", "", "log"},
		{"silence", nil, "true", "", "It succeeded and printed nothing."},
		{"failure", nil, "echo no such table >&2; exit 1", "", "Error: no such table"},
		{"a mended object", object, "cat", `{'n': '3'}`, `{"n":3}`},
		{"a bad object", object, "echo ran", `{"n": "x"}`, `Error: "n" must be a whole number`},
		{"checked text", text, "cat", "abc", "abc"},
		{"bad text", text, "echo ran", "../a", `Error: "id" breaks its rule of pattern`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			command, err := tool.Command(ramify.ToolSpec{Name: "t", Schema: tt.schema}, tt.line, tool.CommandOptions{Dir: t.TempDir(), Env: []string{"COLOUR=green"}})
			if err != nil {
				t.Fatal(err)
			}
			if got := observe(t, command, tt.input); got != tt.want && (!strings.HasPrefix(tt.want, "Error") || !strings.HasPrefix(got, tt.want)) {
				t.Errorf("Call(%q) = %q, want %q", tt.input, got, tt.want)
			}
		})
	}
}

func TestCommandFaults(t *testing.T) {
	opts := tool.CommandOptions{Dir: t.TempDir()}
	if _, err := tool.Command(ramify.ToolSpec{Name: "t", Schema: []byte("{")}, "cat", opts); err == nil {
		t.Error("a broken schema was accepted")
	}
	missing, _ := tool.Command(ramify.ToolSpec{Name: "t"}, "./missing", opts)
	if _, err := missing.Call(t.Context(), ramify.ToolCall{}); !errors.Is(err, ramify.ErrToolUnusable) {
		t.Errorf("error %v, want ramify.ErrToolUnusable", err)
	}
	slow, _ := tool.Command(ramify.ToolSpec{Name: "t"}, "sleep 600", tool.CommandOptions{Timeout: time.Millisecond})
	if got := observe(t, slow, ""); got != "Error: It did not finish within 1ms." {
		t.Errorf("Call() = %q", got)
	}
}
