package edit

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// headerPart matches "#!", a docstring or a paragraph of comment, with the blank lines around it.
	// A directive such as #include is no comment.
	headerPart = regexp.MustCompile(`^\s*(?:#!.*\n|(?s:/\*.*?\*/|[rRuU]?""".*?"""|[rRuU]?'''.*?''')[ \t]*\n|` +
		`(?:(?://.*|(?:#+|--)(?:[ \t].*)?)\n)+)(?:[ \t]*\n)*`)

	markdown = regexp.MustCompile(`(?i)\.(?:mdx?|markdown)$`) // where "#" begins a heading

	// purposes tell apart the parts of a header. The first that matches counts.
	purposes = []*regexp.Regexp{
		shebang:    regexp.MustCompile(`^\s*#!`),
		licence:    regexp.MustCompile(`(?i)copyright|licen[cs]e|©`),
		constraint: regexp.MustCompile(`(?m)^//go:build `),
		docstring:  regexp.MustCompile(`^\s*\w?["']`),
		comment:    regexp.MustCompile(``),
	}
)

const (
	shebang = iota
	licence
	constraint
	docstring
	comment
)

// A part is some of the lines above a file's code, which serve one purpose.
type part struct {
	purpose int
	lines   []string
}

// header splits a file into the parts above its code, and the rest.
func header(lines []string) (parts []part, code []string) {
	text := strings.Join(lines, "\n") + "\n"
	for len(lines) > 0 {
		found := headerPart.FindString(text)
		if found == "" {
			break
		}
		purpose := slices.IndexFunc(purposes, func(r *regexp.Regexp) bool { return r.MatchString(found) })
		n := strings.Count(found, "\n")
		parts, lines, text = append(parts, part{purpose, lines[:n]}), lines[n:], text[len(found):]
	}
	return parts, lines
}

// withHeader puts back each part of a file's header, such as its licence, that a block has nothing in place of.
// A small model starts copying at the first line of code. Where nothing else has changed, the removal is meant.
func withHeader(before, block []string) []string {
	old, oldCode := header(before)
	parts, code := header(block)
	if slices.Equal(code, oldCode) || len(code) == 0 {
		return block
	}
	given, at := slices.Clone(parts), 0
	if len(parts) > 0 && parts[0].purpose == shebang {
		at = 1
	}
	for _, p := range old {
		takesItsPlace := func(other part) bool { // as a copy, or as new words to the same purpose
			return isAmong(p.lines, other.lines) || other.purpose == p.purpose && !isAmong(other.lines, before)
		}
		switch {
		case slices.ContainsFunc(given, takesItsPlace):
			at += 1 + slices.IndexFunc(parts[at:], takesItsPlace)
		case !isAmong(p.lines, block):
			parts, at = slices.Insert(parts, at, p), at+1
		}
	}
	var lines []string
	for _, p := range parts {
		lines = append(lines, p.lines...)
	}
	return append(lines, code...)
}

// isAmong reports whether the first words of a passage are among some lines, as when it has only moved.
func isAmong(passage, lines []string) bool {
	i := slices.IndexFunc(passage, func(line string) bool { return strings.ContainsFunc(line, unicode.IsLetter) })
	return i >= 0 && slices.Contains(lines, passage[i])
}

// withImports puts back all that stands above a file's first definition, if a block begins with that definition
// and changes something below.
func withImports(before, block []string) []string {
	old, given := definitions(before), definitions(block)
	if len(old) == 0 || len(given) == 0 || given[0].start > 0 || given[0].name != old[0].name {
		return block
	}
	top := old[0].start
	if given[0].head == 0 { // its comment stays
		top = old[0].head
	}
	if slices.Equal(block, before[top:]) || isAmong(before[:top], block) {
		return block
	}
	return slices.Concat(before[:top], block)
}
