// Package model holds what every model needs around it: retries, a limit on requests
// in flight, hedges and shared calls. The models themselves are in the packages below it.
package model

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ramify/ramify"
)

const (
	maxTries = 10
	// Ten tries at a server that fails three in ten lose one request in 170,000; these, one in 2.6 billion.
	maxUnluckyTries = 18
	// A request that the server can never take must end too, however well others fare.
	maxCrowdedTries = 30
	maxWait         = 2 * time.Minute
)

// Retry returns a model that sends a request again after a [TransientError], up
// to ten times in all; eighteen once the server has answered any request, and
// thirty while a crowded one answers others. It waits as long as the server
// asked, or else for a growing, jittered time. Any other error, or a demand to
// wait more than two minutes, is returned at once.
func Retry(m ramify.Model) ramify.Model { return &retry{Model: m} }

type retry struct {
	ramify.Model
	answered atomic.Int64
}

func (r *retry) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	pauses := backoff.ExponentialBackOff{InitialInterval: 250 * time.Millisecond, Multiplier: 1.5, RandomizationFactor: 0.5, MaxInterval: 30 * time.Second}
	tries, answered := maxTries, r.answered.Load()
	for try := 1; ; try++ {
		resp, err := r.Model.Generate(ctx, req)
		if err == nil {
			r.answered.Add(1)
		}
		transient, ok := errors.AsType[*TransientError](err)
		if !ok {
			return resp, err
		}
		if now := r.answered.Load(); transient.Crowded && now > answered {
			tries, answered = min(try+maxTries, maxCrowdedTries), now
		}
		if try == tries && try < maxUnluckyTries && r.answered.Load() > 0 {
			tries = maxUnluckyTries
			pauses.Reset() // these tries are against bad luck, which waiting does not mend
		}
		switch {
		case try == tries:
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
