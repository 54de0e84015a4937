package sqlite_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/store/sqlite"
)

func TestDeleteFreesWhatNothingUses(t *testing.T) {
	for name, path := range map[string]string{"a new store": newPath(t), "one that began in format 1": fixture(t, 1)} {
		t.Run(name, func(t *testing.T) {
			s, ctx := open(t, path), t.Context()
			for id, own := range map[string]string{"kept": "mine", "gone": strings.Repeat("private ", 1<<20)} {
				check(t, s.Save(ctx, ramify.Run{ID: id, Problem: own[:4]}, []ramify.Node{{ID: "0", Thought: own[:4]}}))
				_, err := s.Put(ctx, id, ramify.Entry{Key: "k", Messages: []ramify.Message{ramify.System("shared"), ramify.User(own)}})
				check(t, err)
			}
			check(t, s.Delete(ctx, "gone"))
			data, err := os.ReadFile(path)
			check(t, err)
			log, err := os.Stat(path + "-wal")
			check(t, err)
			if size := int64(len(data)) + log.Size(); size > 200<<10 || bytes.Contains(data, []byte("priv")) {
				t.Errorf("the files have %d bytes, or hold the deleted text", size)
			}
			entries, err := s.Entries(ctx, "kept")
			check(t, err)
			if m := entries[0].Messages; m[0].Content != "shared" || m[1].Content != "mine" {
				t.Errorf("the other run has %v", m)
			}
			if _, err := s.Load(ctx, "gone"); !errors.Is(err, ramify.ErrNoRun) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestDeleteRemovesAllOrNone(t *testing.T) {
	s := mixed(t)
	for id, want := range map[string]error{"live": sqlite.ErrRunning, "none": ramify.ErrNoRun} {
		if err := s.Delete(t.Context(), "e-1", id); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", id, err, want)
		}
	}
	check(t, s.Delete(t.Context(), "dead", "waits", "dead"))
	if got := listed(t, s, sqlite.Filter{}); got != "live stopped ee-1 e-10 e-1" {
		t.Errorf("left: %s", got)
	}
}

func TestPrune(t *testing.T) {
	for _, tt := range []struct {
		name    string
		pruning sqlite.Pruning
		want    string
	}{
		{"all but the running and the waiting", sqlite.Pruning{}, "e-1 e-10 ee-1 stopped dead"},
		{"older ones", sqlite.Pruning{Before: day(3)}, "e-1 e-10"},
		{"the newest stay however old", sqlite.Pruning{Before: day(9), Keep: 6}, "e-1"},
		{"keeping counts within a status", sqlite.Pruning{Status: ramify.Answered, Keep: 1}, "e-1"},
		{"the dead count as interrupted", sqlite.Pruning{Status: ramify.Interrupted}, "stopped dead"},
		{"never the waiting", sqlite.Pruning{Status: ramify.Waiting}, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := mixed(t)
			for _, tt.pruning.DryRun = range []bool{true, false} {
				ids, err := s.Prune(t.Context(), tt.pruning)
				if got := strings.Join(ids, " "); got != tt.want || err != nil {
					t.Errorf("%+v: got %q, %v; want %q", tt.pruning, got, err, tt.want)
				}
			}
			if left := strings.Fields(listed(t, s, sqlite.Filter{})); len(left)+len(strings.Fields(tt.want)) != 7 {
				t.Errorf("left: %v", left)
			}
		})
	}
}

func TestPruneTakesManyRuns(t *testing.T) {
	s := open(t, newPath(t))
	for i := range 120 {
		check(t, s.Save(t.Context(), ramify.Run{ID: strconv.Itoa(i)}, nil))
	}
	ids, err := s.Prune(t.Context(), sqlite.Pruning{Keep: 2})
	if left := listed(t, s, sqlite.Filter{}); len(ids) != 118 || left != "119 118" {
		t.Errorf("pruned %d (%v), left %s", len(ids), err, left)
	}
}

func TestOnlyOneStoreGoesOnWithARun(t *testing.T) {
	path, ctx := newPath(t), t.Context()
	idle := open(t, path)
	check(t, idle.Save(ctx, ramify.Run{ID: "r", Status: ramify.Waiting}, nil))
	var winner atomic.Pointer[sqlite.Store]
	var wg sync.WaitGroup
	for range 6 {
		s := open(t, path)
		wg.Go(func() {
			err := s.Save(ctx, ramify.Run{ID: "r", Status: ramify.Running}, nil)
			if !errors.Is(err, sqlite.ErrRunning) && (err != nil || winner.Swap(s) != nil) {
				t.Errorf("a second claim: %v", err)
			}
		})
	}
	wg.Wait()
	if _, err := idle.Put(ctx, "r", ramify.Entry{Key: "k"}); !errors.Is(err, sqlite.ErrRunning) {
		t.Fatalf("an entry for another's run: %v", err)
	}
	check(t, winner.Load().Save(ctx, ramify.Run{ID: "r", Status: ramify.Failed}, nil))
	check(t, idle.Save(ctx, ramify.Run{ID: "r", Status: ramify.Running}, nil))
}

// A Store remembers the runs that it has claimed, which must not outlast their rows.
func TestAWriteSeesThatItsRunWasDeleted(t *testing.T) {
	for _, by := range []string{"the same store", "another"} {
		t.Run(by, func(t *testing.T) {
			path, ctx := newPath(t), t.Context()
			s := open(t, path)
			run, e := ramify.Run{ID: "r", Status: ramify.Running}, ramify.Entry{Key: "k", Messages: []ramify.Message{ramify.User("hello")}}
			check(t, s.Save(ctx, run, nil))
			_, err := s.Put(ctx, "r", e)
			check(t, err)
			locks, err := filepath.Glob(path + "-owner-*")
			check(t, err)
			if os.Remove(locks[0]) != nil {
				t.Skip("this system cannot remove a locked file")
			}
			other := s
			if by == "another" {
				other = open(t, path)
			}
			check(t, other.Delete(ctx, "r"))
			check(t, other.Save(ctx, ramify.Run{ID: "next"}, nil))
			if _, err := s.Put(ctx, "r", e); !errors.Is(err, ramify.ErrNoRun) {
				t.Fatalf("got %v", err)
			}
		})
	}
}
