package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ramify/ramify/internal/spec"
	"github.com/ramify/ramify/store/sqlite"
)

func (a *app) storePath() (string, error) {
	path := cmp.Or(a.store, os.Getenv("RAMIFY_STORE"))
	if strings.Contains(path, "://") {
		return "", spec.Invalid("the store must be an SQLite file: give --store a path, not a URL")
	}
	if path != "" {
		return path, nil
	}
	dir, err := dataDir()
	if err != nil {
		return "", spec.Invalid("there is no folder for the store (%w): name a file with --store or RAMIFY_STORE", err)
	}
	return filepath.Join(dir, "ramify", "runs.db"), nil
}

func dataDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

func storeError(err error) error {
	return fmt.Errorf("%w; name a file that ramify can write with --store or RAMIFY_STORE", err)
}

func (a *app) openStore(ctx context.Context) (*sqlite.Store, error) {
	path, err := a.storePath()
	if err != nil {
		return nil, err
	}
	store, err := sqlite.Open(ctx, path)
	if err != nil {
		return nil, storeError(err)
	}
	return store, nil
}

// openExisting opens the store for a command that has no use for a new one.
// If there is none, the error wraps [os.ErrNotExist].
func (a *app) openExisting(ctx context.Context) (*sqlite.Store, error) {
	path, err := a.storePath()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return nil, spec.Invalid("the store %s: %w", path, os.ErrNotExist)
	}
	return a.openStore(ctx)
}
