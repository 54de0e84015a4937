package model

import (
	"context"
	"fmt"

	"github.com/ramify/ramify"
)

// A Limit bounds the requests in flight, over all the models that it wraps.
type Limit struct{ slots chan struct{} }

// NewLimit returns a limit of n requests, or of one if n is less.
func NewLimit(n int) *Limit { return &Limit{make(chan struct{}, max(n, 1))} }

// Wrap returns a model whose requests wait for a free place under the limit.
// Wrap a model that retries, so that a pause also lowers the load.
func (l *Limit) Wrap(m ramify.Model) ramify.Model { return limited{m, l} }

type limited struct {
	ramify.Model
	*Limit
}

func (l limited) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	select {
	case l.slots <- struct{}{}:
		defer func() { <-l.slots }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("%w: %w", ramify.ErrNotSent, err)
	}
	return l.Model.Generate(ctx, req)
}
