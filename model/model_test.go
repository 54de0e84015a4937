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

// burst sends n requests at once, and waits for them all to succeed.
func burst(t *testing.T, m ramify.Model, n int) {
	var wg sync.WaitGroup
	for range n {
		wg.Go(func() {
			if _, err := m.Generate(t.Context(), &ramify.Request{}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestLimitLearnsWhatAServerBearsAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		bears, busy, peak, refused := 3, 0, 0, 0
		m := model.Retry(model.NewLimit(16).Wrap(modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) {
			mu.Lock()
			defer mu.Unlock()
			if busy == bears {
				refused++
				return nil, &model.TransientError{Err: errBusy, Crowded: true}
			}
			busy++
			peak = max(peak, busy)
			mu.Unlock()
			time.Sleep(time.Second)
			mu.Lock()
			busy--
			return &ramify.Response{}, nil
		})))
		start := time.Now()
		burst(t, m, 300)
		if took := time.Since(start); refused > 75 || took > 150*time.Second {
			t.Errorf("300 requests met %d refusals, and took %v", refused, took)
		}
		bears = 100
		if burst(t, m, 300); peak != 16 {
			t.Errorf("the limit came back to %d, want 16", peak)
		}
	})
}

func TestRetryWaitsItsTurnWhileOthersAreAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var served atomic.Int64 // the last second in which a request was
		burst(t, model.Retry(modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) {
			if now := time.Now().Unix(); served.Swap(now) == now {
				return nil, &model.TransientError{Err: errBusy, Crowded: true, After: time.Minute}
			}
			return &ramify.Response{}, nil
		})), 16)
	})
}

func TestZeroValuesWork(t *testing.T) {
	resp, err := new(model.Limit).Wrap(modeltest.Script()).Generate(t.Context(), &ramify.Request{})
	if err != nil || len(resp.Replies) != 1 {
		t.Errorf("got %+v, %v", resp, err)
	}
}
