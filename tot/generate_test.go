package tot_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/tot"
)

// oneLevel expands the root and judges nothing.
func oneLevel(g tot.Generator[string]) tree {
	unjudged := value{Ask: func(position) []ramify.Request { return nil }}
	return tree{Generator: g, Evaluator: unjudged, Search: tot.BFS{Depth: 1}}
}

func TestGenerators(t *testing.T) {
	reversed := func(_ string, thoughts []string) []string { slices.Reverse(thoughts); return thoughts }
	for _, tt := range []struct {
		name      string
		generator tot.Generator[string]
		replies   []string // those that end in "…" are cut
		nodes     string
		requests  int
	}{
		{"Propose drops filler", propose{}, []string{"Here are some next steps:\n1. a\n- **b**\n\nLet me know if you need more!"}, "a b", 1},
		{"Propose ignores reasoning", propose{}, []string{"<think>\nx\n</think>\na"}, "a", 1},
		{"Propose drops a cut line", propose{}, []string{"a\nb\nc…"}, "a b", 1},
		{"Propose joins its samples", propose{Samples: 2}, []string{"a\nb", "b\nc"}, "a b b:merged c", 1},
		{"Propose uses Read", propose{Read: func(_, text string) []string { return strings.Split(text, ",") }}, []string{"a,b"}, "a b", 1},
		{"Propose uses Rank", propose{Rank: reversed}, []string{"a\nb"}, "b a", 1},
		{"Propose asks again if no step is good", propose{}, []string{"bad1", "a"}, "bad1:rejected a", 2},
		{"Propose asks again twice at most", propose{}, []string{"bad"}, "bad:rejected bad:rejected bad:rejected", 3},
		{"Sample takes five replies whole", sample{}, []string{"a\nb", "c", "d", "e", "f", "g"}, "a\nb c d e f", 1},
		{"Sample leaves out cut and empty replies", sample{Samples: 3}, []string{"a…", " ", "b"}, "b", 1},
		{"Sample asks again if none is left", sample{Samples: 1}, []string{"a…", "b"}, "b", 2},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := solve(t, cutting(modeltest.Script(tt.replies...)), oneLevel(tt.generator), nil)
			equal(t, "nodes", outline(r), tt.nodes)
			equal(t, "requests", r.Usage.Requests, tt.requests)
		})
	}
}

// cutting marks the replies that end in "…" as cut.
func cutting(m ramify.Model) modeltest.Func {
	return func(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
		resp, err := m.Generate(ctx, req)
		for i, r := range resp.Replies {
			resp.Replies[i].Text, resp.Replies[i].Cut = strings.CutSuffix(r.Text, "…")
		}
		return resp, err
	}
}

func TestTheModelHearsWhyAStepIsBad(t *testing.T) {
	m := modeltest.Script("bad1", "a")
	r := solve(t, m, oneLevel(propose{}), nil)
	contains(t, "repair", lastMessage(m.Requests()[1]), `"bad1" is not allowed: against the rules`)
	equal(t, "note", node(t, r, "bad1").Note, "against the rules")
}

func TestNoReadableStep(t *testing.T) {
	tr := oneLevel(propose{})
	tr.NoRepair = true
	r := solve(t, modeltest.Script("Here are some next steps:"), tr, nil)
	equal(t, "requests", r.Usage.Requests, 1)
	contains(t, "reason", r.Reason, "no first step")
	contains(t, "warnings", strings.Join(r.Warnings, "\n"), "no readable step")
}

func TestBuiltInPromptsShowThePosition(t *testing.T) {
	m := world{next: table{"start": "north | south", "south": "east", "east": "win"}}.model()
	thoughts := named
	thoughts.Step = "a direction"
	solve(t, m, tree{Thoughts: thoughts, NoRepair: true}, onlyWins)
	proposals := requests(m, "propose") // start, north, start, south, east
	contains(t, "instruction", proposals[0].Messages[0].Content, "a direction")
	contains(t, "first prompt", lastMessage(proposals[0]), "Find the way.")
	contains(t, "second round", lastMessage(proposals[2]), "north")
	contains(t, "last prompt", lastMessage(proposals[4]), "south\neast")
}

func TestReuse(t *testing.T) {
	w := world{next: table{"start": "a b", "a": "c", "b": "c", "c": "lose"}}
	for _, search := range []tot.Search{tot.DFS{}, tot.BestFirst{Breadth: 1}} {
		m := w.model()
		r := solve(t, m, tree{Generator: propose{Reuse: true}, Search: search, KeepDuplicates: true}, onlyWins)
		equal(t, "proposals", asked(m, "propose"), "a*1 b*1 c*1 start*1")
		equal(t, "nodes", outline(r), "a=0.5 b=0.5 c=0.5 lose:rejected c=0.5 lose:rejected")
	}
}

func TestAFinalResponseIsNotAskedForAgain(t *testing.T) {
	missing := modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) {
		return &ramify.Response{Final: true}, nil
	})
	r := solve(t, missing, tree{}, nil)
	equal(t, "requests", r.Usage.Requests, 1)
	equal(t, "status", r.Status, ramify.Unsolved)
}
