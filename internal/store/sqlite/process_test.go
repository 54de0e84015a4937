package sqlite_test

import (
	"bytes"
	"context"
	"io"
	"log"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store/sqlite"
)

const (
	writerVariable = "RAMIFY_TEST_WRITER"
	writes         = 20
)

// TestMain doubles as a writer, which starts when its input closes and exits
// without ending its run or closing the store.
func TestMain(m *testing.M) {
	if os.Getenv(writerVariable) == "" {
		os.Exit(m.Run())
	}
	if err := write(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func write(ctx context.Context, path, id string) error {
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	s, err := sqlite.Open(ctx, path)
	if err != nil {
		return err
	}
	err = s.Save(ctx, ramify.Run{ID: id, Status: ramify.Running}, nil)
	for i := 0; i < writes && err == nil; i++ {
		key := strconv.Itoa(i)
		_, err = s.Put(ctx, id, ramify.Entry{Key: key, Messages: []ramify.Message{ramify.User(key)}})
	}
	return err
}

func TestProcessesShareANewFile(t *testing.T) {
	path := newPath(t)
	self, err := os.Executable()
	check(t, err)
	gate, release, err := os.Pipe()
	check(t, err)
	defer gate.Close()
	writers := make([]*exec.Cmd, 5)
	for i := range writers {
		cmd := exec.CommandContext(t.Context(), self, path, strconv.Itoa(i))
		cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), writerVariable+"=1"), gate, &bytes.Buffer{}
		check(t, cmd.Start())
		writers[i] = cmd
	}
	check(t, release.Close())
	for _, cmd := range writers {
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v: %s", err, cmd.Stderr)
		}
	}

	s := open(t, path)
	for i := range writers {
		tree, err := s.Load(t.Context(), strconv.Itoa(i))
		check(t, err)
		entries, err := s.Entries(t.Context(), tree.ID)
		check(t, err)
		if len(entries) != writes || tree.Status != ramify.Interrupted {
			t.Errorf("a dead process's run is %s with %d entries, want interrupted with %d", tree.Status, len(entries), writes)
		}
	}
	check(t, s.Save(t.Context(), ramify.Run{ID: "0", Status: ramify.Running}, nil))
	tree, err := s.Load(t.Context(), "0")
	check(t, err)
	if tree.Status != ramify.Running {
		t.Errorf("a run that a live process took over is %s", tree.Status)
	}
}
