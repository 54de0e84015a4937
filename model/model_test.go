package model_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
	"github.com/ramify/ramify/model/modeltest"
)

var errBusy = errors.New("busy")

func TestRetry(t *testing.T) {
	after := func(d time.Duration) error { return &model.TransientError{Err: errBusy, After: d} }
	for _, tt := range []struct {
		name            string
		err             error
		failures, tries int
		least, most     time.Duration
		want            error
	}{
		{"success is returned at once", nil, 0, 1, 0, 0, nil},
		{"a lasting error is too", errBusy, 9, 1, 0, 0, errBusy},
		{"pauses grow", after(0), 4, 5, 1015 * time.Millisecond, 3048 * time.Millisecond, nil},
		{"the server's wait is obeyed", after(time.Minute), 1, 2, time.Minute, time.Minute, nil},
		{"a very long wait is not", after(time.Hour), 1, 1, 0, 0, errBusy},
		{"ten tries are the most", after(0), 99, 10, 9 * time.Second, 29 * time.Second, errBusy},
		{"a cancel ends a pause", after(2 * time.Minute), 1, 1, 90 * time.Second, 90 * time.Second, ramify.ErrNotSent},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tries := 0
				m := model.Retry(modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) {
					if tries++; tries <= tt.failures {
						return nil, tt.err
					}
					return &ramify.Response{}, nil
				}))
				ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
				defer cancel()
				start := time.Now()
				_, err := m.Generate(ctx, &ramify.Request{})
				if took := time.Since(start); !errors.Is(err, tt.want) || tries != tt.tries || took < tt.least || took > tt.most {
					t.Errorf("got %v after %d tries and %v", err, tries, took)
				}
			})
		})
	}
}

func TestLimit(t *testing.T) {
	for _, tt := range []struct {
		name          string
		limit         int
		timeout, took time.Duration
		unsent        int32
	}{
		{"the limit covers all its models", 2, time.Hour, 3 * time.Second, 0},
		{"a limit below one is one", 0, time.Hour, 6 * time.Second, 0},
		{"a wide limit holds nothing back", 6, time.Hour, time.Second, 0},
		{"a request canceled while it waits is not sent", 2, time.Second / 2, time.Second, 4},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				slow := modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) {
					time.Sleep(time.Second)
					return nil, errBusy
				})
				ctx, cancel := context.WithTimeout(t.Context(), tt.timeout)
				defer cancel()
				limit, start := model.NewLimit(tt.limit), time.Now()
				var unsent atomic.Int32
				var wg sync.WaitGroup
				for range 6 {
					wg.Go(func() {
						if _, err := limit.Wrap(slow).Generate(ctx, &ramify.Request{}); errors.Is(err, ramify.ErrNotSent) {
							unsent.Add(1)
						}
					})
				}
				wg.Wait()
				if took := time.Since(start); took != tt.took || unsent.Load() != tt.unsent {
					t.Errorf("took %v with %d unsent, want %v with %d", took, unsent.Load(), tt.took, tt.unsent)
				}
			})
		})
	}
}
