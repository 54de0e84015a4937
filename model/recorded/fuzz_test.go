package recorded_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/recorded"
)

// A recording answers each of its own lines with that line's replies.
func FuzzOpen(f *testing.F) {
	f.Add(`{"task":"t","problem":"1 2","role":"value","state":"8/3 2","replies":["a","b"]}` + "\n" +
		`{"task":"t","problem":"1 2","role":"value","state":"2 2.67","replies":["c"]}`)
	f.Add(`{"role":"io","id":null,"replies":[]}`)
	path := filepath.Join(f.TempDir(), "r.jsonl")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := recorded.Open(path)
		if err != nil && !strings.HasPrefix(err.Error(), path) {
			t.Fatalf("%v does not name the file", err)
		} else if err != nil || !utf8.ValidString(text) || strings.Contains(strings.ToLower(text), "id") {
			return
		}
		word := func(s string) string { return strings.ToLower(strings.Join(strings.Fields(s), " ")) }
		for line := range strings.Lines(text) {
			var l struct {
				Task, Problem, Role, State string
				Replies                    []string
			}
			if json.Unmarshal([]byte(line), &l) != nil || word(l.Task) == "crosswords" {
				continue
			}
			resp, _ := m.Generate(t.Context(), &ramify.Request{Task: word(l.Task), Problem: l.Problem, Role: word(l.Role), State: l.State, N: len(l.Replies) + 1})
			if !resp.Final || !slices.EqualFunc(resp.Replies, l.Replies, func(r ramify.Reply, text string) bool { return r.Text == text }) {
				t.Errorf("%s is answered with %+v", line, resp)
			}
		}
	})
}
