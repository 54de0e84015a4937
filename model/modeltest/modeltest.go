// Package modeltest has fake models, for testing strategies without a real one.
package modeltest

import (
	"context"
	"slices"
	"sync"

	"github.com/ramify/ramify"
)

// A Func is a model made of a function.
type Func func(ctx context.Context, req *ramify.Request) (*ramify.Response, error)

// Generate implements [ramify.Model].
func (f Func) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	return f(ctx, req)
}

// A Fake answers at once and remembers what it was asked. It counts a token
// for every four bytes.
type Fake struct {
	// Reply returns one reply. It is called req.N times for a request, with
	// req.Sample counting up, and for one request at a time. It must not call
	// the Fake. Nil gives empty replies.
	Reply func(req ramify.Request) string

	mu       sync.Mutex
	requests []ramify.Request
}

// Script returns a fake that gives these replies to each question in turn,
// and repeats the last when they run out.
func Script(replies ...string) *Fake {
	if len(replies) == 0 {
		return &Fake{}
	}
	return &Fake{Reply: func(req ramify.Request) string { return replies[min(req.Sample, len(replies)-1)] }}
}

// Generate implements [ramify.Model].
func (f *Fake) Generate(_ context.Context, req *ramify.Request) (*ramify.Response, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, *req)
	resp := &ramify.Response{}
	for _, m := range req.Messages {
		resp.InputTokens += len(m.Content) / 4
	}
	for i := range max(req.N, 1) {
		one := *req
		one.Sample += i
		text := ""
		if f.Reply != nil {
			text = f.Reply(one)
		}
		resp.Replies = append(resp.Replies, ramify.Reply{Text: text})
		resp.OutputTokens += len(text) / 4
	}
	return resp, nil
}

// Requests returns the requests so far, in the order of their arrival.
func (f *Fake) Requests() []ramify.Request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}
