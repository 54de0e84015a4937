package chain_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/chain"
	"github.com/ramify/ramify/model/modeltest"
)

// timed is a job whose answers are their own times, from an original of 100. Odd words fail its check.
func timed() ramify.Job {
	return ramify.Job{
		Problem: "Be quick.", Direction: ramify.Minimize, Baseline: new("100"),
		Check: func(_ context.Context, answer string) (string, error) {
			if _, err := strconv.Atoi(answer); err != nil {
				return "no number", nil
			}
			return "", nil
		},
		Score: func(_ context.Context, answer string) (float64, string, error) {
			n, err := strconv.ParseFloat(answer, 64)
			return n, "", err
		},
	}
}

func ideas(answers string) *modeltest.Fake {
	var replies []string
	for answer := range strings.FieldsSeq(answers) {
		replies = append(replies, "Idea: try "+answer+"\nAnswer: "+answer)
	}
	return modeltest.Script(replies...)
}

func run(t *testing.T, runner ramify.Runner, s ramify.Strategy, job ramify.Job) *ramify.Result {
	t.Helper()
	r, err := runner.Run(t.Context(), s, job)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// parents lists the answer that each attempt was built on, or "-" for the original.
func parents(m *modeltest.Fake) string {
	var list []string
	for _, req := range m.Requests() {
		parent := "-"
		if len(req.Messages) > 2 {
			_, parent, _ = strings.Cut(req.Messages[2].Content, "Answer: ")
		}
		list = append(list, parent)
	}
	return strings.Join(list, " ")
}

func lastWords(req ramify.Request) string { return req.Messages[len(req.Messages)-1].Content }

func TestImprovingChoosesItsParents(t *testing.T) {
	for _, tt := range []struct{ name, answers, parents, best string }{
		{"three starts, then the best", "90 80 85 70 60", "- - - 80 70", "60"},
		{"a best with many children gives way", "90 80 95 96 97 98 99 91", "- - - 80 80 80 80 90", "80"},
		{"worse attempts rank below the original", "110 120 130 140 150", "- - - - -", ""},
		{"a broken attempt gets one repair", "90 80 85 x y 70", "- - - 80 x 80", "70"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			m := ideas(tt.answers)
			r := run(t, ramify.Runner{Model: m, Parallel: 1}, chain.Revise{Attempts: len(strings.Fields(tt.answers))}, timed())
			if parents(m) != tt.parents || *r.Improved != (tt.best != "") || *r.Improved && r.Answer != tt.best {
				t.Errorf("parents %q and the answer %q, want %q and %q", parents(m), r.Answer, tt.parents, tt.best)
			}
		})
	}
}

func TestImprovingGoesOnUntilTheBudgetOrTheTarget(t *testing.T) {
	answers := "90 80 50"
	for i := range 97 {
		answers += " " + strconv.Itoa(51+i%40)
	}
	m := ideas(answers)
	r := run(t, ramify.Runner{Model: m, Parallel: 1, Budget: ramify.Budget{Requests: 100}}, chain.Revise{}, timed())
	if r.Status != ramify.Answered || r.Answer != "50" || r.Usage.Requests != 100 {
		t.Errorf("%s with %q after %d requests, want 50 after 100", r.Status, r.Answer, r.Usage.Requests)
	}
	if late := strings.Fields(parents(m))[10:]; !strings.Contains(strings.Join(late[50:], " "), "50") || !strings.Contains(strings.Join(late, ""), "-") {
		t.Errorf("the best or the original was dropped: %s", late)
	}
	for _, req := range m.Requests()[3:] {
		if words := lastWords(req); !strings.Contains(words, "best so far scores 50.") || strings.Contains(words, "not pass") {
			t.Fatalf("the model was told %q", words)
		}
	}

	job := timed()
	job.Target = new(80.0)
	if r := run(t, ramify.Runner{Model: ideas(answers), Parallel: 1}, chain.Revise{}, job); r.Answer != "80" || r.Usage.Requests != 2 {
		t.Errorf("got %q after %d requests, want 80 after 2", r.Answer, r.Usage.Requests)
	}
}

