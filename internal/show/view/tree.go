package view

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/show/screen"
	"github.com/ramify/ramify/internal/spec"
)

// TreeOptions say how to print a tree.
type TreeOptions struct {
	Colour   bool
	PathOnly bool
	ByScore  bool // attempts are listed from the best down, and not in their order
}

// Tree returns a run as text. A star marks the path to the answer, and an only
// child stands right below its parent, so that a chain reads as a transcript.
// Attempts are listed in a table, which takes the tree's place if the run has no other nodes.
func Tree(t *ramify.Tree, opts TreeOptions) string {
	l := newListing(t)
	p := printer{TreeOptions: opts, children: map[string][]ramify.Node{}, onPath: pathIDs(t), accepted: l.accepted}
	for _, n := range t.Nodes {
		if p.onPath[n.ID] || !opts.PathOnly {
			p.children[n.Parent] = append(p.children[n.Parent], n)
		}
	}
	p.field(Title(t.Run), "")
	p.field("problem: ", t.Problem)
	p.optional("after:   ", spec.Of(t.Run).After)
	p.optional("fork of: ", forkOf(t.Run))
	if len(t.Nodes) > 0 {
		p.optional("start:   ", t.Nodes[0].Observation)
	}
	p.WriteString("\n")
	whole := makesAttempts(spec.Of(t.Run))
	if !whole {
		p.below("0", "")
		p.WriteString("\n")
	}
	if whole && len(l.attempts) > 0 || Summary(t.Run).Checked && len(l.attempts) > 1 {
		p.WriteString(l.table(opts, p.onPath))
		p.field(fmt.Sprintf("For one in full: ramify show %s --attempt N", t.ID), "")
		p.WriteString("\n")
	}
	p.field("status:  ", Standing(t.Run))
	p.optional("reason:  ", t.Reason)
	if t.Answer != "" {
		label := "answer:  "
		if t.Direction != "" && t.Status != ramify.Answered && t.Status != ramify.Unsolved {
			label = "best so far: "
		} else if which := attempt(t); which != "" {
			label = which + " attempt: "
		}
		p.field(label, Picture(t.Run, t.Answer))
	} else if best := l.best(); best != nil && t.Direction == "" { // such a run names its best only at its end
		p.field("best so far: ", fmt.Sprintf("attempt %d, with the score %s", l.numbers[best.Node], Score(*best.Score)))
	}
	if t.Pending != nil {
		p.field("waiting: ", t.Pending.Action.String())
	}
	for _, source := range t.Sources() {
		if source.Number > 0 {
			p.field("cites:   ", Cite(source))
		} else {
			p.field("read:    ", Cite(source))
		}
	}
	for _, warning := range t.Warnings {
		p.field("warning: ", warning)
	}
	p.field("used:    ", Spend(t.Usage, t.Elapsed))
	for _, line := range SpendByModel(t.UsageByModel) {
		p.field("         ", line)
	}
	p.optional("version: ramify ", t.Version)
	return p.String()
}

// pathIDs returns the nodes on the path to the answer, as a set.
func pathIDs(t *ramify.Tree) map[string]bool {
	ids := map[string]bool{}
	for _, n := range t.Path() {
		ids[n.ID] = true
	}
	return ids
}

// Picture returns the task's drawing of a state or answer, or the text itself.
func Picture(r ramify.Run, text string) string {
	if draw := (spec.Spec{Task: r.Task}).Kind().Draw; draw != nil {
		return cmp.Or(draw(text), text)
	}
	return text
}

// Step returns the lines of a node: its thought, action and observation.
func Step(n ramify.Node) []string {
	var lines []string
	switch {
	case n.Action != nil && n.Thought != "":
		lines = append(lines, "Thought: "+n.Thought)
	case n.Action == nil && n.Thought == "":
		lines = append(lines, "(nothing)")
	case n.Action == nil:
		lines = append(lines, n.Thought)
	}
	if n.Action != nil {
		lines = append(lines, "Action: "+n.Action.String())
	}
	if n.Observation != "" {
		lines = append(lines, "Observation: "+n.Observation)
	}
	return lines
}

