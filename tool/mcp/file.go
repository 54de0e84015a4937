package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/ramify/ramify/internal/limit"
	"github.com/ramify/ramify/internal/shell"
	"github.com/ramify/ramify/internal/textfile"
)

// An entry is a server in an mcpServers file. Other programs' keys are ignored.
type entry struct {
	Type     string `json:"type"`
	Disabled bool   `json:"disabled"`

	Command string          `json:"command"`
	Args    []word          `json:"args"`
	Env     map[string]word `json:"env"`
	Cwd     string          `json:"cwd"`

	URL     string          `json:"url"`
	Headers map[string]word `json:"headers"`
}

// A word is a string, or a number or boolean as it is written.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	if strings.ContainsAny(string(data[:1]), `"[{n`) {
		return json.Unmarshal(data, (*string)(w))
	}
	*w = word(data)
	return nil
}

const fileForm = `{"mcpServers": {"NAME": {"command": "PROGRAM", "args": []}}}`

// readFile returns the enabled servers of a file, in the order of their names.
func readFile(path string) ([]config, error) {
	data, err := limit.ReadFile(path, limit.MCPFile, "give a file with the servers alone")
	if err != nil {
		return nil, fmt.Errorf("read the list of MCP servers: %w", err)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if strings.TrimSpace(text) == "" {
		text = "{}"
	}
	var file struct {
		Usual  map[string]entry `json:"mcpServers"`
		VSCode map[string]entry `json:"servers"`
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		return nil, placeError(path, text, err)
	}
	entries := file.Usual
	if entries == nil {
		entries = file.VSCode
	}
	var configs []config
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if entries[name].Disabled {
			continue
		}
		c, err := entries[name].config(cmp.Or(name, "mcp"), filepath.Dir(path))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, c.explain(err))
		}
		configs = append(configs, c)
	}
	if len(configs) == 0 {
		return nil, fmt.Errorf("%s lists no server that is enabled; its form is %s", path, fileForm)
	}
	return configs, nil
}

func placeError(path, text string, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:max(syntax.Offset-1, 0)]
		column := 1 + len([]rune(before[strings.LastIndexByte(before, '\n')+1:]))
		return fmt.Errorf("%s:%d:%d: %w; JSON needs double quotes, and allows no comment or last comma", path, 1+strings.Count(before, "\n"), column, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		want := map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "a list"}[wrong.Type.Kind()]
		return fmt.Errorf("%s: found a JSON %s in %s, where %s belongs; the form is %s", path, wrong.Value, cmp.Or(wrong.Field, "the file"), cmp.Or(want, "an object"), fileForm)
	}
	return fmt.Errorf("%s: %w", path, err)
}

var variable = regexp.MustCompile(`\$\{(?:env:)?(\w+)(:-[^}]*)?\}`)

func (e entry) config(name, dir string) (config, error) {
	c := config{name: name, sse: e.Type == "sse", headers: map[string]string{}}
	var unset error
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(use string) string {
			m := variable.FindStringSubmatch(use)
			value, set := os.LookupEnv(m[1])
			switch {
			case value == "" && m[2] != "":
				return m[2][len(":-"):]
			case !set:
				unset = cmp.Or(unset, fmt.Errorf("the variable %s is not set; set it, or write ${%[1]s:-DEFAULT}", m[1]))
			}
			c.hide(value, "${"+m[1]+"}")
			return value
		})
	}
	if (e.Command == "") == (e.URL == "") {
		return c, errors.New(`give it either a "command" or a "url"`)
	}
	if e.URL != "" {
		for _, header := range slices.Sorted(maps.Keys(e.Headers)) {
			value := expand(string(e.Headers[header]))
			c.headers[header] = value
			c.hide(value[strings.LastIndexByte(value, ' ')+1:], "***")
		}
		err := c.setURL(expand(e.URL))
		return c, cmp.Or(unset, err)
	}

	c.command = shell.Command{Args: []string{expand(e.Command)}, Dir: expand(e.Cwd)}
	if !filepath.IsAbs(c.command.Dir) {
		c.command.Dir = filepath.Join(dir, c.command.Dir)
	}
	for _, arg := range e.Args {
		c.command.Args = append(c.command.Args, expand(string(arg)))
	}
	// Errors show the program alone, because an argument may be a key.
	c.command.Line = e.Command
	for _, key := range slices.Sorted(maps.Keys(e.Env)) {
		value := expand(string(e.Env[key]))
		c.command.Env = append(c.command.Env, key+"="+value)
		c.hide(value, "${"+key+"}")
	}
	return c, unset
}
