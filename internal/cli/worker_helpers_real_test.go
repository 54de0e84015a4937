//go:build real && unix

package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
	"github.com/ramify/ramify/internal/store/postgres"
	"github.com/ramify/ramify/internal/store/postgres/pgtest"
)

// A fleet is a user whose store is a new PostgreSQL database.
type fleet struct {
	*user
	db *postgres.Store
}

func newFleet(t testing.TB, server *pgtest.Server, reply func(chat) string) fleet {
	t.Helper()
	u, url := newUser(t, reply), server.Database(t)
	u.env = append(u.env, "RAMIFY_STORE="+url)
	db, err := postgres.Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return fleet{u, db}
}

// worker starts a worker, and returns when it has its store. The model's server knows it by its key.
func (f fleet) worker(key string, flags ...string) *process {
	f.t.Helper()
	own := &user{t: f.t, dir: f.dir, env: append(slices.Clip(f.env), "OPENAI_API_KEY="+key)}
	p, _, out := own.converse(append([]string{"worker", "--json"}, flags...)...)
	if _, err := out.ReadString('}'); err != nil {
		p.exits()
	}
	return p
}

func (c chat) from(key string) bool { return c.Header.Get("Authorization") == "Bearer "+key }

func (p *process) signal(s syscall.Signal) *process {
	p.t.Helper()
	if err := p.Process.Signal(s); err != nil {
		p.t.Fatal(err)
	}
	return p
}

// post sends a request to the server's API, and returns the run that it names.
func post(t *testing.T, url, body string) string {
	t.Helper()
	text := fetchText(t, http.MethodPost, url, "", body)
	_, object, _ := strings.Cut(text, "{")
	var accepted struct{ Run string }
	if json.Unmarshal([]byte("{"+object), &accepted) != nil || accepted.Run == "" {
		t.Fatalf("POST %s: %s", url, text)
	}
	return accepted.Run
}

func (f fleet) ended(id string, want ramify.Status) *ramify.Tree {
	f.t.Helper()
	err := f.db.Await(f.t.Context(), id)
	if err != nil {
		f.t.Fatal(err)
	}
	tree, err := f.db.Load(f.t.Context(), id)
	if err != nil || tree.Status != want {
		f.t.Fatalf("got %+v, %v; want a run that is %s", tree, err, want)
	}
	return tree
}

func (f fleet) until(what string, ok func(store.Backlog) bool) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if b, err := f.db.Backlog(f.t.Context()); err == nil && ok(b) {
			return
		} else if time.Now().After(deadline) {
			f.t.Fatalf("gave up waiting for %s: %+v, %v", what, b, err)
		}
	}
}

func numbered(n int) string {
	var data strings.Builder
	for i := range n {
		fmt.Fprintf(&data, `{"input": "Problem %d", "answer": "42"}`+"\n", i)
	}
	return data.String()
}
