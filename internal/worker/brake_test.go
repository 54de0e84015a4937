package worker

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ramify/ramify"
)

type slow struct{}

func (slow) Generate(ctx context.Context, _ *ramify.Request) (*ramify.Response, error) {
	select {
	case <-time.After(time.Second):
		return &ramify.Response{}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func TestTheBrakeLetsWhatIsInFlightLand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leaving, leave := context.WithCancel(t.Context())
		ctx, stop := context.WithCancel(t.Context())
		m, landed := (&brake{leaving: leaving, stop: stop}).wrap(slow{}), make(chan error)
		go func() {
			_, err := m.Generate(ctx, &ramify.Request{})
			landed <- err
		}()
		synctest.Wait()
		leave()
		if _, err := m.Generate(ctx, &ramify.Request{}); !errors.Is(err, ramify.ErrNotSent) {
			t.Errorf("a new request: %v", err)
		}
		if err := <-landed; err != nil {
			t.Errorf("the request in flight: %v", err)
		}
	})
}
