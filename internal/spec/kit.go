package spec

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/shell"
)

// A Kit is what one source, such as a task file, gives a run to work with. Its
// paths and commands start from its own folder.
type Kit struct {
	Dir        string        `json:"dir"`
	Tools      []string      `json:"tools,omitempty"`
	Commands   []CommandTool `json:"commands,omitempty"`
	Env        string        `json:"env,omitempty"`
	Check      string        `json:"check,omitempty"`
	Score      string        `json:"score,omitempty"`
	FinalCheck string        `json:"final_check,omitempty"`
}

func (k Kit) empty() bool {
	return len(k.Tools)+len(k.Commands) == 0 && k.Env+k.Check+k.Score+k.FinalCheck == ""
}

// A CommandTool is a tool that runs a command.
type CommandTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Run         string          `json:"run"`
	Input       string          `json:"input,omitempty"`
	Schema      json.RawMessage `json:"schema,omitempty"`
	ReadOnly    bool            `json:"read_only,omitempty"`
	dir         string
}

// A source is a tool's or an environment's name, with the folder that it starts from.
type source struct{ name, dir string }

func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func (s Spec) ownKit() Kit {
	return Kit{Dir: s.Dir, Tools: s.Tools, Env: s.Env, Check: s.Check, Score: s.Score, FinalCheck: s.FinalCheck}
}

// kits returns the kits of s, those that take precedence first.
func (s Spec) kits() []Kit { return append([]Kit{s.ownKit()}, s.Kits...) }

// first returns the value of a field in the first kit that sets it.
func (s Spec) first(field func(Kit) string) source {
	for _, k := range s.kits() {
		if field(k) != "" {
			return source{field(k), k.Dir}
		}
	}
	return source{dir: s.Dir}
}

func (s Spec) command(field func(Kit) string) shell.Command {
	found := s.first(field)
	return shell.Command{Line: found.name, Dir: found.dir, Timeout: s.CheckTimeout}
}

func (s Spec) check() shell.Command { return s.command(func(k Kit) string { return k.Check }) }
func (s Spec) score() shell.Command { return s.command(func(k Kit) string { return k.Score }) }
func (s Spec) finalCheck() shell.Command {
	return s.command(func(k Kit) string { return k.FinalCheck })
}
func (s Spec) env() source { return s.first(func(k Kit) string { return k.Env }) }

// Played reports whether the problems of s are played in an environment.
func (s Spec) Played() bool { return s.env().name != "" || s.Kind().Open != nil }

// HasTools reports whether s names any tool.
func (s Spec) HasTools() bool { return len(s.tools())+len(s.commandTools()) > 0 }

// tools returns the tools that s names. A task that needs some has its own by default.
func (s Spec) tools() []source {
	var sources []source
	for _, k := range slices.Backward(s.kits()) {
		for _, name := range k.Tools {
			if tool := (source{name, k.Dir}); !slices.Contains(sources, tool) {
				sources = append(sources, tool)
			}
		}
	}
	if t := tasks[s.Task]; sources == nil && t != nil && t.Tool != "" && s.UsesTools() {
		return []source{{name: t.Tool}}
	}
	return sources
}

func (s Spec) commandTools() []CommandTool {
	var tools []CommandTool
	for _, k := range s.Kits {
		for _, c := range k.Commands {
			c.dir = k.Dir
			tools = append(tools, c)
		}
	}
	return tools
}

// job returns the job of a problem, without its ID and spec. An answer has to pass
// the task's own check, if it has one, before a command sees it.
func (s Spec) job(problem string) ramify.Job {
	job := ramify.Job{Task: s.Name(), Problem: problem, Seed: s.seed(), Check: s.Kind().CheckFor(problem)}
	if own := job.Check; s.check().Line != "" {
		command := shell.Check(s.check(), problem)
		job.Check = func(ctx context.Context, answer string) (complaint string, err error) {
			if own != nil {
				complaint, err = own(ctx, answer)
			}
			if complaint != "" || err != nil {
				return complaint, err
			}
			return command(ctx, answer)
		}
	}
	if s.score().Line != "" {
		job.Score = shell.Score(s.score(), problem)
	}
	if s.finalCheck().Line != "" {
		job.FinalCheck = shell.Check(s.finalCheck(), problem)
	}
	return job
}

// Amend returns s with all that flags sets, for a fork. Tools replace those that
// earlier flags named.
func (s Spec) Amend(flags Spec) Spec {
	s.Model, s.JudgeModel = s.absoluteModel(s.Model), s.absoluteModel(s.JudgeModel)
	earlier := s.ownKit()
	s.Kits = slices.Clone(s.Kits)
	if len(flags.Tools) > 0 {
		earlier.Tools = nil
		for i := range len(s.Kits) - min(len(s.File.Path), 1) { // the task file's kit is the last
			s.Kits[i].Tools = nil
		}
	}
	if flags.Task != "" {
		s.Kits = s.Kits[:len(s.Kits)-min(len(s.File.Path), 1)]
		s.Task, s.File = flags.Task, File{}
	}
	if flags.Dir != s.Dir && !earlier.empty() { // its paths keep their own folder
		s.Kits, earlier = slices.Insert(s.Kits, 0, earlier), Kit{}
	}
	s.Dir, s.Tools, s.Env = flags.Dir, slices.Concat(earlier.Tools, flags.Tools), cmp.Or(flags.Env, earlier.Env)
	s.Check, s.Score, s.FinalCheck = cmp.Or(flags.Check, earlier.Check), cmp.Or(flags.Score, earlier.Score), cmp.Or(flags.FinalCheck, earlier.FinalCheck)

	if flags.Model != "" || flags.JudgeModel != "" { // a price belongs to a model
		s.Price = nil
	}
	if flags.JudgeModel != "" || flags.JudgePrice != nil {
		s.JudgePrice = flags.JudgePrice
	}
	s.Model, s.JudgeModel, s.Price = cmp.Or(flags.Model, s.Model), cmp.Or(flags.JudgeModel, s.JudgeModel), cmp.Or(flags.Price, s.Price)
	s.Reasoning, s.Protocol, s.Seed = cmp.Or(flags.Reasoning, s.Reasoning), cmp.Or(flags.Protocol, s.Protocol), cmp.Or(flags.Seed, s.Seed)
	s.CheckTimeout, s.ToolTimeout = cmp.Or(flags.CheckTimeout, s.CheckTimeout), cmp.Or(flags.ToolTimeout, s.ToolTimeout)
	s.Approve, s.Settings = slices.Concat(s.Approve, flags.Approve), flags.Over(s.Settings)
	s.Hedge, s.Cache, s.Rate = cmp.Or(flags.Hedge, s.Hedge), flags.Cache || s.Cache, cmp.Or(flags.Rate, s.Rate)
	s.raise(s.Budget, flags.Budget)
	return s
}
