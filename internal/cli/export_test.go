package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/tune/export"
)

const puzzles = "2 3 4 6\n1 2 3 4\n1 1 4 6\n1 1 3 8\n6 6 6 6\n1 1 2 12\n2 2 6 12\n4 4 8 8\n2 4 6 12\n1 2 4 12\n3 3 6 12\n2 6 8 8\n"

func jsonLines[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var v T
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		values = append(values, v)
	}
	return values
}

func TestExportWritesLinesOrOneValue(t *testing.T) {
	u := newUser(t, player)
	u.run(0, "solve", "--task", "game24", "2 3 4 6")
	lines := jsonLines[export.Conversation](t, u.run(0, "export", "--format", "sft").stdout.String())
	if array := decode[[]export.Conversation](u.run(0, "export", "--json")); len(lines) < 4 || len(array) != len(lines) {
		t.Errorf("got %d lines, and %d with --json", len(lines), len(array))
	}
	contains(t, u.run(0, "export", "--as", "standard", "--task", "game24", "--since", "1h").stdout.String(), `"Answer: `)
	for _, filter := range [][]string{{"--task", "fever"}, {"--strategy", "bfs"}, {"--since", "2999-01-01"}, {"--as", "react"}} {
		if got := decode[[]any](u.run(1, append([]string{"export", "--json"}, filter...)...)); len(got) > 0 {
			t.Errorf("%v let %v through", filter, got)
		}
	}
}

func TestExportPrefersAPersonsThought(t *testing.T) {
	u := newUser(t, player)
	u.run(1, "solve", "--task", "game24", "--max-requests", "1", "2 3 4 6")
	u.run(0, "fork", "last", "--at", "0.0", "--thought", "6 - 3 = 3", "--max-requests", "50")
	pairs := jsonLines[export.Pair](t, u.run(0, "export", "--format", "dpo").stdout.String())
	if !slices.ContainsFunc(pairs, func(p export.Pair) bool {
		return p.Chosen[0].Content == "6 - 3 = 3" && p.Rejected[0].Content == "3 + 2 = 5"
	}) {
		t.Errorf("got %+v", pairs)
	}
}

func TestExportKeepsProblemsApart(t *testing.T) {
	u := newUser(t, nil)
	u.write("puzzles.txt", puzzles)
	u.run(0, strings.Fields("eval --task game24 --data puzzles.txt --model random --max-requests 40")...)
	batch, _, _ := strings.Cut(u.json(0, "show", "last").Run, "-")
	train := u.run(0, "export", "--batch", batch, "--validation", "v.jsonl", "--validation-share", "0.5").stdout.String()
	prompts := map[string]bool{}
	type line struct{ Messages []ramify.Message }
	for _, l := range jsonLines[line](t, train) {
		prompts[string(export.Key(l.Messages[:2]))] = true
	}
	apart := jsonLines[line](t, u.read("v.jsonl"))
	if len(apart) == 0 || slices.ContainsFunc(apart, func(l line) bool { return prompts[string(export.Key(l.Messages[:2]))] }) {
		t.Errorf("training:\n%s\nvalidation:\n%s", train, u.read("v.jsonl"))
	}
}

func TestExportAndTuneRefuseBadInput(t *testing.T) {
	u := newUser(t, player)
	u.run(0, "solve", "--task", "game24", "2 3 4 6")
	u.write("puzzles.txt", puzzles)
	u.write("model.gguf", "GGUF")
	u.write("other/config.json", `{"model_type": "mamba"}`)
	u.write("tuned/ramify.json", "{")
	const tune = "tune --task game24 --data puzzles.txt "
	for command, want := range map[string]string{
		"export --format csv":                        "sft or dpo",
		"export --as poem":                           "unknown strategy",
		"export --batch nothing":                     "no eval",
		"export --validation puzzles.txt":            "new file",
		"export --validation-share 0.5":              "--validation",
		"export --validation v --validation-share 1": "below 1",
		"export --store none.db":                     "none.db",

		"tune":                                         "--data",
		tune + "--student model.gguf":                  "safetensors",
		tune + "--student other":                       "mamba",
		tune + "--student nobody/nothing":              "check the name",
		tune + "--test-range 0:12":                     "no problem is left",
		tune + "--test-range 50:60":                    "the test",
		tune + "--epochs 0":                            "above 0",
		tune + "--strategy bfs --teacher-strategy cot": "cannot teach bfs",

		"solve --task game24 --model local:tuned 1,2,3,4": "ramify.json",
	} {
		contains(t, u.json(2, strings.Fields(command)...).Reason, want)
	}
	if u.read("puzzles.txt") != puzzles {
		t.Error("a file was overwritten")
	}
}
