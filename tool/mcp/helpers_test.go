package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tool/mcp"
)

// TestMain lets the test binary stand in for a server on standard input and output.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		fmt.Println("A banner\n{\"level\": \"info\"}")
		_ = newServer().Run(context.Background(), &sdk.StdioTransport{})
		return
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func say(v any) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprint(v)}}}
}

// newServer returns a server whose tools take several pages to list.
func newServer() *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "test kit"}, &sdk.ServerOptions{PageSize: 2})
	sdk.AddTool(s, &sdk.Tool{Name: "add", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
		func(_ context.Context, _ *sdk.CallToolRequest, in struct{ A, B int }) (*sdk.CallToolResult, any, error) {
			return say(in.A + in.B), nil, nil
		})
	sdk.AddTool(s, &sdk.Tool{Name: "env.get"}, func(_ context.Context, _ *sdk.CallToolRequest, in struct{ Name string }) (*sdk.CallToolResult, any, error) {
		return say("=" + os.Getenv(in.Name)), nil, nil
	})
	for name, f := range map[string]func(context.Context) *sdk.CallToolResult{
		"pid":    func(context.Context) *sdk.CallToolResult { return say(os.Getpid()) },
		"finish": func(context.Context) *sdk.CallToolResult { return &sdk.CallToolResult{} },
		"wait":   func(ctx context.Context) *sdk.CallToolResult { <-ctx.Done(); return say("") },
		"data": func(context.Context) *sdk.CallToolResult {
			return &sdk.CallToolResult{StructuredContent: []string{"a<b"}}
		},
		"fail": func(context.Context) *sdk.CallToolResult {
			return &sdk.CallToolResult{IsError: true, Content: say("no such row").Content}
		},
		"die": func(context.Context) *sdk.CallToolResult {
			fmt.Fprintln(os.Stderr, "out of memory")
			os.Exit(7)
			return nil
		},
		"media": func(context.Context) *sdk.CallToolResult {
			return &sdk.CallToolResult{Content: []sdk.Content{
				&sdk.ImageContent{MIMEType: "image/png", Data: []byte("123")},
				&sdk.ResourceLink{Name: "a", URI: "file:///a"},
				&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///b", Text: "words"}},
			}}
		},
	} {
		s.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(`{"type": "object"}`)},
			func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) { return f(ctx), nil })
	}
	return s
}

type kit map[string]ramify.Tool

func open(t *testing.T, target string, opts mcp.Options) (*mcp.Client, kit) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // the client outlives it
	client, err := mcp.Open(ctx, target, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	tools := kit{}
	for _, tool := range client.Tools() {
		tools[tool.Spec().Name] = tool
	}
	return client, tools
}

// call returns what a model would read.
func (k kit) call(ctx context.Context, name, input string) string {
	if k[name] == nil {
		return "no tool " + name
	}
	result, err := k[name].Call(ctx, ramify.ToolCall{Input: input})
	if err != nil {
		return "Error: " + err.Error()
	}
	return result.Text
}

func (k kit) want(t *testing.T, name, input, want string) {
	t.Helper()
	if got := k.call(t.Context(), name, input); !strings.Contains(got, want) || strings.HasPrefix(got, "Error") != strings.HasPrefix(want, "Error") {
		t.Errorf("%s[%s] = %q, want %q", name, input, got, want)
	}
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
