package view

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/show/screen"
)

// A box is a node as Mermaid and DOT draw it.
type box struct {
	name, parent string   // made up here, so that nothing of the run becomes syntax
	lines        []string // free of control characters, but not yet escaped
	kind         boxKind
}

// A boxKind has its colours in full, so that a diagram reads on a light or a dark page.
type boxKind struct {
	name, fill, line, text string
	dotEdge, mermaidEdge   string // how the line to such a box is drawn
}

var (
	keptBox     = boxKind{"kept", "#ffffff", "#57606a", "#1f2328", "solid", "-->"}
	pathBox     = boxKind{"path", "#dafbe1", "#1a7f37", "#1f2328", "bold", "==>"}
	endedBox    = boxKind{"ended", "#f6f8fa", "#afb8c1", "#656d76", "dashed", "-.->"}
	rejectedBox = boxKind{"rejected", "#ffebe9", "#cf222e", "#656d76", "dashed", "-.->"}
)

const (
	boxWidth = 44  // characters of a line
	boxText  = 170 // characters of a thought, an action or an observation
)

// boxes returns the nodes to draw, parents first. The root shows the problem.
func boxes(t *ramify.Tree, opts TreeOptions) []box {
	onPath, accepted := pathIDs(t), Summary(t.Run).accepted()
	var list []box
	names := map[string]string{}
	for _, n := range t.Nodes {
		b := box{name: fmt.Sprintf("n%d", len(list)), parent: names[n.Parent], kind: keptBox}
		switch {
		case onPath[n.ID] || n.ID == "0":
			b.kind = pathBox
		case opts.PathOnly:
			continue
		case n.Fate == ramify.Rejected:
			b.kind = rejectedBox
		case n.Fate != "":
			b.kind = endedBox
		}
		parts := append([]string{n.ID}, Step(n)...)
		if n.Parent == "" {
			parts = []string{t.Problem}
		} else if isSummarized(n) {
			parts = []string{n.ID, n.State}
		}
		for _, part := range append(parts, judgement(n, accepted)) {
			b.lines = append(b.lines, wrap(screen.Safe(Brief(part, boxText)))...)
		}
		list, names[n.ID] = append(list, b), b.name
	}
	return list
}

// wrap breaks a text into lines of at most boxWidth characters, at spaces where it can.
func wrap(text string) (lines []string) {
	rest := []rune(strings.Map(func(r rune) rune {
		if r == 0xfffe || r == 0xffff { // no SVG may hold these
			return '\ufffd'
		}
		return r
	}, text))
	for len(rest) > 0 {
		end := min(len(rest), boxWidth)
		for i := end; end < len(rest) && i > boxWidth/2; i-- {
			if rest[i] == ' ' {
				end = i
				break
			}
		}
		lines, rest = append(lines, strings.TrimSpace(string(rest[:end]))), rest[end:]
	}
	return lines
}

// dotText escapes a line of a label, in which Graphviz also expands HTML entities.
var dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "<", "&lt;", ">", "&gt;")

// DOT returns the tree of a run in Graphviz's language. Long texts are cut.
func DOT(t *ramify.Tree, opts TreeOptions) string {
	var out strings.Builder
	out.WriteString("digraph run {\n  rankdir=LR;\n" +
		"  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11];\n")
	for _, b := range boxes(t, opts) {
		var label strings.Builder
		for _, line := range b.lines {
			label.WriteString(dotText.Replace(line) + `\l`)
		}
		fmt.Fprintf(&out, "  %s [label=\"%s\", fillcolor=%q, color=%q, fontcolor=%q];\n",
			b.name, &label, b.kind.fill, b.kind.line, b.kind.text)
		if b.parent != "" {
			fmt.Fprintf(&out, "  %s -> %s [color=%q, style=%s];\n", b.parent, b.name, b.kind.line, b.kind.dotEdge)
		}
	}
	return out.String() + "}\n"
}

// Mermaid returns the tree of a run as a Mermaid flowchart. Long texts are cut.
func Mermaid(t *ramify.Tree, opts TreeOptions) string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	for _, kind := range []boxKind{keptBox, pathBox, endedBox, rejectedBox} {
		fmt.Fprintf(&out, "  classDef %s fill:%s,stroke:%s,color:%s\n", kind.name, kind.fill, kind.line, kind.text)
	}
	for _, b := range boxes(t, opts) {
		for i, line := range b.lines {
			b.lines[i] = mermaidText(line)
		}
		fmt.Fprintf(&out, "  %s[\"%s\"]:::%s\n", b.name, cmp.Or(strings.Join(b.lines, "<br>"), " "), b.kind.name)
		if b.parent != "" {
			fmt.Fprintf(&out, "  %s %s %s\n", b.parent, b.kind.mermaidEdge, b.name)
		}
	}
	return out.String()
}

// mermaidLate breaks up what Mermaid acts on even after it has decoded a label, with an
// invisible word joiner: formulas, icons, line breaks and its own marks for character codes.
var mermaidLate = strings.NewReplacer(
	"$", "$\u2060", ":fa-", ":\u2060fa-", `\`, "\\\u2060", "ﬂ°", "ﬂ\u2060°", "¶ß", "¶\u2060ß")

// mermaidText writes all but letters, digits and harmless marks as character codes,
// since within a label Mermaid acts on HTML, Markdown and its own directives.
func mermaidText(line string) string {
	line = mermaidLate.Replace(line)
	var b strings.Builder
	for i, r := range line {
		plain := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(",?'/(", r)
		switch r {
		case '.', ')', '+', '-', '=': // at the start of a line they make lists and headings
			plain = strings.Trim(line[:i], "0123456789") != ""
			plain = plain || r == '.' && i+1 < len(line) && line[i+1] != ' '
		case ' ': // "direction LR" is a statement wherever it stands
			plain = !strings.HasSuffix(line[:i], "direction")
		}
		if plain {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
