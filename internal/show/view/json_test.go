package view_test

import (
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/show/view"
)

func TestASummarySaysWhenOnlyASchemaChecks(t *testing.T) {
	for settings, want := range map[string]bool{
		`{"schema": "{}"}`:                          true,
		`{"schema": "{}", "check": ["true"]}`:       false,
		`{"schema": "{}", "final_check": ["true"]}`: false,
		`{}`: false,
	} {
		run := ramify.Run{Spec: []byte(settings), Status: ramify.Answered, Verified: true}
		if got := view.Summary(run).SchemaOnly; got != want {
			t.Errorf("with %s, SchemaOnly is %v", settings, got)
		}
		tree := &ramify.Tree{Run: run, Nodes: []ramify.Node{{ID: "0"}, {ID: "0.0", Parent: "0", Answer: "{}", Verified: true}}}
		for _, text := range []string{
			view.Standing(run), view.List([]ramify.Run{run}), view.Tree(tree, view.TreeOptions{}), view.DOT(tree, view.TreeOptions{}),
			view.Diff(tree, &ramify.Tree{Nodes: tree.Nodes[:1]}).String(),
		} {
			if strings.Contains(text, "verified") == want {
				t.Errorf("with %s, the run reads %q", settings, text)
			}
		}
	}
}