func TestImprovingTellsTheModel(t *testing.T) {
	m := ideas("90 80 85 70 75 60")
	r := run(t, ramify.Runner{Model: m, Parallel: 1}, chain.Revise{Attempts: 6}, timed())
	for _, want := range []string{
		"your last change, it helped, from 80 to 70", "lowest score. The original scores 100. The best so far scores 70.",
		"- try 90 (it helped, from 100 to 90)", "- try 75 (it did not help, from 70 to 75)",
	} {
		if got := lastWords(m.Requests()[5]); !strings.Contains(got, want) {
			t.Errorf("told %q, want %q", got, want)
		}
	}
	if len(r.Nodes) != 7 || r.Nodes[1].State != "try 90" {
		t.Errorf("%d nodes, the first with the idea %q", len(r.Nodes), r.Nodes[1].State)
	}
}

func TestAForkedThoughtIsAHint(t *testing.T) {
	for name, job := range map[string]ramify.Job{"direction": timed(), "check": {Problem: "3 + 4?", Check: isSeven}} {
		t.Run(name, func(t *testing.T) {
			s := chain.Revise{Attempts: 3}
			runner := ramify.Runner{Model: ideas("90 80 85"), Parallel: 1, Journal: &ramify.MemoryJournal{}}
			first := run(t, runner, s, job)
			m := ideas("7")
			runner.Model = m
			change := ramify.Change{Edit: ramify.Replace, Thought: "Use a heap."}
			r, err := runner.Fork(t.Context(), s, job, ramify.Fork{From: first.ID, At: "0.0", Change: change})
			if err != nil || r.Answer != "7" || len(m.Requests()) == 0 {
				t.Fatalf("got %q, %v", r.Answer, err)
			}
			for _, req := range m.Requests() {
				if !strings.HasSuffix(lastWords(req), "task: Use a heap.") {
					t.Errorf("told %q", lastWords(req))
				}
			}
		})
	}
}

func TestAHintIsNoAttemptAndComesWithTheOneItReplaces(t *testing.T) {
	job := ramify.Job{Problem: "3 + 4?", Check: isSeven}
	runner := ramify.Runner{Model: modeltest.Script("Answer: 90", "Answer: 80"), Parallel: 1, Journal: &ramify.MemoryJournal{}}
	first := run(t, runner, chain.Revise{Attempts: 2}, job)
	m := modeltest.Script("Answer: 7")
	runner.Model = m
	change := ramify.Change{Edit: ramify.Replace, Thought: "That is too much."}
	fork := ramify.Fork{From: first.ID, At: "0.0.0", Change: change}
	if r, err := runner.Fork(t.Context(), chain.Revise{Attempts: 2}, job, fork); err != nil || r.Answer != "90" {
		t.Fatalf("with no attempt left, the answer is %q (%v)", r.Answer, err)
	}
	if r, err := runner.Fork(t.Context(), chain.Revise{Attempts: 3}, job, fork); err != nil || r.Answer != "7" {
		t.Fatalf("got %q, %v", r.Answer, err)
	}
	if told := lastWords(m.Requests()[0]); !strings.Contains(told, "Answer: 80") || strings.Count(told, change.Thought) != 1 {
		t.Errorf("told %q", told)
	}
}

// slowModel takes a second for a reply and an hour for its third, and notes how many it writes at once.
type slowModel struct {
	mu                sync.Mutex
	calls, open, most int
}

