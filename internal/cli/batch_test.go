package cli

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ramify/ramify/internal/eval/fill"
)

var notePattern = regexp.MustCompile(`note-\w+`)

// noteOf returns the word of its row that a request is about.
func noteOf(c chat) string { return notePattern.FindString(fmt.Sprint(c.Messages)) }

func echoNote(c chat) string { return "Answer: " + noteOf(c) }

func numberedNotes(n int) string {
	text := "id,note\n"
	for i := range n {
		text += fmt.Sprintf("%03d,note-%d\n", i, i)
	}
	return text
}

func batching(more ...string) []string {
	return append([]string{"batch", "--data", "rows.csv", "--out", "done.csv", "--template", "Repeat {{note}}", "--json"}, more...)
}

// batch runs the command, and checks how many requests that took.
func (u *user) batch(status int, requests int64, more ...string) fill.Summary {
	u.t.Helper()
	before := u.requests.Load()
	p := u.run(status, batching(more...)...)
	if sent := u.requests.Load() - before; sent != requests {
		u.t.Errorf("%v sent %d requests, want %d: %s", more, sent, requests, &p.stdout)
	}
	return decode[fill.Summary](p)
}

// column returns the cells of a column of done.csv.
func (u *user) column(name string) (cells []string) {
	u.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(u.read("done.csv"))).ReadAll()
	if err != nil {
		u.t.Fatal(err)
	}
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return cells
}

func (u *user) answersMatchNotes() {
	u.t.Helper()
	if got, want := u.column("ramify_answer"), u.column("note"); !slices.Equal(got, want) {
		u.t.Errorf("the answers are %q, want %q", got, want)
	}
}

func TestBatchPaysOnlyForRowsThatAreNewChangedOrUnanswered(t *testing.T) {
	var mended atomic.Bool
	u := newUser(t, func(c chat) string {
		if !mended.Load() && slices.Contains([]string{"note-3", "note-7", "note-19"}, noteOf(c)) {
			return ""
		}
		return echoNote(c)
	})
	u.write("rows.csv", numberedNotes(20))
	got := u.batch(1, 20)
	if got.Answered != 17 || got.Failed != 3 || got.Verified != 0 || got.Models["openai:m"] != 17 || got.Complaints[0].Rows != 3 {
		t.Errorf("got %+v", got)
	}
	contains(t, u.column("ramify_reason")[3], "out of credit")
	if done := u.read("done.csv"); strings.Contains(done, "verified") || strings.Contains(done, testKey) {
		t.Errorf("got %s", done)
	}
	mended.Store(true)
	if got := u.batch(0, 3); got.Reused != 17 || got.Requests != 3 {
		t.Errorf("got %+v", got)
	}
	u.answersMatchNotes()
	if run := u.json(0, "show", u.column("ramify_run")[7]); run.Answer != "note-7" {
		t.Errorf("got %+v", run)
	}

	u.write("rows.csv", "note,id,more\nnote-9,x,y\nnote-new,1,\nnote-2,2,\nnote-2,3,\n") // one is new, and one repeated
	u.batch(0, 2)
	u.answersMatchNotes()
	u.batch(0, 0, "--max-requests", "7", "--escalate", "openai:big")
	u.batch(0, 4, "--model", "openai:other")
	u.batch(0, 0)
	u.run(0, "batch", "--data", "rows.csv", "--out", "done.csv", "--template", "Say {{note}}")
	if sent := u.requests.Load(); sent != 33 {
		t.Errorf("%d requests in all", sent)
	}
}

