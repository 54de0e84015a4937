package taskfile

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/ramify/ramify/internal/schema"
)

func (r *reader) file(n *yaml.Node, f *File) {
	r.mapping(n, "a task file", r.fileKeys(f), "goal")
}

func (r *reader) fileKeys(f *File) []key {
	return []key{
		{"goal", r.text(&f.Goal)},
		{"step", r.text(&f.Step)},
		{"examples", r.list(func(_ string, n *yaml.Node) { f.Examples = append(f.Examples, r.example(n)) })},
		{"generate", r.choice(&f.Generate, "sample", "propose")},
		{"evaluate", r.choice(&f.Evaluate, "value", "vote")},
		{"strategy", r.choice(&f.Strategy, Strategies...)},
		{"depth", r.count(&f.Depth)},
		{"breadth", r.count(&f.Breadth)},
		{"samples", r.count(&f.Samples)},
		{"max_steps", r.count(&f.MaxSteps)},
		{"check", r.text(&f.Check)},
		{"score", r.text(&f.Score)},
		{"final_check", r.text(&f.FinalCheck)},
		{"check_timeout", r.duration(&f.CheckTimeout)},
		{"tool_timeout", r.duration(&f.ToolTimeout)},
		{"env", func(name string, n *yaml.Node) {
			if n.Kind == yaml.MappingNode {
				r.fail(n, "env is the command or URL of an environment to act in; set a variable before the command that needs it, as in check: NAME=value ./check.sh")
				return
			}
			r.text(&f.Env)(name, n)
		}},
		{"tools", r.list(func(_ string, n *yaml.Node) { f.Tools = append(f.Tools, r.tool(n)) })},
		{"approve", r.texts(&f.Approve)},
	}
}

func (r *reader) example(n *yaml.Node) (e Example) {
	if n.Kind == yaml.MappingNode {
		r.mapping(n, "an example", r.exampleKeys(&e), "input", "answer")
	} else {
		r.text(&e.Text)("an example", n)
	}
	return e
}

func (r *reader) exampleKeys(e *Example) []key {
	return []key{{"input", r.text(&e.Input)}, {"steps", r.texts(&e.Steps)}, {"answer", r.text(&e.Answer)}}
}

var (
	toolSpec = regexp.MustCompile(`^(calculator$|wiki$|(wiki|docs|mcp):\S)`)
	toolName = regexp.MustCompile(`^[\pL\pN_-]+$`)
)

func (r *reader) tool(n *yaml.Node) (t Tool) {
	if n.Kind != yaml.MappingNode {
		if r.text(&t.Spec)("a tool", n); t.Spec != "" && !toolSpec.MatchString(t.Spec) {
			r.fail(n, "there is no tool %s%s; give calculator, wiki, wiki:URL, docs:PATH, mcp:TARGET, or {name: NAME, description: TEXT, run: COMMAND}",
				describe(n), schema.DidYouMean(t.Spec, []string{"calculator", "wiki"}))
		}
		return t
	}
	if len(n.Content) == 2 && toolSpec.MatchString(n.Content[0].Value+":x") {
		r.fail(n, "write %s:%s with no space after the colon", n.Content[0].Value, n.Content[1].Value)
		return t
	}
	given := r.mapping(n, "a tool", r.toolKeys(&t), "name", "run")
	switch name := given["name"]; {
	case t.Name == "":
	case !toolName.MatchString(t.Name) || utf8.RuneCountInString(t.Name) > 64:
		r.fail(name, "a tool's name is up to 64 letters, digits, _ and -, not %s", describe(name))
	case strings.EqualFold(t.Name, "finish"):
		r.fail(name, "finish is how the model gives its answer; choose another name")
	case r.tools[strings.ToLower(strings.ToUpper(t.Name))]:
		r.fail(name, "another tool is called %s; rename one", t.Name)
	}
	r.tools[strings.ToLower(strings.ToUpper(t.Name))] = true
	if given["input"] != nil && given["schema"] != nil {
		r.fail(given["input"], "a tool with a schema takes its arguments' names from there; remove input")
	}
	return t
}

func (r *reader) toolKeys(t *Tool) []key {
	return []key{
		{"name", r.text(&t.Name)},
		{"description", r.text(&t.Description)},
		{"run", r.text(&t.Run)},
		{"read_only", r.flag(&t.ReadOnly)},
		{"approve", r.flag(&t.Approve)},
		{"input", r.text(&t.Input)},
		{"schema", func(_ string, n *yaml.Node) {
			t.Schema = r.appendJSON(nil, n)
			if _, err := schema.Compile(t.Schema); err != nil {
				r.fail(n, "%v", err)
			}
		}},
	}
}