func (m *slowModel) Generate(ctx context.Context, _ *ramify.Request) (*ramify.Response, error) {
	m.mu.Lock()
	m.calls, m.open, m.most = m.calls+1, m.open+1, max(m.most, m.open+1)
	call, wait := m.calls, time.Second
	m.mu.Unlock()
	if call == 3 {
		wait = time.Hour
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open--
	return &ramify.Response{Replies: []ramify.Reply{{Text: fmt.Sprint("Answer: ", 100-call)}}}, ctx.Err()
}

func TestAttemptsOverlap(t *testing.T) {
	is := func(right string) ramify.Job {
		return ramify.Job{Problem: "Guess.", Check: func(_ context.Context, answer string) (string, error) {
			if time.Sleep(time.Second); answer != right {
				return "not " + answer, nil
			}
			return "", nil
		}}
	}
	aimed := timed()
	aimed.Target = new(70.0)
	for _, tt := range []struct {
		name     string
		strategy ramify.Strategy
		job      ramify.Job
		most     int
	}{
		{"a right first answer costs one request", chain.Revise{Eager: true}, is("99"), 1},
		{"a right repair costs one more", chain.Revise{}, is("98"), 1},
		{"eager revisions pass a slow reply", chain.Revise{Eager: true}, is("70"), 4},
		{"so do eager retries", chain.Retry{Eager: true}, is("70"), 4},
		{"and a search with a direction", chain.Revise{}, aimed, 4},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m, began := &slowModel{}, time.Now()
				r := run(t, ramify.Runner{Model: m, Parallel: 4}, tt.strategy, tt.job)
				if r.Status != ramify.Answered || m.most != tt.most || tt.most == 1 && m.calls != len(r.Nodes)-1 || time.Since(began) > time.Minute {
					t.Errorf("%s after %v and %d requests, %d at once", r.Status, time.Since(began), m.calls, m.most)
				}
			})
		})
	}
}

// slowToScore returns a search whose model soon gives some answers, and then ever worse ones.
// Its noisy score takes a second, one at a time, and counts the measurements of each answer.
func slowToScore(answers string, measured map[string]int) (*modeltest.Fake, ramify.Runner, ramify.Job) {
	job, stopwatch := timed(), make(chan struct{}, 1)
	job.Score = func(ctx context.Context, answer string) (float64, string, error) {
		stopwatch <- struct{}{}
		defer func() { <-stopwatch }()
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return 0, "", ctx.Err()
		}
		measured[answer]++
		n, err := strconv.ParseFloat(answer, 64)
		return n + float64(measured[answer]%3)/2, "", err
	}
	for i := range 300 {
		answers += " " + strconv.Itoa(110+i)
	}
	m := ideas(answers)
	return m, ramify.Runner{Parallel: 4, Model: modeltest.Func(func(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
		time.Sleep(time.Duration(req.Seed%1000) * time.Microsecond)
		return m.Generate(ctx, req)
	})}, job
}

func TestASlowScoreConfirmsAGainWithinTheTimeLimit(t *testing.T) {
	for _, tt := range []struct {
		worse int // answers before the good one
		limit time.Duration
	}{{0, 40 * time.Second}, {170, 200 * time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			answers := ""
			for i := range tt.worse {
				answers += strconv.Itoa(1000+i) + " "
			}
			_, runner, job := slowToScore(answers+"80", map[string]int{})
			runner.Budget = ramify.Budget{Time: tt.limit, Requests: 300}
			if r := run(t, runner, chain.Revise{}, job); r.Status != ramify.Answered || r.Answer != "80" {
				t.Errorf("within %v: %s with %q: %s", tt.limit, r.Status, r.Answer, r.Reason)
			}
		})
	}
}

func TestANewBestIsBuiltOnWhileItIsMeasuredAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		measured := map[string]int{}
		m, runner, job := slowToScore("80 90 95", measured)
		r := run(t, runner, chain.Revise{Attempts: 24}, job)
		if r.Answer != "80" || strings.Count(parents(m), "80") < 4 || measured["95"] > 1 {
			t.Errorf("got %q from the parents %s, and the measurements %v", r.Answer, parents(m), measured)
		}
	})
}

// appending is an editor whose edits, "+x", add to an answer.
type appending struct{}

