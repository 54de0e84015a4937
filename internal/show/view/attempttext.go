package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/show/screen"
	"github.com/ramify/ramify/internal/spec"
)

// A listing holds the attempts of a run, each with its node.
type listing struct {
	tree     *ramify.Tree
	attempts []Attempt
	nodes    map[string]*ramify.Node
	numbers  map[string]int // by node, from 1
	accepted string         // the verdict on an attempt that passed
}

func newListing(t *ramify.Tree) listing {
	l := listing{t, AllAttempts(t, nil), byID(t), map[string]int{}, Summary(t.Run).accepted()}
	for i, at := range l.attempts {
		l.numbers[at.Node] = i + 1
	}
	return l
}

// best returns the first attempt with the best score, or nil if none has a score.
func (l listing) best() *Attempt {
	if len(l.attempts) > 0 {
		if at := slices.MinFunc(l.attempts, l.compare); at.Score != nil {
			return &at
		}
	}
	return nil
}

// table returns a row for each attempt that the options keep.
func (l listing) table(opts TreeOptions, onPath map[string]bool) string {
	var scores []float64
	for _, at := range l.attempts {
		if at.Score != nil {
			scores = append(scores, *at.Score)
		}
	}
	digits, attempts := digitsToTellApart(scores), slices.Clone(l.attempts)
	if opts.ByScore {
		slices.SortStableFunc(attempts, l.compare)
	}
	rows := [][]string{{"ATTEMPT", "NODE", "SCORE", "CHANGES", "MODEL", "IDEA", "VERDICT"}}
	for _, at := range attempts {
		n, number, score := l.nodes[at.Node], strconv.Itoa(l.numbers[at.Node]), ""
		if onPath[n.ID] {
			number += " *"
		} else if opts.PathOnly {
			continue
		}
		if at.Score != nil {
			score = roundedScore(*at.Score, digits)
		}
		rows = append(rows, []string{
			number, Brief(n.ID, 24), score, Brief(changesText(at), 40), n.Model, Brief(at.Idea, 48), Brief(l.verdict(n, at.Why), 80),
		})
	}
	for column := len(rows[0]) - 1; column > 0; column-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	return Table(rows)
}

// compare puts better scores first, and none last.
func (l listing) compare(x, y Attempt) int {
	switch a, b := x.Score, y.Score; {
	case a != nil && b != nil && l.tree.Direction == ramify.Minimize:
		return cmp.Compare(*a, *b)
	case a != nil && b != nil:
		return cmp.Compare(*b, *a)
	case a != nil:
		return -1
	case b != nil:
		return 1
	}
	return 0
}

// digitsToTellApart returns the fewest significant digits, from 6 on, with which different scores read differently.
func digitsToTellApart(scores []float64) (digits int) {
	slices.Sort(scores)
	digits = 6
	for i := 1; i < len(scores); i++ {
		if a, b := scores[i-1], scores[i]; Score(a) != Score(b) && roundedScore(a, digits) == roundedScore(b, digits) && digits < 15 {
			digits, i = digits+1, 0
		}
	}
	return digits
}

// roundedScore writes a score with so many significant digits, or all those before its point. One that
// is short as it was measured stays so.
func roundedScore(x float64, digits int) string {
	if Score(x) == strconv.FormatFloat(x, 'g', 8, 64) {
		return Score(x)
	}
	return strconv.FormatFloat(x, 'g', min(max(digits, len(fmt.Sprintf("%.0f", max(x, -x)))), 15), 64)
}

func changesText(at Attempt) string {
	parts := make([]string, len(at.Changes))
	for i, c := range at.Changes {
		parts[i] = strings.TrimSpace(fmt.Sprintf("%s +%d -%d", c.Path, c.Added, c.Removed))
	}
	return strings.Join(parts, ", ")
}

func byPerson(n *ramify.Node) bool { return n.Edit == ramify.Replace || n.Edit == ramify.Insert }

func (l listing) verdict(n *ramify.Node, why string) string {
	var parts []string
	if byPerson(n) {
		parts = append(parts, "by a person")
	}
	switch {
	case n.Fate != "":
		parts = append(parts, fmt.Sprintf("%s: %s", n.Fate, why))
	case n.ID == l.tree.AnswerNode && l.tree.Direction != "":
		parts = append(parts, "best")
	case n.Verified:
		parts = append(parts, l.accepted)
	}
	return strings.Join(parts, "; ")
}

// FindAttempt returns the node of the attempt with a number, counted from 1, and all that is
// known of it as text: first its verdict, then what it changed, then the model's reply.
func FindAttempt(t *ramify.Tree, number int) (*ramify.Node, string, error) {
	l := newListing(t)
	if number < 1 || number > len(l.attempts) {
		return nil, "", spec.Invalid("run %s has %s: ramify show %[1]s lists them", t.ID, Count(len(l.attempts), "attempt"))
	}
	at := l.attempts[number-1]
	n := l.nodes[at.Node]
	var p printer
	p.field(fmt.Sprintf("attempt %d of run %s, at node %s", number, t.ID, n.ID), "")
	p.optional("verdict: ", l.verdict(n, n.Note))
	if at.Score != nil {
		p.field("score:   ", Score(*at.Score))
	}
	p.optional("idea:    ", at.Idea)
	author := "A person"
	if !byPerson(n) {
		author = "The model"
		p.optional("model:   ", cmp.Or(n.Model, spec.Of(t.Run).Model))
	}
	part := func(title, text string) {
		if text != "" {
			p.WriteString("\n" + title + ":\n" + screen.Safe(withLineEnd(text)))
		}
	}
	switch {
	case at.Base != "" && n.Answer != "":
		part(fmt.Sprintf("Changes since attempt %d", l.numbers[at.Base]), cmp.Or(at.Diff, "(none)"))
	case spec.Of(t.Run).Snapshot.ID != "":
		part("Changes to the original", n.Answer)
	default:
		part("Answer", n.Answer)
	}
	part(author+" wrote", n.Thought)
	return n, p.String(), nil
}
