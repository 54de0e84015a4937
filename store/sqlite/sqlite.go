// Package sqlite is a journal in one SQLite file, which several processes may
// use at once. It is the file that the ramify command keeps, so the command and
// its viewer show the runs that a program saves there.
//
// A write that has returned survives the death of the process. A loss of power
// may take the last few writes, but leaves the file sound.
package sqlite

import (
	"context"
	"encoding/json"
	"iter"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
	"github.com/ramify/ramify/internal/store/sqlite"
)

// A Store is a [ramify.Journal] and a [ramify.Cache]. It is safe for concurrent use.
type Store struct{ file *sqlite.Store }

var (
	_ ramify.Journal = (*Store)(nil)
	_ ramify.Cache   = (*Store)(nil)
)

// Open opens the store at path. It creates the file, readable by its owner
// alone, and any folders above it. A file that is not a store, or was written
// by a newer version, is refused and left as it is.
func Open(ctx context.Context, path string) (*Store, error) {
	file, err := sqlite.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return &Store{file}, nil
}

// Close closes the file. The runs that it has claimed then read as interrupted.
func (s *Store) Close() error { return s.file.Close() }

// Save implements [ramify.Journal]. To save a run as running is to claim it: until
// it is saved with another status, or this Store is closed or its process dies,
// writes to it through any other Store fail with [ramify.ErrRunning].
func (s *Store) Save(ctx context.Context, run ramify.Run, nodes []ramify.Node) error {
	return s.file.Save(ctx, run, nodes)
}

// Put implements [ramify.Journal].
func (s *Store) Put(ctx context.Context, run string, e ramify.Entry) (kept ramify.Entry, err error) {
	return s.file.Put(ctx, run, e)
}

// Load implements [ramify.Journal].
func (s *Store) Load(ctx context.Context, run string) (*ramify.Tree, error) {
	return s.file.Load(ctx, run)
}

// Entries implements [ramify.Journal].
func (s *Store) Entries(ctx context.Context, run string) ([]ramify.Entry, error) {
	return s.file.Entries(ctx, run)
}

// Cached implements [ramify.Cache], over the entries of all runs in the store.
func (s *Store) Cached(ctx context.Context, key string) (json.RawMessage, error) {
	return s.file.Cached(ctx, key)
}

// page is how many runs Runs reads at once.
const page = 200

// Runs yields the runs, newest first, and stops after an error. The loop may
// delete the run that it was given.
func (s *Store) Runs(ctx context.Context) iter.Seq2[ramify.Run, error] {
	return func(yield func(ramify.Run, error) bool) {
		runs, err := s.file.Runs(ctx, store.Filter{Limit: page})
		for err == nil && len(runs) > 0 {
			these := runs
			runs, err = s.file.Runs(ctx, store.Filter{Limit: page, Before: these[len(these)-1].ID})
			for _, run := range these {
				if !yield(run, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(ramify.Run{}, err)
		}
	}
}

// Delete removes runs and gives their space back. If one is unknown
// ([ramify.ErrNoRun]) or going on ([ramify.ErrRunning]), it removes none.
func (s *Store) Delete(ctx context.Context, runs ...string) error { return s.file.Delete(ctx, runs...) }
