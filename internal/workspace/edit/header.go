package edit

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// headerLine matches a line that is blank, "#!", or a comment's. A directive, such as #include, is none.
	headerLine = regexp.MustCompile(`^\s*(?:$|(?://|#|\*)(?:\s|$)|/\*|\*/|#!)`)
	docstring  = regexp.MustCompile(`(?s)^[rRuU]?(?:""".*?"""|'''.*?''')`)
)

// withHeader puts back the top of a source file, such as its licence, if a block begins right below it.
// A small model starts copying at the first line of code, or at the first definition. Where nothing else has
// changed, the removal is meant.
func withHeader(before, block []string) []string {
	top := skipped(before, block)
	if top == 0 || slices.Equal(block, before[top:]) {
		return block
	}
	if strings.ContainsFunc(before[0], unicode.IsLetter) && slices.Contains(block, before[0]) { // it is there, further down
		return block
	}
	return slices.Concat(before[:top], block)
}

// skipped returns how many lines of a source file stand above the place where a block begins, or 0.
func skipped(before, block []string) int {
	old, given := definitions(before), definitions(block)
	if len(old) == 0 || len(block) == 0 {
		return 0
	}
	if len(given) > 0 && given[0].start == 0 && given[0].name == old[0].name {
		if given[0].head == 0 { // its comment stays
			return old[0].head
		}
		return old[0].start
	}
	for i := 0; i < len(before); i++ {
		switch {
		case headerLine.MatchString(before[i]):
		case before[i] == block[0]:
			return i
		default:
			text := docstring.FindString(strings.Join(before[i:], "\n"))
			if text == "" {
				return 0
			}
			i += strings.Count(text, "\n")
		}
	}
	return 0
}
