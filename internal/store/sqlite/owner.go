package sqlite

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/gofrs/flock"
)

// An owner marks the runs that one Store saves. It holds a lock on a file beside
// the database, which the system releases however the process ends. A process ID
// would not do: it is reused, and means nothing in another container.
type owner struct {
	prefix string // of every owner's file
	name   string

	mu   sync.Mutex
	lock *flock.Flock // nil until the first run is saved
}

func newOwner(database string) *owner { return &owner{prefix: database + "-owner-", name: rand.Text()} }

// claim takes the lock, if it is not held yet.
func (o *owner) claim() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lock != nil {
		return nil
	}
	lock := flock.New(o.prefix + o.name)
	if err := lock.Lock(); err != nil {
		return err
	}
	o.lock = lock
	return nil
}

func (o *owner) release() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lock == nil {
		return nil
	}
	defer os.Remove(o.lock.Path())
	return o.lock.Unlock()
}

// alive reports whether the named owner still holds its lock, and removes the
// file of one that does not.
func (o *owner) alive(name string) bool {
	lock := flock.New(o.prefix+name, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if free {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
	}
	return !free && !errors.Is(err, fs.ErrNotExist)
}