// isSummarized reports whether a node is a whole attempt of many lines, whose state gives its idea in one.
func isSummarized(n ramify.Node) bool {
	return n.Answer != "" && n.Action == nil && strings.Contains(n.Thought, "\n") &&
		n.State != "" && !strings.Contains(n.State, "\n")
}

// judgement words what became of a node, or returns nothing. accepted is the run's word for an answer that passed.
func judgement(n ramify.Node, accepted string) string {
	var parts []string
	switch {
	case n.Score != nil:
		parts = append(parts, "score "+Score(*n.Score))
	case n.Value == nil:
	case len(n.Verdicts) > 0 || math.Round(*n.Value*100)/100 == *n.Value:
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%.2f %s", *n.Value, tally(n.Verdicts))))
	default: // a command's score, whose later digits may be all that tells two attempts apart
		parts = append(parts, fmt.Sprintf("%.6g", *n.Value))
	}
	if n.Model != "" {
		parts = append(parts, n.Model)
	}
	if byPerson(&n) {
		parts = append(parts, "by a person")
	}
	if n.Verified {
		parts = append(parts, accepted)
	}
	if n.Fate != "" {
		parts = append(parts, fmt.Sprintf("%s: %s", n.Fate, Brief(n.Note, 100)))
	}
	if len(parts) == 0 {
		return ""
	}
	return "  [" + strings.Join(parts, "; ") + "]"
}

// tally words verdicts as "sure×2 likely".
func tally(verdicts []string) string {
	counts := map[string]int{}
	var words []string
	for _, v := range verdicts {
		if counts[v]++; counts[v] == 1 {
			words = append(words, v)
		}
	}
	for i, v := range words {
		if counts[v] > 1 {
			words[i] = fmt.Sprintf("%s×%d", v, counts[v])
		}
	}
	return strings.Join(words, " ")
}

type printer struct {
	strings.Builder
	TreeOptions
	children map[string][]ramify.Node
	onPath   map[string]bool
	accepted string
}

func (p *printer) field(label, text string) {
	p.WriteString(screen.Safe(label+strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(label)))) + "\n")
}

func (p *printer) optional(label, text string) {
	if text != "" {
		p.field(label, text)
	}
}

func (p *printer) below(parent, indent string) {
	children := p.children[parent]
	for i, n := range children {
		branch, next := "├─ ", "│  "
		switch {
		case len(children) == 1:
			branch, next = "", ""
		case i == len(children)-1:
			branch, next = "└─ ", "   "
		}
		p.node(n, indent+branch, indent+next)
		p.below(n.ID, indent+next)
	}
}

func (p *printer) node(n ramify.Node, first, rest string) {
	label, style := n.ID+" ", ""
	switch {
	case p.onPath[n.ID]:
		label, style = "* "+label, "\x1b[1;32m"
	case n.Fate != "":
		style = "\x1b[2m"
	}
	text := strings.Join(Step(n), "\n")
	if isSummarized(n) {
		text = n.State
	}
	if len(n.State) <= 60 && !strings.Contains(n.State, "\n") && n.Answer == "" && !strings.Contains(text, n.State) {
		text += "  → " + n.State
	}
	for line := range strings.SplitSeq(screen.Safe(text+judgement(n, p.accepted)), "\n") {
		if line = strings.TrimRight(label+line, " "); p.Colour && style != "" {
			line = style + line + "\x1b[0m"
		}
		p.WriteString(strings.TrimRight(first+line, " ") + "\n")
		first, label = rest, margin(label)
	}
}

// margin returns the spaces that line up further lines below a label. It stops growing
// where the label of a deep node would push them off the screen.
func margin(label string) string { return strings.Repeat(" ", min(len(label), 64)) }
