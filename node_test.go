package ramify_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/ramify/ramify"
)

func TestSubmit(t *testing.T) {
	submitting := func(answers ...string) strategy {
		return func(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
			for _, a := range answers {
				if _, err := root.Submit(ctx, a); err != nil {
					return nil, err
				}
			}
			return root, nil
		}
	}
	for _, tt := range []struct {
		name     string
		plan     strategy
		status   ramify.Status
		verified bool
		fate     ramify.Fate
		checks   int32 // 0 means that the run has no check
	}{
		{"without a check an answer stands unverified", submitting("wrong"), ramify.Answered, false, "", 0},
		{"an accepted answer is verified", submitting("right"), ramify.Answered, true, "", 1},
		{"a rejected one leaves the run unsolved", submitting("wrong"), ramify.Unsolved, false, ramify.Rejected, 1},
		{"a check that cannot tell fails the run", submitting("odd"), ramify.Failed, false, "", 1},
		{"a second answer sheds the first's rejection", submitting("wrong", "right"), ramify.Answered, true, "", 2},
		{"a second answer sheds the first's acceptance", submitting("wrong", "right", "wrong"), ramify.Unsolved, false, ramify.Rejected, 2},
		{"equal answers in flight are checked once", func(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
			err := root.Each(ctx, 3, func(ctx context.Context, _ int) error {
				_, err := root.Add("").Submit(ctx, "right")
				return err
			})
			return root.Children()[2], err
		}, ramify.Answered, true, "", 1},
		{"an answer changed after its check fails the run", func(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
			n := root.Add("")
			_, err := root.Submit(ctx, "right")
			n.Answer = "other"
			return n, err
		}, ramify.Failed, false, "", 1},
	} {
		bubble(t, tt.name, func(t *testing.T) {
			var checks atomic.Int32
			job := job
			if tt.checks > 0 {
				job.Check = func(_ context.Context, answer string) (string, error) {
					checks.Add(1)
					return map[string]string{"wrong": "no"}[answer], map[string]error{"odd": errBoom}[answer]
				}
			}
			res := must(t, tt.status)((&ramify.Runner{Model: &server{}}).Run(t.Context(), tt.plan, job))
			last := res.Nodes[len(res.Nodes)-1]
			equal(t, "run and node verified", []bool{res.Verified, last.Verified}, []bool{tt.verified, tt.verified})
			equal(t, "fate", last.Fate, tt.fate)
			equal(t, "checks", checks.Load(), tt.checks)
		})
	}
}

func TestPathFollowsWholeIDs(t *testing.T) {
	tree := ramify.Tree{Run: ramify.Run{AnswerNode: "0.10.0"}, Nodes: []ramify.Node{
		{ID: "0"}, {ID: "0.1", Parent: "0"}, {ID: "0.10", Parent: "0"}, {ID: "0.10.0", Parent: "0.10"},
	}}
	var ids []string
	for _, n := range tree.Path() {
		ids = append(ids, n.ID)
	}
	equal(t, "path", ids, []string{"0.10", "0.10.0"})
}

func TestALoadedNodeKnowsItsDepth(t *testing.T) {
	if n := (ramify.Node{ID: "0.12.3"}); n.Depth() != 2 {
		t.Errorf("got %d", n.Depth())
	}
}
