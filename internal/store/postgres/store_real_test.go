//go:build real && unix

package postgres

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
	"github.com/ramify/ramify/internal/store/postgres/pgtest"
	"github.com/ramify/ramify/internal/store/storetest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, url string) *Store {
	t.Helper()
	s, err := Open(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func TestRealStore(t *testing.T) {
	server := pgtest.Start(t)
	storetest.Run(t, func(t *testing.T) func() store.Store {
		url := server.Database(t)
		return func() store.Store { return open(t, url) }
	})
}

func TestRealOpen(t *testing.T) {
	server := pgtest.Start(t)
	t.Run("many set up a new database at once", func(t *testing.T) {
		url := server.Database(t) + "?pool_max_conns=1"
		var wg sync.WaitGroup
		for i := range 8 {
			wg.Go(func() {
				s, err := Open(t.Context(), url)
				if err == nil {
					defer s.Close()
					err = s.Save(t.Context(), ramify.Run{ID: strconv.Itoa(i)}, nil)
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	})

	t.Run("what cannot be used is refused with its mend", func(t *testing.T) {
		newer, foreign, locked := server.Database(t), server.Database(t), server.Database(t)
		open(t, newer)
		server.SQL(t, newer, "UPDATE ramify.state SET format = 99")
		server.SQL(t, foreign, "CREATE SCHEMA ramify; CREATE TABLE ramify.state (mine int)")
		server.SQL(t, locked, "CREATE USER guest PASSWORD '"+pgtest.Password+"'")
		guest := strings.Replace(locked, "//ramify:", "//guest:", 1)
		for url, want := range map[string]string{
			newer: "upgrade ramify", foreign: "another program's tables", guest: "grant the user CREATE",
			server.URL("none"): "createdb", strings.Replace(newer, "@", "x@", 1): "the right password",
		} {
			if _, err := Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), pgtest.Password) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		server.SQL(t, locked, "CREATE SCHEMA ramify AUTHORIZATION guest")
		open(t, guest)
	})

	t.Run("every format is read", func(t *testing.T) {
		formats, err := schema.ReadDir("schema")
		check(t, err)
		for i := range formats {
			dump, err := os.ReadFile(fmt.Sprintf("testdata/format%d.sql", i+1))
			check(t, err)
			url := server.Database(t)
			server.SQL(t, url, string(dump))
			s, ctx := open(t, url), t.Context()
			runs, err := s.Runs(ctx, store.Filter{Text: "WHAT is", Status: ramify.Answered, Strategy: "io"})
			if len(runs) != 1 || runs[0].Answer != "42" {
				t.Fatalf("format %d: got %+v, %v", i+1, runs, err)
			}
			entries, err := s.Entries(ctx, runs[0].ID)
			if len(entries) != 1 || len(entries[0].Messages) == 0 {
				t.Errorf("format %d: got %+v, %v", i+1, entries, err)
			}
			if job := <-work(t, s, 1); job.Run.Problem != "Still queued" {
				t.Errorf("format %d: the queue holds %+v", i+1, job.Run)
			}
		}
	})
}

func TestRealWritesOutlastARestart(t *testing.T) {
	server := pgtest.Start(t)
	s, ctx := open(t, server.Database(t)), t.Context()
	check(t, s.Save(ctx, ramify.Run{ID: "r", Status: ramify.Running}, nil))
	var written atomic.Int64
	done := make(chan error)
	go func() {
		var err error
		for i := 0; i < 2000 && err == nil; i++ {
			_, err = s.Put(ctx, "r", ramify.Entry{Key: strconv.Itoa(i), Messages: []ramify.Message{ramify.User(strconv.Itoa(i / 2))}})
			written.Add(1)
		}
		done <- err
	}()
	eventually(t, "the first writes", func() bool { return written.Load() > 20 })
	server.Crash()
	before := written.Load()
	server.Resume()
	check(t, <-done)
	if entries, err := s.Entries(ctx, "r"); len(entries) != 2000 || before == 2000 {
		t.Errorf("got %d entries (%v), %d of them before the crash", len(entries), err, before)
	}
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !ok(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// BenchmarkWrites has 32 runs write as a search does: for each request, the run with a new node,
// and an entry whose prompt has 3 KB that the run has stored already and 300 bytes that it has not.
func BenchmarkWrites(b *testing.B) {
	const runs, steps = 32, 30
	server := pgtest.Start(b)
	url := server.Database(b)
	stores := []*Store{open(b, url), open(b, url), open(b, url), open(b, url)}
	text := func(n int) string {
		return strings.Map(func(rune) rune { return 'a' + rand.Int32N(26) }, strings.Repeat(" ", n))
	}
	lsn := func() string { return server.SQL(b, url, "SELECT pg_current_wal_lsn()") }
	first, system, spec := lsn(), ramify.System(text(3000)), json.RawMessage(strconv.Quote(text(400)))
	var writes atomic.Int64
	var wg sync.WaitGroup
	b.ResetTimer()
	for i := range runs {
		wg.Go(func() {
			for s := stores[i%len(stores)]; writes.Load() < int64(b.N); {
				run := ramify.Run{ID: ramify.NewID(), Status: ramify.Running, Problem: text(200), Spec: spec}
				for step := range steps {
					if step == steps-1 {
						run.Status = ramify.Answered
					}
					id := "0." + strconv.Itoa(step)
					err := s.Save(b.Context(), run, []ramify.Node{{ID: id, Parent: "0", Thought: text(100)}})
					if err == nil {
						_, err = s.Put(b.Context(), run.ID, ramify.Entry{
							Key: id + "/value", Digest: text(32), Messages: []ramify.Message{system, ramify.User(text(300))},
							Input: json.RawMessage(`{"n":1}`), Output: json.RawMessage(`{"cache_key":"` + text(400) + `"}`),
						})
					}
					if writes.Add(2); err != nil {
						b.Error(err)
						return
					}
				}
			}
		})
	}
	wg.Wait()
	b.StopTimer()
	perWrite := func(query string) float64 {
		bytes, err := strconv.ParseFloat(server.SQL(b, url, query), 64)
		check(b, err)
		return bytes / float64(writes.Load())
	}
	b.ReportMetric(float64(writes.Load())/b.Elapsed().Seconds(), "writes/s")
	b.ReportMetric(perWrite("SELECT pg_current_wal_lsn() - '"+first+"'"), "WAL-B/write")
	b.ReportMetric(perWrite("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"), "stored-B/write")
}
