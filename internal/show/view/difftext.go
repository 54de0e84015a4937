package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/show/screen"
)

// diffNodes is how many differing nodes of each run the text shows.
const diffNodes = 20

// String returns the difference as text for a terminal.
func (d Difference) String() string {
	a, b := d.A.record, d.B.record
	rows := [][]string{{"run", "- " + a.ID, "+ " + b.ID}}
	add := func(name, x, y string) {
		x, y = apart(x, y)
		rows = append(rows, []string{name, cmp.Or(x, "-"), cmp.Or(y, "-")})
	}
	if a.Fork != nil || b.Fork != nil {
		add("fork of", forkOf(a), forkOf(b))
	}
	for _, s := range d.Settings {
		add(s.Name, settingText(s.A), settingText(s.B))
	}
	add("status", Standing(a), Standing(b))
	add("answer", a.Answer, b.Answer)
	rows = append(rows, []string{"used", Spend(a.Usage, a.Elapsed), Spend(b.Usage, b.Elapsed)})
	if d.A.Reused != nil || d.B.Reused != nil {
		add("also reused", d.A.reusedText(), d.B.reusedText())
	}

	if d.PartAt == "" {
		return Table(rows) + fmt.Sprintf("\nThey have the same tree, of %s.\n", Count(d.Shared, "step"))
	}
	return Table(rows) + screen.Safe(fmt.Sprintf("\nThey part at %s, and share %s.\n", d.PartAt, Count(d.Shared, "step"))+
		d.A.text("- ", d.PartAt)+d.B.text("+ ", d.PartAt))
}

func (s Side) reusedText() string {
	if s.Reused == nil {
		return ""
	}
	return Count(s.Reused.Requests, "request") + ", " + Count(s.Reused.Tokens(), "token")
}

// text returns the differing nodes, from the one at which the runs part.
func (s Side) text(mark, partAt string) string {
	var b strings.Builder
	shown := s.Differs
	for i, n := range shown {
		if n.ID == partAt && i >= diffNodes {
			shown = shown[i:]
		}
	}
	shown = shown[:min(len(shown), diffNodes)]
	for _, n := range shown {
		label, lines := n.ID+" ", Step(n)
		if n.Parent == "" {
			lines = []string{cmp.Or(n.Observation, n.State, s.Problem)}
		}
		for line := range strings.SplitSeq(strings.Join(lines, "\n")+judgement(n, s.accepted()), "\n") {
			b.WriteString(strings.TrimRight(mark+label+line, " ") + "\n")
			label = margin(label)
		}
	}
	if more := len(s.Differs) - len(shown); more > 0 {
		fmt.Fprintf(&b, "%sand %d more, which --json lists\n", mark, more)
	}
	if b.Len() == 0 {
		return ""
	}
	return "\n" + b.String()
}

func forkOf(r ramify.Run) string {
	if r.Fork == nil {
		return ""
	}
	return strings.TrimSuffix(r.Fork.From+" at "+r.Fork.At, " at ")
}

func settingText(v any) string {
	if text, ok := v.(string); ok || v == nil {
		return text
	}
	data, _ := json.Marshal(v) // it was decoded from JSON
	return string(data)
}

// apart shortens two texts for a table, so that the place where they differ shows.
func apart(x, y string) (string, string) {
	const width, lead = 48, 12
	a, b := []rune(x), []rune(y)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if x != y && same > width-lead && max(len(a), len(b)) > width {
		x, y = "…"+string(a[same-lead:]), "…"+string(b[same-lead:])
	}
	return Brief(x, width), Brief(y, width)
}
