package storetest

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
)

func (n Places) deleteRemovesAllOrNone(t *testing.T) {
	s := n.mixed(t)
	for id, want := range map[string]error{"live": ramify.ErrRunning, "none": ramify.ErrNoRun} {
		if err := s.Delete(t.Context(), "e-1", id); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", id, err, want)
		}
	}
	check(t, s.Delete(t.Context(), "dead", "waits", "dead"))
	if got := listed(t, s, store.Filter{}); got != "live stopped ee-1 e-10 e-1" {
		t.Errorf("left: %s", got)
	}
}

func (n Places) prune(t *testing.T) {
	for _, tt := range []struct {
		name    string
		pruning store.Pruning
		want    string
	}{
		{"all but the running and the waiting", store.Pruning{}, "e-1 e-10 ee-1 stopped dead"},
		{"older ones", store.Pruning{Before: day(3)}, "e-1 e-10"},
		{"the newest stay however old", store.Pruning{Before: day(9), Keep: 6}, "e-1"},
		{"keeping counts within a status", store.Pruning{Status: ramify.Answered, Keep: 1}, "e-1"},
		{"the dead count as interrupted", store.Pruning{Status: ramify.Interrupted}, "stopped dead"},
		{"never the waiting", store.Pruning{Status: ramify.Waiting}, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := n.mixed(t)
			for _, tt.pruning.DryRun = range []bool{true, false} {
				ids, err := s.Prune(t.Context(), tt.pruning)
				if got := strings.Join(ids, " "); got != tt.want || err != nil {
					t.Errorf("%+v: got %q, %v; want %q", tt.pruning, got, err, tt.want)
				}
			}
			if left := strings.Fields(listed(t, s, store.Filter{})); len(left)+len(strings.Fields(tt.want)) != 7 {
				t.Errorf("left: %v", left)
			}
		})
	}
}

func (n Places) pruneTakesManyRuns(t *testing.T) {
	s := n(t)()
	for i := range 120 {
		check(t, s.Save(t.Context(), ramify.Run{ID: strconv.Itoa(i)}, nil))
	}
	ids, err := s.Prune(t.Context(), store.Pruning{Keep: 2})
	if left := listed(t, s, store.Filter{}); len(ids) != 118 || left != "119 118" {
		t.Errorf("pruned %d (%v), left %s", len(ids), err, left)
	}
}
