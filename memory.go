package ramify

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// A MemoryJournal is a [Journal] that lasts as long as the process. The zero
// value is ready to use.
type MemoryJournal struct {
	mu   sync.Mutex
	runs map[string]*memoryRun
}

type memoryRun struct {
	record  Run
	nodes   []*Node
	entries []*Entry
	nodeAt  map[string]*Node
	entryAt map[string]*Entry
}

// Save implements [Journal].
func (j *MemoryJournal) Save(_ context.Context, run Run, nodes []Node) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	r := j.runs[run.ID]
	if r == nil {
		if j.runs == nil {
			j.runs = map[string]*memoryRun{}
		}
		r = &memoryRun{nodeAt: map[string]*Node{}, entryAt: map[string]*Entry{}}
		j.runs[run.ID] = r
	}
	r.record = run
	for _, n := range nodes {
		kept := r.nodeAt[n.ID]
		if kept == nil {
			kept = &Node{}
			r.nodes, r.nodeAt[n.ID] = append(r.nodes, kept), kept
		}
		*kept = n
	}
	return nil
}

// Put implements [Journal].
func (j *MemoryJournal) Put(_ context.Context, run string, e Entry) (Entry, error) {
	return withRun(j, run, func(r *memoryRun) Entry {
		kept := r.entryAt[e.Key]
		if kept == nil {
			kept = new(e)
			r.entries, r.entryAt[e.Key] = append(r.entries, kept), kept
		}
		return *kept
	})
}

// Load implements [Journal].
func (j *MemoryJournal) Load(_ context.Context, run string) (*Tree, error) {
	return withRun(j, run, func(r *memoryRun) *Tree {
		return &Tree{Run: r.record, Nodes: copies(r.nodes)}
	})
}

// Entries implements [Journal].
func (j *MemoryJournal) Entries(_ context.Context, run string) ([]Entry, error) {
	return withRun(j, run, func(r *memoryRun) []Entry { return copies(r.entries) })
}

func copies[T any](kept []*T) []T {
	list := slices.Grow([]T(nil), len(kept))
	for _, p := range kept {
		list = append(list, *p)
	}
	return list
}

func withRun[T any](j *MemoryJournal, id string, f func(*memoryRun) T) (result T, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	r := j.runs[id]
	if r == nil {
		return result, fmt.Errorf("%w: %q", ErrNoRun, id)
	}
	return f(r), nil
}
