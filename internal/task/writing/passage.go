package writing

import (
	"errors"
	"regexp"
	"strings"
)

var (
	anyHeading   = regexp.MustCompile(`(?im)^[#*_ ]*passage[*_ ]*(?:[:：][*_]*|$)`)
	paperHeading = regexp.MustCompile("Passage:\n")
	fenceOrRule  = regexp.MustCompile("(?m)^ *(?:```.*|[-*_=]{3,} *)$")
	// opening matches a title, or a line that announces what follows.
	opening = regexp.MustCompile(`^(?:#.*|\*\*.*\*\*|(?i:title|sure|certainly|of course|here)\b.*|.*[:：\pL\pN])$`)
	signOff = regexp.MustCompile(`(?i)\b(hope (you|this|that|it)|let me know|feel free|would you like|(this|the) passage)\b|^[(*]*note\b`)
)

// readPassage returns what follows the last heading, or all of a reply without one.
func readPassage(text string, paper bool) (string, error) {
	heading := anyHeading
	if paper {
		heading = paperHeading
	}
	parts := heading.Split(text, -1)
	passage := strings.TrimSpace(parts[len(parts)-1])
	if !paper {
		passage = withoutChatter(passage)
	}
	if passage == "" {
		return "", errors.New("it holds no passage")
	}
	return passage, nil
}

// withoutChatter drops fences and rules, and a title, lead-in or sign-off that
// would count as a paragraph too many.
func withoutChatter(passage string) string {
	passage = strings.TrimSpace(fenceOrRule.ReplaceAllString(passage, ""))
	parts := blankLine.Split(passage, -1)
	all := len(parts)
	for len(parts) > paragraphs && opening.MatchString(parts[0]) {
		parts = parts[1:]
	}
	for len(parts) > paragraphs && signOff.MatchString(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == all {
		return passage
	}
	return strings.Join(parts, "\n\n")
}
