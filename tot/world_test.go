package tot_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
	"github.com/ramify/ramify/tot"
)

type (
	tree     = tot.Tree[string]
	position = tot.Position[string]
	propose  = tot.Propose[string]
	sample   = tot.Sample[string]
	value    = tot.Value[string]
	vote     = tot.Vote[string]
	table    = map[string]string
)

// In these tests a thought names the state that it leads to. Those that begin
// with "bad" break a rule, and those with "win" or "lose" are finished.
var named = tot.Thoughts[string]{
	Start: func(string) (string, error) { return "start", nil },
	Next: func(_, thought string) (string, error) {
		if strings.HasPrefix(thought, "bad") {
			return "", errors.New("against the rules")
		}
		return thought, nil
	},
	Answer: func(s string) (string, bool) {
		if strings.HasPrefix(s, "win") || strings.HasPrefix(s, "lose") {
			return s, true
		}
		return "", false
	},
}

func onlyWins(_ context.Context, answer string) (string, error) {
	if strings.HasPrefix(answer, "win") {
		return "", nil
	}
	return "that loses", nil
}

// A world is what a model believes. Both tables hold lists of words by state.
type world struct {
	next     table // "|" separates the rounds of proposals; the last is repeated
	verdicts table // one for each sample, the last repeated; none means "likely"
}

func nth(list []string, i int) string { return list[min(i, len(list)-1)] }

func (w world) verdict(state string, sample int) string {
	return nth(strings.Fields(cmp.Or(w.verdicts[state], "likely")), sample)
}

var choiceBlock = regexp.MustCompile(`Choice \d+:(?:\n(\S+))+`)

func (w world) reply(req ramify.Request) string {
	switch req.Role {
	case "propose":
		return strings.Join(strings.Fields(nth(strings.Split(w.next[req.State], "|"), req.Sample)), "\n")
	case "sample":
		next := strings.Fields(strings.ReplaceAll(w.next[req.State], "|", " "))
		if len(next) == 0 {
			return ""
		}
		return next[req.Sample%len(next)]
	case "value":
		return w.verdict(req.State, req.Sample)
	}
	var ranks []int
	for _, m := range choiceBlock.FindAllStringSubmatch(req.Messages[1].Content, -1) {
		ranks = append(ranks, slices.Index([]string{"impossible", "likely", "sure"}, w.verdict(m[1], req.Sample)))
	}
	return fmt.Sprintf("The best choice is %d", 1+slices.Index(ranks, slices.Max(ranks)))
}

func (w world) model() *modeltest.Fake { return &modeltest.Fake{Reply: w.reply} }

// judgedBy returns the world's model, with replies in place of its judge's.
func (w world) judgedBy(replies ...string) *modeltest.Fake {
	return &modeltest.Fake{Reply: func(req ramify.Request) string {
		if req.Role == "value" || req.Role == "vote" {
			return nth(replies, req.Sample)
		}
		return w.reply(req)
	}}
}

func solve(t *testing.T, m ramify.Model, tr tree, check ramify.Check) *ramify.Result {
	t.Helper()
	if tr.Thoughts.Next == nil {
		tr.Thoughts = named
	}
	result, err := (&ramify.Runner{Model: m}).Run(t.Context(), tr, ramify.Job{Problem: "Find the way.", Check: check})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// node returns the first node with a thought.
func node(t *testing.T, r *ramify.Result, thought string) ramify.Node {
	t.Helper()
	i := slices.IndexFunc(r.Nodes, func(n ramify.Node) bool { return n.Thought == thought })
	if i < 0 {
		t.Fatalf("no node has the thought %q", thought)
	}
	return r.Nodes[i]
}

// outline lists the nodes below the root as thought=value:fate.
func outline(r *ramify.Result) string {
	var words []string
	for _, n := range r.Nodes[1:] {
		word := n.Thought
		if n.Value != nil {
			word += fmt.Sprintf("=%.2g", *n.Value)
		}
		if n.Fate != "" {
			word += ":" + string(n.Fate)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func requests(m *modeltest.Fake, role string) []ramify.Request {
	return slices.DeleteFunc(m.Requests(), func(req ramify.Request) bool { return req.Role != role })
}

// asked lists the requests of a role as state*samples, sorted.
func asked(m *modeltest.Fake, role string) string {
	var words []string
	for _, req := range requests(m, role) {
		words = append(words, fmt.Sprintf("%s*%d", req.State, req.N))
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func lastMessage(req ramify.Request) string { return req.Messages[len(req.Messages)-1].Content }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s = %q, want it to hold %q", what, got, want)
	}
}
