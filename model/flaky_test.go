package model_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
	"github.com/ramify/ramify/model/modeltest"
)

// A moody server answers in about five seconds. It refuses a share of requests
// at random, and any that it has no room for.
type moody struct {
	share float64
	bears int
	quota *rate.Limiter // if set, it stands in for that room

	mu             sync.Mutex
	rng            *rand.Rand
	busy, refusals int
}

func (s *moody) Generate(context.Context, *ramify.Request) (*ramify.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sleep := func(d time.Duration) {
		s.mu.Unlock()
		defer s.mu.Lock()
		time.Sleep(d)
	}
	if s.rng.Float64() < s.share || s.quota == nil && s.busy >= s.bears || s.quota != nil && !s.quota.Allow() {
		s.refusals++
		sleep(50 * time.Millisecond)
		return nil, &model.TransientError{Err: errBusy, Crowded: true}
	}
	s.busy++
	sleep(2500*time.Millisecond + time.Duration(s.rng.Int64N(int64(5*time.Second))))
	s.busy--
	return &ramify.Response{}, nil
}

func TestTheLimitTellsChanceFromCrowding(t *testing.T) {
	const requests, parallel = 4000, 64
	for _, tt := range []struct {
		name          string
		share         float64
		bears         int
		byRate        bool
		pace, refused float64 // the least share of the best pace, and the most refusals for a request
	}{
		{"a few are refused by chance", 0.02, parallel, false, 0.7, 0.03},
		{"one in ten is", 0.1, parallel, false, 0.7, 0.15},
		{"three in ten are", 0.3, parallel, false, 0.7, 0.5},
		{"the server bears few", 0, 4, false, 0.6, 0.2},
		{"it bears two", 0, 2, false, 0.6, 0.35},
		{"it bears one", 0, 1, false, 0.6, 0.5},
		{"it bears many", 0, 40, false, 0.6, 0.1},
		{"it limits the rate", 0, 10, true, 0.6, 0.2},
		{"it bears some, and refuses by chance too", 0.3, 16, false, 0.55, 0.9},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, start := &moody{share: tt.share, bears: tt.bears, rng: rand.New(rand.NewPCG(1, 2))}, time.Now()
				if tt.byRate {
					s.quota = rate.NewLimiter(rate.Limit(tt.bears)/5, tt.bears)
				}
				burst(t, model.NewLimit(parallel).Wrap(model.Retry(model.NewLimit(parallel).Wrap(s))), requests)
				pace, refused := 5*requests/float64(tt.bears)/time.Since(start).Seconds(), float64(s.refusals)/requests
				t.Logf("%.2f of the best pace, with %.2f refusals for a request", pace, refused)
				if pace < tt.pace || refused > tt.refused {
					t.Errorf("want at least %v and at most %v", tt.pace, tt.refused)
				}
			})
		})
	}
}

func TestBadLuckLosesNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failures := 0
		m := model.Retry(modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) {
			if failures--; failures >= 0 {
				return nil, &model.TransientError{Err: errBusy}
			}
			return &ramify.Response{}, nil
		}))
		for _, failures = range []int{0, 17} {
			if _, err := m.Generate(t.Context(), &ramify.Request{}); err != nil {
				t.Error(err)
			}
		}
		failures = 99
		start := time.Now()
		if _, err := m.Generate(t.Context(), &ramify.Request{}); err == nil || !strings.Contains(err.Error(), "18 times") || time.Since(start) > 50*time.Second {
			t.Errorf("a server that stays down gave %v after %v", err, time.Since(start))
		}
	})
}
