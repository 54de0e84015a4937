// Package chain holds the strategies that ask for whole answers: [IO] and [CoT]
// take one reply, [SelfConsistency] takes a majority of several, [Retry] samples
// until the run's check passes, and [Revise] also mends what the check rejects.
package chain

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/ask"
	"github.com/ramify/ramify/internal/prompt"
	"github.com/ramify/ramify/internal/reply"
)

//go:embed prompts
var files embed.FS

var prompts = prompt.Load(files)

// A Prompt says how to ask for an answer and how to read it. The zero value
// suits any problem.
type Prompt struct {
	// Ask returns the request. Nil means a built-in prompt.
	Ask func(problem string) ramify.Request

	// Read returns the answer in a reply, or tells the model what is wrong
	// with it. Nil takes what follows "Answer:".
	Read func(text string) (string, error)

	NoRepair bool // do not send unreadable replies back
}

// IO asks for the answer and nothing else.
type IO struct{ Prompt Prompt }

// Grow implements [ramify.Strategy].
func (s IO) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	return s.Prompt.once(ctx, root, "io")
}

// CoT asks for a chain of thought that ends in the answer.
type CoT struct{ Prompt Prompt }

// Grow implements [ramify.Strategy].
func (s CoT) Grow(ctx context.Context, root *ramify.Node) (*ramify.Node, error) {
	return s.Prompt.once(ctx, root, "cot")
}

func (p Prompt) once(ctx context.Context, root *ramify.Node, role string) (*ramify.Node, error) {
	got, err := p.sample(ctx, root, role, p.request(role, root.Problem(), 1), role == "cot")
	if len(got.ends) == 0 {
		return nil, cmp.Or(err, got.unreadable)
	}
	_, err = got.ends[0].Submit(ctx, got.ends[0].Answer)
	return got.ends[0], err
}

// samples are the chains that some replies became.
type samples struct {
	ends       []*ramify.Node // of the readable ones, each with its Answer
	final      bool           // asking again is useless
	unreadable error          // why there is no end
}

// request returns the request for n replies.
func (p Prompt) request(role, problem string, n int) ramify.Request {
	var req ramify.Request
	if p.Ask != nil {
		req = p.Ask(problem)
	} else {
		req = builtIn(role, problem)
	}
	req.Role, req.N = role, n
	return req
}

// sample adds a chain below parent for each reply: a node to a line if split is
// set, and otherwise one node.
func (p Prompt) sample(ctx context.Context, parent *ramify.Node, name string, req ramify.Request, split bool) (samples, error) {
	repairs := ask.Repairs
	if p.NoRepair {
		repairs = 0
	}
	var failure error
	result, err := ask.Read(ctx, parent, name, req, repairs, func(r ramify.Reply) (*ramify.Node, error) {
		c := growing{req: req, end: parent, split: split}
		if failure == nil {
			failure = c.add(ctx, r)
		}
		if failure != nil {
			return nil, nil // so that nothing more is asked
		}
		answer, complaint := p.read(c.text, req.Role)
		if c.cut {
			complaint = ask.ErrCut
		}
		if complaint != nil {
			c.end.End(ramify.Rejected, complaint.Error())
			return nil, complaint
		}
		c.end.Answer = answer
		return c.end, nil
	})
	result.Values, err = slices.DeleteFunc(result.Values, func(n *ramify.Node) bool { return n == nil }), cmp.Or(failure, err)
	got := samples{ends: result.Values, final: result.Final}
	if result.Complaint != nil {
		got.unreadable = fmt.Errorf("%w: no reply could be read: %w", ask.Cause(result.Complaint), result.Complaint)
	}
	return got, err
}

func builtIn(role, problem string) ramify.Request {
	req := ramify.Request{Messages: prompts.Messages(role, problem), MaxTokens: 2048}
	if role == "cot" {
		// No line of the reasoning begins like the label, so the reply ends with the first answer.
		req.Grammar = `root ::= (([^A\n] | "A" [^n\n] | "An" [^s\n]) [^\n]{0,400} "\n" "\n"?){1,20} "Answer: " [^ \n] [^\x00]*`
	}
	return req
}

func (p Prompt) read(text, role string) (string, error) {
	if p.Read != nil {
		return p.Read(text)
	}
	answer, labelled := reply.Answer(text)
	if answer == "" || !labelled && role == "cot" && strings.Contains(answer, "\n") {
		return "", errors.New(`it must end with a line "Answer:" and the answer`)
	}
	return answer, nil
}