func TestBatchChecksReadTheRowAndHoldForReusedAnswers(t *testing.T) {
	u := newUser(t, echoNote)
	u.write("rows.csv", "note,want\nnote-a,note-a\nnote-b,note-b\n")
	u.write("check.sh", `case "$RAMIFY_ROW" in *"\"want\":\"$(cat)\""*) ;; *) echo not wanted; exit 1; esac`)
	checked := []string{"--strategy", "cot", "--check", "sh check.sh"}
	if got := u.batch(0, 2, checked...); got.Verified != 2 {
		t.Errorf("got %+v", got)
	}
	u.write("rows.csv", "note,want\nnote-a,note-a\nnote-b,other\n")
	if got := u.batch(1, 0, checked...); got.Unsolved != 1 || !strings.Contains(got.Complaints[0].Text, "not wanted") {
		t.Errorf("got %+v", got)
	}
	if got := u.column("ramify_answer"); !slices.Equal(got, []string{"note-a", ""}) {
		t.Errorf("got %q", got)
	}
	u.batch(1, 1, checked...) // the unsolved row is asked again
	u.batch(0, 0, "--strategy", "cot", "--check", "grep -q note")
	u.write("check.sh", "false")
	if got := u.batch(1, 0, checked...); got.Answered != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestBatchGivesACheckTheNamesOfColumnsWithoutPadding(t *testing.T) {
	u := newUser(t, echoNote)
	u.write("rows.csv", "note ,want\nnote-a,x\n")
	u.batch(0, 1, "--check", `grep -q '"note":"note-a"' "$RAMIFY_ROW_FILE"`)
}

func TestBatchDoesNotOfferToTryABlankRowAgain(t *testing.T) {
	u := newUser(t, echoNote)
	u.write("rows.csv", "note,want\nnote-a,x\n,y\n")
	p := u.run(1, "batch", "--data", "rows.csv", "--out", "done.csv", "--template", "Say {{note}}")
	contains(t, p.stderr.String(), "mend or delete them")
}

func TestBatchChecksARowThatNoVariableHolds(t *testing.T) {
	u := newUser(t, echoNote)
	u.write("rows.csv", "note,page,last\nnote-a,"+strings.Repeat("x", 200_000)+",the end\n")
	u.batch(0, 1, "--check", `test "$RAMIFY_ROW_CUT" && grep -q '"last":"the end"}' "$RAMIFY_ROW_FILE"`)
}

func TestBatchEscalatesAndFillsTheColumnsOfASchema(t *testing.T) {
	u := newUser(t, func(c chat) string {
		if c.Model == "m" && noteOf(c) == "note-1" {
			return `{"town": 1}`
		}
		return `{"city": "` + noteOf(c) + `"}`
	})
	u.write("rows.csv", numberedNotes(3))
	u.write("s.json", `{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`)
	got := decode[fill.Summary](u.run(0, batching("--schema", "s.json", "--schema-columns", "--escalate", "openai:big")...))
	if got.Verified != 3 || got.Models["openai:m"] != 2 || got.Models["openai:big"] != 1 {
		t.Errorf("got %+v", got)
	}
	if got := u.column("ramify_answer.city"); !slices.Equal(got, u.column("note")) {
		t.Errorf("got %q", got)
	}
}

func TestBatchWritesOverNoFileButItsOwn(t *testing.T) {
	u := newUser(t, echoNote)
	u.write("rows.csv", numberedNotes(2))
	u.write("other.csv", numberedNotes(3))
	refused := func(args ...string) {
		t.Helper()
		before, sent := u.read("done.csv")+u.read("rows.csv"), u.requests.Load()
		if u.run(2, args...); u.read("done.csv")+u.read("rows.csv") != before || u.requests.Load() != sent {
			t.Errorf("%v changed a file or sent a request", args)
		}
	}
	u.write("done.csv", "id,ramify_answer\n1,mine\n")
	refused(batching()...)
	refused("batch", "--data", "rows.csv", "--out", "./rows.csv", "--template", "{{note}}")
	refused("batch", "--data", "rows.csv", "--out", "new.csv", "--template", "{{ntoe}}")
	u.write("done.csv", "")
	u.batch(0, 2)
	refused("batch", "--data", "other.csv", "--out", "done.csv", "--template", "Repeat {{note}}")
	u.write("done.csv", strings.Replace(u.read("done.csv"), "answered", "seen", 1))
	refused(batching()...)
	if err := os.Remove(filepath.Join(u.dir, "done.csv")); err != nil {
		t.Fatal(err)
	}
	u.batch(0, 0)
}

func TestBatchWritesAsItGoesAndSurvivesAKill(t *testing.T) {
	var free atomic.Bool
	u := newUser(t, func(c chat) string {
		if noteOf(c) == "note-4" && !free.Load() {
			<-c.Context().Done()
		}
		return echoNote(c)
	})
	u.write("rows.csv", numberedNotes(10))
	p := u.start(batching()...)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if data, _ := os.ReadFile(filepath.Join(u.dir, "done.csv")); strings.Count(string(data), ",answered,") == 9 {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("the output is %q", data)
		}
	}
	_ = p.Process.Kill()
	_ = p.Wait()
	if got := u.column("ramify_status"); len(got) != 10 || got[4] != "pending" {
		t.Errorf("got %q", got)
	}
	free.Store(true)
	u.batch(0, 1)
	u.answersMatchNotes()
}

