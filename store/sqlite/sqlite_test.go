package sqlite_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/journaltest"
	"github.com/ramify/ramify/store/sqlite"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "runs.db") }

func open(t *testing.T, path string) *sqlite.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func TestJournal(t *testing.T) {
	journaltest.Run(t, func(t *testing.T) ramify.Journal { return open(t, newPath(t)) })
}

func TestOpenTakesAnyPath(t *testing.T) {
	for _, name := range []string{"a b.db", "what?mode=ro", "c#1.db", "100%25%.db", "new/folders/树.db", ":memory:"} {
		t.Run(name, func(t *testing.T) {
			if runtime.GOOS == "windows" && strings.ContainsAny(name, "?:") {
				t.Skip("not a file name on Windows")
			}
			t.Chdir(t.TempDir())
			s := open(t, name)
			check(t, s.Save(t.Context(), ramify.Run{ID: "r"}, nil))
			check(t, s.Close())
			info, err := os.Stat(name)
			check(t, err)
			if info.Size() == 0 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("the file has %d bytes and mode %v", info.Size(), info.Mode())
			}
			_, err = open(t, name).Load(t.Context(), "r")
			check(t, err)
		})
	}
}

func TestOpenLeavesOtherFilesAlone(t *testing.T) {
	for _, tt := range []struct {
		name, text, script, want string
		store                    bool
	}{
		{name: "text", text: "notes that are dear to someone\n", want: "not a database"},
		{name: "one byte", text: "\n", want: "not a database"},
		{name: "another program's tables", script: "CREATE TABLE runs (x)", want: "another program's"},
		{name: "another program's empty file", script: "PRAGMA application_id = 7", want: "another program's"},
		{name: "a newer format", store: true, script: "PRAGMA user_version = 999", want: "upgrade ramify"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			path := newPath(t)
			check(t, os.WriteFile(path, []byte(tt.text), 0o600))
			if tt.store {
				check(t, open(t, path).Close())
			}
			if tt.script != "" {
				db, err := sql.Open("sqlite", path)
				check(t, err)
				_, err = db.Exec(tt.script)
				check(t, err)
				check(t, db.Close())
			}
			before, err := os.ReadFile(path)
			check(t, err)
			if _, err := sqlite.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want an error with %q", err, tt.want)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestOpenNamesAnUnwritablePath(t *testing.T) {
	file := newPath(t)
	check(t, os.WriteFile(file, nil, 0o600))
	for _, path := range []string{filepath.Dir(file), filepath.Join(file, "below.db")} {
		if _, err := sqlite.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("Open(%q) = %v, want an error that names it", path, err)
		}
	}
}

func TestAMessageIsStoredOnce(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	long := ramify.System(strings.Repeat("x", 1<<20))
	for _, id := range []string{"a", "b"} {
		check(t, s.Save(t.Context(), ramify.Run{ID: id}, nil))
		for _, key := range []string{"1", "2"} {
			_, err := s.Put(t.Context(), id, ramify.Entry{Key: key, Messages: []ramify.Message{long, ramify.User(key)}})
			check(t, err)
		}
	}
	check(t, s.Close())
	info, err := os.Stat(path)
	check(t, err)
	if copies := info.Size() >> 20; copies != 1 {
		t.Errorf("the file has room for %d copies", copies)
	}
}

func TestRunsListsTheNewestFirst(t *testing.T) {
	s := open(t, newPath(t))
	for _, id := range []string{"b", "c", "a", "b"} {
		check(t, s.Save(t.Context(), ramify.Run{ID: id}, nil))
	}
	for limit, want := range map[int][]string{0: {"a", "c", "b"}, 2: {"a", "c"}} {
		runs, err := s.Runs(t.Context(), sqlite.Filter{Limit: limit})
		check(t, err)
		if !slices.EqualFunc(runs, want, func(r ramify.Run, id string) bool { return r.ID == id }) {
			t.Errorf("Runs(%d) = %v, want %v", limit, runs, want)
		}
	}
}

func TestBatches(t *testing.T) {
	s := open(t, newPath(t))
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
