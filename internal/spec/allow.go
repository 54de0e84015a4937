package spec

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ramify/ramify/internal/shell"
)

// A need is something that a run starts, reads or calls, beside its store.
type need struct {
	kind string // model, task, tool, environment or command
	name string
	dir  string // that a command or a path in it starts from
}

// remote matches a tool or an environment that no folder bears on.
var remote = regexp.MustCompile(`^(mcp:https?|https?|wss?)://\S*$`)

func (s Spec) needs() []need {
	var needs []need
	add := func(kind, name, dir string) {
		if kind != "command" && remote.MatchString(name) {
			dir = ""
		}
		if name != "" {
			needs = append(needs, need{kind, name, dir})
		}
	}
	if t := tasks[s.Task]; t == nil && s.File.Path == "" || t != nil && t.Open != nil { // a file to read, or an engine to start
		add("task", s.Task, "")
	}
	for _, name := range s.models() {
		if name != "random" {
			add("model", s.absoluteModel(name), "")
		}
	}
	for _, t := range s.tools() {
		switch kind, arg, _ := strings.Cut(t.name, ":"); kind {
		case "calculator":
		case "wiki":
			add("tool", t.name, "")
		case "docs":
			add("tool", "docs:"+within(t.dir, arg), "")
		default:
			add("tool", t.name, t.dir)
		}
	}
	for _, c := range s.commandTools() {
		add("command", c.Run, c.dir)
	}
	add("environment", s.env().name, s.env().dir)
	for _, c := range []shell.Command{s.check(), s.score(), s.finalCheck()} {
		add("command", c.Line, c.Dir)
	}
	return needs
}

// An AllowList holds all that runs may start, read or call.
type AllowList struct{ needs []need }

// NewAllowList allows models, tools, environments and commands, each written as
// its flag takes it and starting from dir, and tasks. A task file brings all that it names.
func NewAllowList(dir string, items []string) (*AllowList, error) {
	l := &AllowList{}
	for _, item := range items {
		s := Spec{Dir: dir, Model: "random"}
		prefix, _, _ := strings.Cut(item, ":")
		_, _, noModel := s.parseModel(item)
		switch ext := strings.ToLower(filepath.Ext(item)); {
		case tasks[item] != nil:
			s.Task, s.Tools = item, []string{tasks[item].Tool}
		case noModel == nil:
			s.Model = item
		case slices.Contains([]string{"calculator", "docs", "mcp", "wiki"}, prefix):
			s.Tools = []string{item}
		case (ext == ".yaml" || ext == ".yml") && (exists(s.path(item)) || !strings.Contains(item, " ")):
			s.Task = item
			if err := s.readFile(); err != nil {
				return nil, err
			}
		default:
			s.Check, s.Env = item, item
		}
		l.needs = append(l.needs, s.needs()...)
	}
	return l, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Check says what s needs that is not on the list. It opens nothing.
func (l *AllowList) Check(s Spec) error {
	s.Model = cmp.Or(s.Model, "local")
	for _, n := range s.needs() {
		if slices.Contains(l.needs, n) {
			continue
		}
		if n.dir != "" {
			return Invalid("it does not allow the %s %.200q in the folder %.200q: start it there with --allow for that, or for its task file", n.kind, n.name, n.dir)
		}
		return Invalid("it does not allow the %s %.200q: start it with --allow for that", n.kind, n.name)
	}
	return nil
}
