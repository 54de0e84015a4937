package ramify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"strconv"
)

// Generate asks the run's model for req.N replies, as a [Step] called name.
// Where the model gives fewer, it sends further requests for the rest, so it
// returns fewer only with an error or a Final response. Every request is held
// to the budget. The response is never nil: after an error it holds the
// replies that did arrive.
func (n *Node) Generate(ctx context.Context, name string, req Request) (*Response, error) {
	r := n.run
	if r.turns.away.Load() {
		return &Response{}, errOutOfTurn
	}
	req.N = max(req.N, 1)
	req.MaxTokens = cmp.Or(max(req.MaxTokens, 0), 1024)
	req.Task, req.Problem = r.Task, r.Problem
	q := question{req.Role, req.State}
	req.Sample = r.asked[q]
	r.asked[q] += req.N

	all := &Response{}
	err := n.collect(ctx, n.ID+"/"+name, req, 0, all)
	if !req.judges() {
		n.asked = n.ID + "/" + name
	}
	return all, err
}

// A question is what a request asks, whatever its wording.
type question struct{ role, state string }

// collect adds req.N replies to all. They are the replies from index first on.
func (n *Node) collect(ctx context.Context, key string, req Request, first int, all *Response) error {
	got, err := n.run.request(ctx, key, req, first)
	if err != nil {
		return err
	}
	for _, warning := range got.Warnings {
		n.Warn(warning)
	}
	all.add(got)
	size := len(got.Replies)
	if got.Final || size >= req.N {
		return nil
	}

	// Ask for the rest at once, in requests of the size that was served.
	rest := make([]Response, (req.N-1)/size)
	err = n.Each(ctx, len(rest), func(ctx context.Context, i int) error {
		offset := (i + 1) * size
		part := req
		part.N = min(size, req.N-offset)
		return n.collect(ctx, key, part, first+offset, &rest[i])
	})
	for i := range rest {
		all.add(&rest[i])
	}
	return err
}

func (r *Response) add(more *Response) {
	r.Replies = append(r.Replies, more.Replies...)
	r.InputTokens += more.InputTokens
	r.OutputTokens += more.OutputTokens
	r.CachedTokens += more.CachedTokens
	r.Final = r.Final || more.Final
}

// An outcome is what the journal keeps of a request. Two refusals are
// kept too, since the strategy may go on with another request.
type outcome struct {
	CacheKey string `json:"cache_key,omitempty"` // first, where a Cache looks for it
	Response
	ContextFull string `json:"context_full,omitempty"`
	NoTools     string `json:"no_tools,omitempty"`
}

// request sends one request, within the budget.
func (r *run) request(ctx context.Context, key string, req Request, first int) (*Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if first > 0 {
		key += "+" + strconv.Itoa(first)
	}
	req.Sample += first
	req.Seed = r.seedFor(key)
	model, price := r.model, r.Price
	if req.judges() {
		model, price = r.judge, r.JudgePrice
	}

	// The input holds the replies wanted; how many fit depends on the budget.
	in := req
	in.Messages = nil
	f, err := r.ledger.reserve(ctx, &req, price)
	if err != nil {
		return nil, r.drain(ctx, err)
	}
	cacheKey := r.cacheKey(&req)
	if err := r.reuse(ctx, key, cacheKey, req.Messages, &in); err != nil {
		r.ledger.release(f)
		return nil, err
	}
	if _, recorded := r.recorded[key]; !recorded {
		f.hurry = r.gate.open
	}
	launched := false
	var out outcome
	output, asMade, err := r.step(ctx, key, req.Messages, &in, func(ctx context.Context) (_ any, used Usage, err error) {
		out, used, err = r.spare.send(ctx, model, &req, price)
		if len(out.Replies) > 0 || out.Final {
			out.CacheKey = cacheKey
		}
		return &out, used, err
	}, func(kept Entry, err error) {
		launched = true
		if err != nil {
			f.landed <- f.reserved // what a failed request cost is unknown
			return
		}
		f.landed <- charge(kept, price)
	})
	if launched {
		r.ledger.settle(f)
	} else {
		r.ledger.release(f)
	}
	if err != nil {
		return nil, err
	}

	if !asMade {
		out = outcome{}
		if err := json.Unmarshal(output, &out); err != nil {
			return nil, fmt.Errorf("step %s: %w", key, err)
		}
	}
	switch {
	case out.ContextFull != "":
		return nil, refusal{out.ContextFull, ErrContextFull}
	case out.NoTools != "":
		return nil, refusal{out.NoTools, ErrNoTools}
	}
	return &out.Response, nil
}

// drain returns the budget's refusal once the calls in flight, which may bring
// the answer, are handed over. No request overtakes the refused one meanwhile.
func (r *run) drain(ctx context.Context, spent error) error {
	first := r.ledger.closing == nil
	r.ledger.closing = spent
	for ctx.Err() == nil && r.turns.calls > 0 {
		r.turns.yield()
	}
	if first {
		r.ledger.closing = nil
	}
	return cmp.Or(ctx.Err(), spent)
}

func send(ctx context.Context, model Model, req *Request, price *Price) (outcome, Usage, error) {
	sent := Usage{Requests: 1, Cost: price.of(&Response{})}
	resp, err := model.Generate(ctx, req)
	switch {
	case errors.Is(err, ErrContextFull):
		return outcome{ContextFull: err.Error()}, sent, nil
	case errors.Is(err, ErrNoTools):
		return outcome{NoTools: err.Error()}, sent, nil
	case err != nil && ctx.Err() != nil && !errors.Is(err, ErrNotSent):
		return outcome{}, sent, err
	case err != nil:
		return outcome{}, Usage{}, err
	case resp == nil || len(resp.Replies) == 0 && !resp.Final:
		return outcome{}, sent, errors.New("the model returned no reply")
	}
	out := outcome{Response: *resp}
	out.Replies = out.Replies[:min(len(out.Replies), req.N)]
	if resp.Reused {
		return out, Usage{Reused: 1}, nil
	}
	sent.Samples = len(out.Replies)
	if sent.Samples == 0 {
		sent.Samples, sent.Missed = 1, 1
	}
	sent.InputTokens, sent.OutputTokens, sent.CachedTokens = out.InputTokens, out.OutputTokens, out.CachedTokens
	sent.Cost = price.of(resp)
	return out, sent, nil
}

// seedFor returns a seed that fits the 31 bits which every server takes.
func (r *run) seedFor(key string) int64 {
	h := fnv.New64a()
	fmt.Fprintf(h, "%d\n%s\n%s", r.Seed, key, r.Problem)
	sum := h.Sum64()
	return int64((sum ^ sum>>32) & (1<<31 - 1))
}

// A refusal is a sentinel in the model's own words.
type refusal struct {
	text string
	kind error
}

func (e refusal) Error() string { return e.text }
func (e refusal) Unwrap() error { return e.kind }
