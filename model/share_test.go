package model_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
)

func TestShare(t *testing.T) {
	const long = time.Hour
	for _, tt := range []struct {
		name     string
		second   ramify.Request
		seconds  []int
		patience [2]time.Duration
		want     string
	}{
		{"identical requests make one call", ramify.Request{}, []int{9}, [2]time.Duration{long, long}, "[sent reused]"},
		{"another sample makes its own", ramify.Request{Sample: 1}, []int{9, 9}, [2]time.Duration{long, long}, "[sent sent]"},
		{"so does another seed", ramify.Request{Seed: 1}, []int{9, 9}, [2]time.Duration{long, long}, "[sent sent]"},
		{"a failure is not shared", ramify.Request{}, []int{-9, 9}, [2]time.Duration{long, long}, "[busy sent]"},
		{"nor is a cancel", ramify.Request{}, []int{9, 9}, [2]time.Duration{time.Second, long}, "[context deadline exceeded sent]"},
		{"one that gives up has sent nothing", ramify.Request{}, []int{9}, [2]time.Duration{long, time.Second}, "[sent the request was not sent: context deadline exceeded]"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := model.Share(&timetable{seconds: tt.seconds})
				var got [2]any
				var requests sync.WaitGroup
				for i, req := range []ramify.Request{{}, tt.second} {
					requests.Go(func() {
						ctx, cancel := context.WithTimeout(t.Context(), tt.patience[i])
						defer cancel()
						resp, err := m.Generate(ctx, &req)
						if got[i] = err; err == nil && resp.Replies[0].Text == "reply" {
							got[i] = map[bool]string{false: "sent", true: "reused"}[resp.Reused]
						}
					})
					synctest.Wait()
				}
				if requests.Wait(); fmt.Sprint(got) != tt.want {
					t.Errorf("got %v, want %s", got, tt.want)
				}
			})
		})
	}
}
