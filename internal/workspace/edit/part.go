package edit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	packageClause = regexp.MustCompile(`^package [\w.]+;?\s*(?://.*)?$`)

	// definitionLine finds the receiver, if any, and the name of a function or a type.
	definitionLine = regexp.MustCompile(`^\s*(?:(?:export|default|async|pub(?:\(\w+\))?|public|private|static|local) )*` +
		`(?:def|class|func|function|fn|struct|enum|type) +(?:\(\w* *\*?(\w+)[^)]*\) *)?(\w+)`)
	preambleLine = regexp.MustCompile(`^\s*(?:@|#|//|/\*|\*)`) // a comment, a decorator or an attribute
	closingLine  = regexp.MustCompile(`^\s*(?:[)\]{}]|end\b)`)
)

// A definition is a function or a type. Its lines are those from head to end, and its comment begins at start.
type definition struct {
	name             string
	start, head, end int
}

// definitions lists the definitions in some lines, each before those that it holds. It goes by their indentation.
func definitions(lines []string) (found []definition) {
	for i, line := range lines {
		m := definitionLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		d, depth := definition{name: m[1] + "." + m[2], start: i, head: i, end: i + 1}, len(indentOf(line))
		for d.start > 0 && preambleLine.MatchString(lines[d.start-1]) {
			d.start--
		}
		for j := i + 1; j < len(lines); j++ {
			if own := len(indentOf(lines[j])); own == len(lines[j]) {
				continue
			} else if own < depth || own == depth && !closingLine.MatchString(lines[j]) {
				break
			}
			d.end = j + 1
		}
		found = append(found, d)
	}
	return found
}

func withName(all []definition, name string) []definition {
	return slices.DeleteFunc(slices.Clone(all), func(d definition) bool { return d.name != name })
}

// disjoint reports whether two texts each define something, and nothing in common.
func disjoint(a, b string) bool {
	own, others := definitions(split(a).lines), definitions(split(b).lines)
	return len(own) > 0 && len(others) > 0 && !slices.ContainsFunc(own, func(d definition) bool { return has(others, d) })
}

// redefines reports whether a block begins with something that a file defines, and is no quotation of that.
func redefines(block, text string) bool {
	given := definitions(split(block).lines)
	return len(given) > 0 && has(definitions(split(text).lines), given[0]) && sharedLines(block, text) < 1
}

func has(all []definition, d definition) bool { return len(withName(all, d.name)) > 0 }

// replaceWhole returns a file's lines after a block that should be all of it. Models often write only the functions
// that change. Those take the place of their namesakes, so that the rest is not lost.
func replaceWhole(before, block []string, unsure bool) ([]string, error) {
	const remedy = "Write its path on a line of its own, then the whole file from its first line to its last; or use a SEARCH/REPLACE block"
	if line := elided(before, block); line != "" {
		return nil, fmt.Errorf("the line %q leaves out a part of the file. %s", line, remedy)
	}
	lacking := partLacks(before, block, unsure)
	if lacking == "" {
		return withImports(before, block), nil
	}
	if spliced := splice(before, block); spliced != nil {
		return spliced, nil
	}
	if !unsure && !packageClause.MatchString(lacking) { // it may be just what it says
		return block, nil
	}
	return nil, fmt.Errorf("the block is only a part of the file, since it lacks the line %q. %s", lacking, remedy)
}

// partLacks returns a line of a file which shows that a block is only a part of it, or "". A block may drop
// a definition if it begins as the file does, or has its path above it and does not begin in the file's middle.
func partLacks(before, block []string, unsure bool) string {
	if i := slices.IndexFunc(before, packageClause.MatchString); i >= 0 {
		if slices.ContainsFunc(block, packageClause.MatchString) {
			return ""
		}
		return before[i]
	}
	old, given := definitions(before), definitions(block)
	gone := slices.IndexFunc(old, func(d definition) bool { return !has(given, d) })
	if gone < 0 {
		return ""
	}
	first, opening := slices.IndexFunc(block, isCode), slices.IndexFunc(before, isCode)
	if len(given) > 0 && given[0].head == first && has(old, given[0]) {
		unsure = unsure || withName(old, given[0].name)[0].head > opening
	} else if first >= 0 && block[first] == before[opening] {
		unsure = false
	}
	if unsure {
		return before[old[gone].head]
	}
	return ""
}

func isCode(line string) bool {
	return strings.TrimSpace(line) != "" && !preambleLine.MatchString(line)
}

// splice puts each definition of a block in the place of the one with its name, and a new one after the one before
// it. It returns nil if a place is not clear, or if the block holds anything else.
func splice(lines, block []string) []string {
	var last definition // where the one before went
	done := 0
	for _, d := range definitions(block) {
		if d.head < done {
			continue // it is inside the one before
		}
		place := definition{start: last.end, head: last.head, end: last.end}
		switch places := withName(definitions(lines), d.name); {
		case len(places) > 1, len(places) == 0 && done == 0, slices.ContainsFunc(block[done:d.head], isCode):
			return nil
		case len(places) == 0:
			d.start = done // with the blank lines before it
		case d.start == d.head: // its comment stays
			place = places[0]
			place.start = place.head
		default:
			place = places[0]
		}
		from, to := indentOf(block[d.head]), indentOf(lines[place.head])
		lines = slices.Concat(lines[:place.start], mapped(block[d.start:d.end], func(line string) string {
			if line == "" {
				return ""
			}
			return to + strings.TrimPrefix(line, from)
		}), lines[place.end:])
		last, done = definition{head: place.start + d.head - d.start, end: place.start + d.end - d.start}, d.end
	}
	if done == 0 || slices.ContainsFunc(block[done:], isCode) {
		return nil
	}
	return lines
}