func TestBatchStopsAtItsCapAndGoesOn(t *testing.T) {
	u := newUser(t, echoNote)
	u.write("rows.csv", numberedNotes(40))
	capped := func(dollars string) []string { return append([]string{"--max-cost", dollars}, centARequest...) }
	for range 2 {
		p := u.run(1, batching(capped("0.2")...)...)
		got, sent := decode[fill.Summary](p), u.requests.Load()
		if sent == 0 || sent > 20 || int64(got.Answered) != sent || got.Pending != 40-got.Answered {
			t.Fatalf("%d requests, and %+v", sent, got)
		}
	}
	u.batch(0, 40-u.requests.Load(), capped("1")...)
	u.write("rows.csv", numberedNotes(41))
	u.batch(0, 1, capped("0.2")...) // what a finished command has spent counts no more
}

func TestBatchTriesARangeFirstAndReportsInWords(t *testing.T) {
	u := newUser(t, echoNote)
	u.write("rows.csv", numberedNotes(6)+"9,\n")
	u.batch(0, 2, "--range", "0:2")
	u.batch(0, 1, "--range", "2:3")
	want := []string{"answered", "answered", "answered", "pending", "pending", "pending", "invalid"}
	if got := u.column("ramify_status"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	p := u.run(1, slices.DeleteFunc(batching(centARequest...), func(arg string) bool { return arg == "--json" })...)
	contains(t, p.stdout.String(), "Answered 6 of 7 rows, not checked", "6 by openai:m", "1 the cells that the template names are blank", "$0.03")
	contains(t, p.stderr.String(), "of 7 rows done, $")
}

func TestBatchKeepsItsOutputThroughAnOutage(t *testing.T) {
	u := newUser(t, func(c chat) string {
		if c.Model != "m" {
			return ""
		}
		return echoNote(c)
	})
	u.write("rows.csv", numberedNotes(50))
	u.batch(0, 50)
	if got := u.batch(1, 30, "--model", "openai:down", "--parallel", "1"); got.Written || got.Pending != 20 {
		t.Errorf("got %+v", got)
	}
	u.answersMatchNotes()
}

func TestEvalReadsAWorkbook(t *testing.T) {
	u := newUser(t, always("Answer: 4"))
	u.write("sums.csv", "input,answer\n2+2,4\n3+3,6\n")
	u.run(0, "batch", "--data", "sums.csv", "--out", "sums.xlsx")
	if got := results(u.run(0, "eval", "--data", "sums.xlsx", "--json"))[0]; got.Problems != 2 || got.Correct != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestEncodingNamesThatOfAnyInput(t *testing.T) {
	u := newUser(t, func(c chat) string { return fmt.Sprint("Answer: ", strings.Contains(c.last(), "Кто?")) })
	u.write("q.csv", "input,answer\n\xca\xf2\xee?,true\n")
	u.stdin = "\xca\xf2\xee?"
	for want, args := range map[string][]string{
		`"answer": "true"`: {"solve", "--file", "q.csv"}, `"status": "answered"`: {"solve", "-"},
		`"correct": 1`: {"eval", "--data", "q.csv"}, `"answered": 1`: {"batch", "--data", "q.csv", "--out", "done.csv"},
	} {
		contains(t, u.run(2, args...).stderr.String(), "--encoding")
		contains(t, u.run(0, append(args, "--encoding", "windows-1251", "--json")...).stdout.String(), want)
	}
	contains(t, u.read("done.csv"), "\ufeffinput,", "Кто?,true,true")
}
