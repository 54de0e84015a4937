package ramify_test

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ramify/ramify"
)

var errBoom = errors.New("boom")

// bubble runs a promise on a fake clock. It fails if a goroutine is left over.
func bubble(t *testing.T, name string, f func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, f) })
}

type strategy func(ctx context.Context, root *ramify.Node) (*ramify.Node, error)

func (s strategy) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	return s(ctx, root)
}

// A server is a model whose reply depends on the request's seed alone.
type server struct {
	most   int                                 // replies to one request; 0 means all
	delay  func(*ramify.Request) time.Duration // nil means a second
	fail   func(*ramify.Request) error
	deaf   bool // to cancellation
	mu     sync.Mutex
	sent   int
	tokens int
	served []ramify.Request
}

func (s *server) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	s.mu.Lock()
	s.sent++
	s.mu.Unlock()
	delay := time.Second
	if s.delay != nil {
		delay = s.delay(req)
	}
	if s.deaf {
		ctx = context.WithoutCancel(ctx)
	}
	select {
	case <-time.After(delay):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.fail != nil {
		if err := s.fail(req); err != nil {
			return nil, err
		}
	}
	resp := &ramify.Response{InputTokens: 10}
	for i := 0; i < req.N && (s.most == 0 || i < s.most); i++ {
		resp.Replies = append(resp.Replies, ramify.Reply{Text: fmt.Sprint(req.Seed, "-", i)})
		resp.OutputTokens += 1 + int(req.Seed)%req.MaxTokens
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.served = append(s.served, *req)
	s.tokens += resp.InputTokens + resp.OutputTokens
	return resp, nil
}

// jitter gives each request a delay of up to a second, fixed by timing.
func jitter(timing uint64) func(*ramify.Request) time.Duration {
	return func(req *ramify.Request) time.Duration {
		h := fnv.New32a()
		fmt.Fprint(h, req.Seed, " ", timing, " ")
		return time.Duration(1+h.Sum32()%1000) * time.Millisecond
	}
}

func question(text string, n, maxTokens int) ramify.Request {
	req := ramify.Prompt(text)
	req.N, req.MaxTokens, req.State = n, maxTokens, text
	return req
}

// A bush nests Each, with requests of unequal size. Its branches add to a
// shared node, so any change in the order of turns shows in the tree.
type bush struct {
	width, depth, samples int
	stopAfter             int // replies after which each inner Each stops early; 0 means never
}

var errEnough = errors.New("enough")

func (b bush) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	seen := 0
	var grow func(ctx context.Context, depth int) error
	grow = func(ctx context.Context, depth int) error {
		if depth == b.depth {
			return nil
		}
		err := root.Each(ctx, b.width, func(ctx context.Context, i int) error {
			n := root.Add(fmt.Sprint(depth, "/", i))
			resp, err := n.Generate(ctx, "ask", question(n.Thought, b.samples, 20+180*(i%2)))
			for _, r := range resp.Replies {
				n.State += r.Text + " "
			}
			if err != nil {
				return err
			}
			if seen++; b.stopAfter > 0 && seen%b.stopAfter == 0 {
				return errEnough
			}
			return grow(ctx, depth+1)
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		return err
	}
	if err := grow(ctx, 0); err != nil {
		return nil, err
	}
	_, err := root.Submit(ctx, fmt.Sprint(seen))
	return root, err
}

var job = ramify.Job{ID: "r", Task: "task", Problem: "problem"}

func must(t *testing.T, want ramify.Status) func(*ramify.Result, error) *ramify.Result {
	return func(res *ramify.Result, err error) *ramify.Result {
		t.Helper()
		wantErr := want == ramify.Failed || want == ramify.Interrupted
		if res == nil {
			t.Fatalf("the run never began: %v", err)
		}
		if res.Status != want || (err != nil) != wantErr {
			t.Fatalf("run is %s (%s) with error %v, want %s", res.Status, res.Reason, err, want)
		}
		return res
	}
}

// differences compares what two runs decided, leaving out time and spend.
func differences(a, b ramify.Tree) string {
	return cmp.Diff(a, b, cmpopts.IgnoreUnexported(ramify.Node{}),
		cmpopts.IgnoreFields(ramify.Run{}, "Created", "Elapsed", "Usage", "Budget"))
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
