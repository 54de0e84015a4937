package spec

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/ramify/ramify/internal/task"
	"github.com/ramify/ramify/internal/task/plain"
	"github.com/ramify/ramify/internal/taskfile"
)

// A File is what a spec keeps of a task file beside its kit, so that a run can go
// on after the file has changed.
type File struct {
	Path string `json:"path"`
	plain.Description
}

// readFile reads the task file that s names. Flags take precedence over it.
func (s *Spec) readFile() error {
	path := s.path(s.Task)
	if _, err := os.Stat(path); err != nil && !strings.ContainsAny(s.Task, `./\`) {
		return Invalid("unknown task %q: choose one of %s, name a task file, or leave out --task", s.Task, strings.Join(TaskNames(), ", "))
	}
	f, err := taskfile.Load(path)
	if err != nil {
		return Invalid("%w", err)
	}
	s.File = File{path, plain.Description{Goal: f.Goal, Step: f.Step, Generate: f.Generate, Evaluate: f.Evaluate}}
	for _, e := range f.Examples {
		s.File.Examples = append(s.File.Examples, plain.Example(e))
	}
	s.Settings = s.Over(task.Settings{Strategy: f.Strategy, Depth: f.Depth, Breadth: f.Breadth, Samples: f.Samples, MaxSteps: f.MaxSteps})
	s.CheckTimeout, s.ToolTimeout = cmp.Or(s.CheckTimeout, f.CheckTimeout), cmp.Or(s.ToolTimeout, f.ToolTimeout)
	s.Approve = slices.Concat(s.Approve, f.Approve)

	kit := Kit{Dir: f.Dir, Env: f.Env, Check: f.Check, Score: f.Score, FinalCheck: f.FinalCheck}
	for _, t := range f.Tools {
		if t.Spec != "" {
			kit.Tools = append(kit.Tools, t.Spec)
			continue
		}
		kit.Commands = append(kit.Commands, CommandTool{Name: t.Name, Description: t.Description, Run: t.Run, Input: t.Input, Schema: t.Schema, ReadOnly: t.ReadOnly})
		if t.Approve {
			s.Approve = append(s.Approve, t.Name)
		}
	}
	s.Kits = append(slices.Clip(s.Kits), kit)
	return nil
}
