package spec

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAllowList(t *testing.T) {
	dir := t.TempDir()
	file := "goal: Answer.\nscore: ./score.sh\ntools:\n  - docs:./notes\n  - {name: plan, description: Plans., run: ./plan.sh}\n"
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "job"), 0o755), os.WriteFile(filepath.Join(dir, "job", "task.yaml"), []byte(file), 0o644)); err != nil {
		t.Fatal(err)
	}
	list, err := NewAllowList(dir, []string{"openai:m", "./check.sh", "mcp:./server", "wiki:de", "job/task.yaml", "webshop", "http://127.0.0.1:1/env", "mcp:http://127.0.0.1:1/mcp"})
	if err != nil {
		t.Fatal(err)
	}
	job := filepath.Join(dir, "job")
	for name, tt := range map[string]struct {
		change  func(*Spec)
		refused string
	}{
		"a model alone":              {func(*Spec) {}, ""},
		"a task that starts nothing": {func(s *Spec) { s.Task, s.Model, s.Tools = "game24", "random", []string{"calculator"} }, ""},
		"what was listed":            {func(s *Spec) { s.Task, s.Check, s.Tools = "webshop", "./check.sh", []string{"mcp:./server", "wiki:de"} }, ""},
		"what a task file names": {func(s *Spec) {
			s.Dir, s.Kits = "/", []Kit{{Dir: job, Score: "./score.sh", Tools: []string{"docs:notes"}, Commands: []CommandTool{{Run: "./plan.sh"}}}}
		}, ""},
		"the default model":           {func(s *Spec) { s.Model = "" }, `model "local"`},
		"another judge":               {func(s *Spec) { s.JudgeModel = "recorded:/x" }, `model "recorded:`},
		"more after a command":        {func(s *Spec) { s.Check = "./check.sh; id" }, "command"},
		"a command in another folder": {func(s *Spec) { s.Dir, s.Check = job, "./check.sh" }, "in the folder"},
		"a model's name as a command": {func(s *Spec) { s.Dir, s.Score = "", "openai:m" }, "command"},
		"a final check":               {func(s *Spec) { s.Kits = []Kit{{Dir: dir, FinalCheck: "id"}} }, `command "id"`},
		"an environment":              {func(s *Spec) { s.Env = "id" }, `environment "id"`},
		"addresses, from any folder": {func(s *Spec) {
			s.Dir, s.Env, s.Tools = job, "http://127.0.0.1:1/env", []string{"mcp:http://127.0.0.1:1/mcp"}
		}, ""},
		"a tool's command":            {func(s *Spec) { s.Kits = []Kit{{Dir: job, Commands: []CommandTool{{Run: "id"}}}} }, `command "id"`},
		"an MCP server":               {func(s *Spec) { s.Tools = []string{"mcp:id"} }, `tool "mcp:id"`},
		"other documents":             {func(s *Spec) { s.Tools = []string{"docs:job/notes/../.."} }, `tool "docs:`},
		"a task's own tool":           {func(s *Spec) { s.Task, s.Strategy = "fever", "react" }, `tool "wiki"`},
		"an engine":                   {func(s *Spec) { s.Task = "alfworld" }, `task "alfworld"`},
		"a file to be read as a task": {func(s *Spec) { s.Task = "secret.yaml" }, `task "secret.yaml"`},
	} {
		s := Spec{Dir: dir, Model: "openai:m"}
		tt.change(&s)
		if err := list.Check(s); (err == nil) != (tt.refused == "") || !strings.Contains(fmt.Sprint(err), tt.refused) {
			t.Errorf("%s: got %v, want %q", name, err, tt.refused)
		}
	}
	if _, err := NewAllowList(dir, []string{"tsak.yaml"}); !errors.Is(err, ErrInvalid) {
		t.Errorf("a task file that is missing: %v", err)
	}
}
