// Package model holds what every model needs around it: retries and a limit on
// requests in flight. The models themselves are in the packages below it.
package model

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ramify/ramify"
)

// A TransientError is a failure that may pass, such as a rate limit.
type TransientError struct {
	Err   error
	After time.Duration // how long the server asked to be left alone; 0 if it did not say
}

func (e *TransientError) Error() string { return e.Err.Error() }
func (e *TransientError) Unwrap() error { return e.Err }

const (
	maxTries = 10
	maxWait  = 2 * time.Minute
)

// Retry returns a model that sends a request again after a [TransientError],
// up to ten times in all. It waits as long as the server asked, or else for a
// growing, jittered time. Any other error, or a demand to wait more than two
// minutes, is returned at once.
func Retry(m ramify.Model) ramify.Model { return retry{m} }

type retry struct{ ramify.Model }

func (r retry) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	pauses := backoff.ExponentialBackOff{InitialInterval: 250 * time.Millisecond, Multiplier: 1.5, RandomizationFactor: 0.5, MaxInterval: 30 * time.Second}
	for try := 1; ; try++ {
		resp, err := r.Model.Generate(ctx, req)
		transient, ok := errors.AsType[*TransientError](err)
		switch {
		case !ok:
			return resp, err
		case try == maxTries:
			return nil, fmt.Errorf("%w (tried %d times)", err, try)
		case transient.After > maxWait:
			return nil, fmt.Errorf("%w (the server asks to wait %v)", err, transient.After)
		}
		select {
		case <-time.After(max(transient.After, pauses.NextBackOff())):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", ramify.ErrNotSent, ctx.Err())
		}
	}
}
