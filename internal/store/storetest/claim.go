package storetest

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
)

func (n Places) onlyOneStoreGoesOnWithARun(t *testing.T) {
	open, ctx := n(t), t.Context()
	idle := open()
	check(t, idle.Save(ctx, ramify.Run{ID: "r", Status: ramify.Waiting}, nil))
	var winner atomic.Pointer[store.Store]
	var wg sync.WaitGroup
	for range 6 {
		s := open()
		wg.Go(func() {
			err := s.Save(ctx, ramify.Run{ID: "r", Status: ramify.Running}, nil)
			if !errors.Is(err, ramify.ErrRunning) && (err != nil || winner.Swap(&s) != nil) {
				t.Errorf("a second claim: %v", err)
			}
		})
	}
	wg.Wait()
	if _, err := idle.Put(ctx, "r", ramify.Entry{Key: "k"}); !errors.Is(err, ramify.ErrRunning) {
		t.Fatalf("an entry for another's run: %v", err)
	}
	check(t, (*winner.Load()).Save(ctx, ramify.Run{ID: "r", Status: ramify.Failed}, nil))
	check(t, idle.Save(ctx, ramify.Run{ID: "r", Status: ramify.Running}, nil))
}

// A Store skips what it remembers having written for a running run. It forgets
// when the run stops, and when another Store writes.
func (n Places) aRunningRunIsStoredAsInMemory(t *testing.T) {
	open, ctx := n(t), t.Context()
	s, other, want := open(), open(), &ramify.MemoryJournal{}
	rng := rand.New(rand.NewPCG(1, 2))
	text := func() string { return strconv.Itoa(rng.IntN(2)) }
	for i := range 300 {
		run := ramify.Run{ID: "r", Status: ramify.Running, Answer: "answer " + text()}
		switch rng.IntN(20) {
		case 0:
			run.Status = ramify.Waiting
		case 1:
			check(t, other.Save(ctx, ramify.Run{ID: "other", Seed: int64(i)}, nil))
		}
		nodes := []ramify.Node{{ID: text() + text(), Thought: text()}, {ID: text() + text(), Thought: text()}}
		e := ramify.Entry{Key: strconv.Itoa(rng.IntN(200))}
		for range 3 {
			m := ramify.Assistant(text())
			for range rng.IntN(3) {
				m.Calls = append(m.Calls, ramify.NativeCall{ID: text()})
			}
			e.Messages = append(e.Messages, m)
		}
		var held [2][]any
		for k, j := range []ramify.Journal{s, want} {
			check(t, j.Save(ctx, run, nodes))
			kept, err := j.Put(ctx, "r", e)
			check(t, err)
			tree, err := j.Load(ctx, "r")
			check(t, err)
			held[k] = []any{kept, *tree}
		}
		if !reflect.DeepEqual(held[0], held[1]) {
			t.Fatalf("after write %d: got %+v, want %+v", i, held[0], held[1])
		}
		if got := listed(t, s, store.Filter{Text: run.Answer, Status: run.Status}); got != "r" {
			t.Fatalf("after write %d: a search finds %q", i, got)
		}
	}
	got, err := s.Entries(ctx, "r")
	check(t, err)
	if entries, _ := want.Entries(ctx, "r"); !reflect.DeepEqual(got, entries) {
		t.Errorf("got %+v, want %+v", got, entries)
	}
}