func (appending) Apply(_ context.Context, _ *ramify.Node, from, reply string, _ bool) (chain.Edited, error) {
	if added, ok := strings.CutPrefix(reply, "+"); ok {
		return chain.Edited{Answer: from + added}, nil
	}
	return chain.Edited{Complaint: "It has no edit."}, nil
}
func (appending) Show(answer string) string { return "The file: " + answer }
func (appending) Again() string             { return "Edit it further." }

func TestEditsBuildOnTheirParent(t *testing.T) {
	m := modeltest.Script("+a", "oops", "again", "+b", "+c")
	r := run(t, ramify.Runner{Model: m, Parallel: 1}, chain.Revise{Editor: appending{}}, ramify.Job{
		Problem: "Spell it.",
		Check: func(_ context.Context, answer string) (string, error) {
			if rest, _ := strings.CutPrefix("ab", answer); rest != "" {
				return "It lacks " + rest, nil
			}
			return "", nil
		},
	})
	var told []string
	for _, message := range m.Requests()[3].Messages[2:] {
		told = append(told, message.Content[strings.LastIndexByte(message.Content, '\n')+1:])
	}
	if got := strings.Join(told, "|"); r.Answer != "ab" || got != "The file: a|Edit it further.|again|It has no edit." {
		t.Errorf("got %q, having told the model %q", r.Answer, got)
	}
}

func TestARefusalCostsOneAttempt(t *testing.T) {
	for _, s := range []ramify.Strategy{chain.Revise{}, chain.Retry{}} {
		for refused, want := range []string{"", "7"} { // a refused first request is not sent again
			m := modeltest.Func(func(_ context.Context, req *ramify.Request) (*ramify.Response, error) {
				reply := ramify.Reply{Text: fmt.Sprint("Answer: ", 9-req.Sample)}
				if req.Sample == refused {
					reply = ramify.Reply{Refusal: "No."}
				}
				return &ramify.Response{Replies: []ramify.Reply{reply}}, nil
			})
			r := solve(t, ramify.Runner{Model: m}, s, isSeven)
			if r.Answer != want || r.Usage.Requests != 1+2*refused || !strings.Contains(strings.Join(r.Warnings, ""), "refused") {
				t.Errorf("%T: got %q in %d requests, with the warnings %q", s, r.Answer, r.Usage.Requests, r.Warnings)
			}
		}
	}
}

func TestAStrongerModelLearnsFromTheCheaperOne(t *testing.T) {
	for _, s := range []ramify.Strategy{chain.Revise{}, chain.Retry{}} {
		cheap, strong := modeltest.Script("Answer: 9", "Let me see.\nAnswer:"), modeltest.Script("Answer: 7")
		r := solve(t, ramify.Runner{Model: cheap, Escalate: []ramify.Escalation{{Model: strong, Name: "strong"}}}, s, offBy)
		if !r.Verified || len(cheap.Requests()) != 2 || len(strong.Requests()) != 1 || !strings.Contains(fmt.Sprint(strong.Requests()[0].Messages), "off by +2") {
			t.Errorf("%T: %s after %d cheap requests and then %+v", s, r.Status, len(cheap.Requests()), strong.Requests())
		}
	}
}

func TestARetryIsOneNode(t *testing.T) {
	r := solve(t, ramify.Runner{Model: modeltest.Script("Answer:\n```\none\ntwo\n```")}, chain.Retry{}, nil)
	if len(r.Nodes) != 2 || r.Answer != "one\ntwo" || r.Nodes[1].State != "one" {
		t.Errorf("got %+v", r.Nodes)
	}
}

func TestPatienceCountsTheAttemptsUnderWay(t *testing.T) {
	m := ideas("110 111 112 113 114 115 116 117 118 119 120")
	if r := run(t, ramify.Runner{Model: m, Parallel: 4}, chain.Revise{Patience: 5}, timed()); r.Usage.Requests != 5 {
		t.Errorf("%d requests without a gain, want 5", r.Usage.Requests)
	}
}
