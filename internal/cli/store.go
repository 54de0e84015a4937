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

	"github.com/spf13/cobra"

	"github.com/ramify/ramify"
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

// withRun returns the body of a command whose argument is a run's ID, or "last".
func (a *app) withRun(f func(context.Context, *sqlite.Store, *ramify.Tree) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, id := cmd.Context(), args[0]
		if path, err := a.storePath(); err == nil {
			if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
				return spec.Invalid("%w: %q, for the store %s does not exist", ramify.ErrNoRun, id, path)
			}
		}
		store, err := a.openStore(ctx)
		if err != nil {
			return err
		}
		defer store.Close()
		if id == "last" {
			newest, err := store.Runs(ctx, sqlite.Filter{Limit: 1})
			if err != nil {
				return err
			} else if len(newest) > 0 {
				id = newest[0].ID
			}
		}
		tree, err := store.Load(ctx, id)
		if errors.Is(err, ramify.ErrNoRun) {
			return spec.Invalid("%w", err)
		} else if err != nil {
			return err
		}
		return f(ctx, store, tree)
	}
}

func oneRun(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New(`give one run's ID, or "last"`)
	}
	return nil
}
