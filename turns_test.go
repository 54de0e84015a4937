package ramify_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ramify/ramify"
)

// race asks four questions at once, and notes the order of their results.
func race(order *[]int, stopAt int) strategy {
	return func(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
		err := root.Each(ctx, 4, func(ctx context.Context, i int) error {
			if _, err := root.Add("").Generate(ctx, "ask", question(strconv.Itoa(i), 1, 10)); err != nil {
				return err
			}
			if *order = append(*order, i); i == stopAt {
				return errEnough
			}
			return nil
		})
		if errors.Is(err, errEnough) {
			err = nil
		}
		return root, err
	}
}

func TestEach(t *testing.T) {
	for _, tt := range []struct {
		name    string
		seconds [4]time.Duration
		stopAt  int
		deaf    bool
		order   []int
		took    time.Duration
		samples int
	}{
		{"calls overlap", [4]time.Duration{1, 1, 1, 1}, -1, false, []int{0, 1, 2, 3}, 1, 4},
		{"results come in launch order", [4]time.Duration{4, 3, 2, 1}, -1, false, []int{0, 1, 2, 3}, 4, 4},
		{"an early stop cancels the rest", [4]time.Duration{1, 2, 9, 9}, 1, false, []int{0, 1}, 2, 2},
		{"a result behind the stop is spent and stays out", [4]time.Duration{5, 1, 1, 1}, 0, false, []int{0}, 5, 4},
		{"a late result is awaited, spent and stays out", [4]time.Duration{1, 9, 9, 9}, 0, true, []int{0}, 9, 4},
	} {
		bubble(t, tt.name, func(t *testing.T) {
			rn := ramify.Runner{Model: &server{deaf: tt.deaf, delay: func(req *ramify.Request) time.Duration {
				return tt.seconds[req.State[0]-'0'] * time.Second
			}}}
			var order []int
			res := must(t, ramify.Answered)(rn.Run(t.Context(), race(&order, tt.stopAt), job))
			equal(t, "order", order, tt.order)
			equal(t, "time", res.Elapsed, tt.took*time.Second)
			equal(t, "requests and samples", []int{res.Spent.Requests, res.Spent.Samples}, []int{4, tt.samples})
		})
	}
	bubble(t, "a count below one does nothing", func(t *testing.T) {
		rn := ramify.Runner{Model: &server{}}
		must(t, ramify.Answered)(rn.Run(t.Context(), strategy(func(ctx context.Context, n *ramify.Node) (*ramify.Node, error) {
			return n, n.Each(ctx, -1, func(context.Context, int) error { return errBoom })
		}), job))
	})
}

func TestUseOutOfTurnIsAnError(t *testing.T) {
	for name, misuse := range map[string]func(context.Context, *ramify.Node) error{
		"Generate": func(ctx context.Context, n *ramify.Node) error {
			_, err := n.Generate(ctx, "ask", ramify.Prompt("q"))
			return err
		},
		"Step": func(ctx context.Context, n *ramify.Node) error {
			_, err := ramify.Step(ctx, n, "inner", 0, func(context.Context) (int, error) { return 0, nil })
			return err
		},
		"Submit": func(ctx context.Context, n *ramify.Node) error {
			_, err := n.Submit(ctx, "a")
			return err
		},
		"Use": func(ctx context.Context, n *ramify.Node) error {
			_, err := n.Use(ctx, tool{}, ramify.ToolCall{})
			return err
		},
		"Each": func(ctx context.Context, n *ramify.Node) error {
			return n.Each(ctx, 2, func(context.Context, int) error { return nil })
		},
	} {
		bubble(t, name, func(t *testing.T) {
			rn := ramify.Runner{Model: &server{}}
			res := must(t, ramify.Failed)(rn.Run(t.Context(), strategy(func(ctx context.Context, n *ramify.Node) (*ramify.Node, error) {
				_, err := ramify.Step(ctx, n, "outer", 0, func(ctx context.Context) (int, error) {
					done := make(chan error)
					go func() { done <- misuse(ctx, n) }()
					return 0, <-done
				})
				return n, err
			}), job))
			if root := res.Nodes[0]; !strings.Contains(res.Reason, "Node.Each") || root.Answer != "" || root.Action != nil {
				t.Errorf("reason %q and root %+v, want a pointer to Each and no change", res.Reason, root)
			}
		})
	}
}
