package spec

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tool"
	"github.com/ramify/ramify/tool/docs"
)

func (s Spec) parseTools() (paths []string, calculator bool, err error) {
	for _, name := range s.Tools {
		switch path, isDocs := strings.CutPrefix(name, "docs:"); {
		case isDocs && path != "":
			paths = append(paths, s.path(path))
		case name == "calculator":
			calculator = true
		default:
			return nil, false, Invalid("unknown tool %q: give docs:PATH or calculator", name)
		}
	}
	return paths, calculator, nil
}

// openTools puts all the documents behind one search and one lookup.
func (b *Builder) openTools(ctx context.Context, s Spec) ([]ramify.Tool, error) {
	key := strings.Join(s.Tools, "\n")
	if tools, ok := b.tools[key]; ok {
		return tools, nil
	}
	paths, calculator, err := s.parseTools()
	if err != nil {
		return nil, err
	}
	var tools []ramify.Tool
	if len(paths) > 0 {
		library, err := docs.Open(ctx, paths...)
		switch {
		case ctx.Err() != nil && err != nil:
			return nil, ctx.Err()
		case errors.Is(err, fs.ErrNotExist):
			return nil, Invalid("%w; give docs: the path of a folder or a file", err)
		case err != nil:
			return nil, Invalid("%w", err)
		}
		b.closers = append(b.closers, library)
		for _, skipped := range library.Skipped() {
			b.notify("Left out: " + skipped.Error())
		}
		tools = library.Tools()
	}
	if calculator {
		tools = append(tools, tool.Calculator())
	}
	if b.tools == nil {
		b.tools = map[string][]ramify.Tool{}
	}
	b.tools[key] = tools
	return tools, nil
}

// An absentTool describes a tool to a replay, which never calls it.
type absentTool struct{ spec ramify.ToolSpec }

func (t absentTool) Spec() ramify.ToolSpec { return t.spec }

func (absentTool) Call(context.Context, ramify.ToolCall) (ramify.ToolResult, error) {
	return ramify.ToolResult{}, errors.New("a replay has no tools")
}
