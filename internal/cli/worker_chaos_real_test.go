//go:build real && unix

package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ramify/ramify/internal/eval"
	"github.com/ramify/ramify/internal/store"
	"github.com/ramify/ramify/internal/store/postgres/pgtest"
)

// A guesser is a simulated model for the Game of 24, whose reply depends on the
// request alone. It numbers its replies, and gives that as their count of tokens.
type guesser struct {
	delay time.Duration

	mu       sync.Mutex
	requests []uint64       // by number, less one
	last     map[uint64]int // the number of the last reply to each
}

func (g *guesser) count() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.requests)
}

func (g *guesser) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var c chat
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &c) != nil {
		return
	}
	h := fnv.New64a()
	h.Write(body)
	g.mu.Lock()
	g.requests = append(g.requests, h.Sum64())
	number := len(g.requests)
	g.last[h.Sum64()] = number
	g.mu.Unlock()

	rng := rand.New(rand.NewPCG(h.Sum64(), 0))
	text := []string{"sure", "likely", "impossible"}[rng.IntN(3)]
	if numbers := strings.Fields(c.last()); !strings.HasPrefix(c.Messages[0].Content, "Can these numbers") {
		text = ""
		for range 2 * (5 - len(numbers)) {
			i := rng.Perm(len(numbers))
			a, _ := strconv.Atoi(numbers[i[0]])
			b, _ := strconv.Atoi(numbers[i[len(i)-1]])
			op := rng.IntN(2)
			text += fmt.Sprintf("%d %c %d = %d\n", a, "+*"[op], b, []int{a + b, a * b}[op])
		}
	}
	time.Sleep(g.delay/2 + rand.N(g.delay+1))
	_ = json.NewEncoder(w).Encode(map[string]any{
		"choices": []any{map[string]any{"finish_reason": "stop", "message": map[string]string{"content": text}}},
		"usage":   map[string]int{"prompt_tokens": 100, "completion_tokens": number},
	})
}

func (u *user) guessing(delay time.Duration) *guesser {
	g := &guesser{delay: delay, last: map[uint64]int{}}
	server := httptest.NewServer(g)
	u.t.Cleanup(server.Close)
	u.env = append(u.env, "OPENAI_BASE_URL="+server.URL+"/v1")
	return g
}

func distinctPuzzles(n int) string {
	var all []string
	for i := 0; len(all) < n; i++ {
		if p := []int{i/2197 + 1, i/169%13 + 1, i/13%13 + 1, i%13 + 1}; slices.IsSorted(p) {
			all = append(all, strings.Trim(fmt.Sprint(p), "[]"))
		}
	}
	return strings.Join(all, "\n")
}

func TestRealAnEvalOnWorkersEqualsOneInASingleProcess(t *testing.T) {
	const problems, kills = 1000, 8
	args := []string{"eval", "--task", "game24", "--strategy", "best-first", "--max-requests", "12", "--data", "puzzles.txt", "--json"}
	alone := newUser(t, nil)
	sound := alone.guessing(0)
	alone.write("puzzles.txt", distinctPuzzles(problems))
	want := decode[eval.Report](alone.run(0, args...)).Results[0]

	server := pgtest.Start(t)
	f := newFleet(t, server, nil)
	model := f.guessing(40 * time.Millisecond)
	f.write("puzzles.txt", distinctPuzzles(problems))
	workers := []*process{f.worker("k"), f.worker("k"), f.worker("k"), f.worker("k")}
	p, rng, rescued := f.start(args...), rand.New(rand.NewPCG(9, 24)), 0
	for i := range kills {
		due := sound.count() * (i*10 + 5 + rng.IntN(10)) / (kills*10 + 15)
		f.until("more requests", func(store.Backlog) bool { return model.count() >= due })
		victim := rng.IntN(len(workers))
		rescued += strings.Count(workers[victim].signal(syscall.SIGKILL).exits(-1).stderr.String(), "lost its worker")
		workers[victim] = f.worker("k")
		if i == kills/2 {
			server.Crash()
			time.Sleep(3 * time.Second)
			server.Resume()
		}
	}
	got := decode[eval.Report](p.exits(0)).Results[0]
	for _, w := range workers {
		rescued += strings.Count(w.signal(syscall.SIGTERM).exits(0).stderr.String(), "lost its worker")
	}
	t.Logf("%d of %d correct; %d runs rescued; %d requests, and %d in a single process", got.Correct, got.Problems, rescued, model.count(), sound.count())
	if got.Problems != problems || got.Failed > 0 || want.Correct < problems/50 || rescued < kills {
		t.Fatalf("%d problems, %d failed; %d correct in a single process", got.Problems, got.Failed, want.Correct)
	}

	file := alone.openStore()
	for i, row := range got.Runs {
		mine, err := f.db.Load(t.Context(), row.Run)
		theirs, fileErr := file.Load(t.Context(), want.Runs[i].Run)
		entries, entriesErr := f.db.Entries(t.Context(), row.Run)
		if err = errors.Join(err, fileErr, entriesErr); err != nil {
			t.Fatal(err)
		}
		other := want.Runs[i]
		other.Run, other.Seconds, other.Usage = row.Run, row.Seconds, row.Usage
		if !reflect.DeepEqual(row, other) || !reflect.DeepEqual(mine.Nodes, theirs.Nodes) {
			t.Errorf("row %d is %+v, want %+v; nodes %+v, want %+v", i, row, want.Runs[i], mine.Nodes, theirs.Nodes)
		}
		for _, e := range entries {
			if n := e.Usage.OutputTokens; n > 0 && model.last[model.requests[n-1]] != n {
				t.Errorf("step %s of run %s was asked again after it was journaled", e.Key, row.Run)
			}
		}
	}
}
