package storetest

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
)

func (n Places) batches(t *testing.T) {
	s := n(t)()
	begin := func(fingerprint string) string {
		id, err := s.BeginBatch(t.Context(), fingerprint, nil)
		check(t, err)
		return id
	}
	first := begin("x")
	if begin("x") != first || begin("y") == first {
		t.Error("an open batch is not found by its fingerprint alone")
	}
	check(t, s.FinishBatch(t.Context(), first, json.RawMessage(`{}`)))
	if begin("x") == first {
		t.Error("a finished batch was taken up again")
	}
	if s.FinishBatch(t.Context(), "none", nil) == nil {
		t.Error("an unknown batch was finished")
	}
}

func (n Places) aBatchIsVisibleBeforeItsEnd(t *testing.T) {
	s, ctx := n.mixed(t), t.Context()
	begin := func(fingerprint string) string {
		id, err := s.BeginBatch(ctx, fingerprint, json.RawMessage(`{"task":"t"}`))
		check(t, err)
		return id
	}
	id, newer := begin("x"), begin("y")
	check(t, s.Save(ctx, ramify.Run{ID: id + "-1"}, nil))
	check(t, s.UpdateBatch(ctx, id, json.RawMessage(`1`)))
	all, err := s.Batches(ctx)
	check(t, err)
	if len(all) != 2 || all[0].ID != newer || all[0].Result != nil || string(all[0].About) != `{"task":"t"}` ||
		all[1].Finished || all[1].Runs != 1 || string(all[1].Result) != "1" || all[1].Created.Before(day(1).AddDate(-1, 0, 0)) || begin("x") != id {
		t.Errorf("got %+v", all)
	}
	check(t, s.FinishBatch(ctx, id, json.RawMessage(`2`)))
	check(t, s.UpdateBatch(ctx, id, json.RawMessage(`3`)))
	if b, err := s.Batch(ctx, id); !b.Finished || string(b.Result) != "2" {
		t.Errorf("got %+v, %v", b, err)
	}
	check(t, s.Delete(ctx, id+"-1"))
	if _, err := s.Batch(ctx, id); !errors.Is(err, store.ErrNoBatch) {
		t.Errorf("a finished batch outlived its runs: %v", err)
	}
	_, err = s.Batch(ctx, newer)
	check(t, err)
}
