package reply

import (
	"regexp"
	"strings"
)

var (
	heading    = regexp.MustCompile(`^#{1,6}\s+`)
	stepMarker = regexp.MustCompile(`(?i)^(?:(?:next |possible )*(?:step|option|candidate|proposal) ?#?\d* ?[:：)]|(?:step|option) \d+(?:\.| -) |[a-z]\) |\[[ x]\] )\s*`)
	leadIn     = regexp.MustCompile(`(?i)^(?:(?:sure|certainly|of course|okay|ok|alright|absolutely|great)(?: thing)?(?:[!,.]\s*|$))?` +
		`(?:(?:here(?: are|'s|’s| is)|below (?:are|is)|(?:the )?(?:possible )?next steps|i(?:'d be| am|'m) (?:happy|glad) to)\b[^:：]*[:：]?\s*)?`)
	aside = regexp.MustCompile(`(?i)^\(?(?:(?:input|note)\s*[:：]|(?:these|those) (?:are|steps|options)\b|each of these\b|and so on\b|etc\b)`)
)

// Lines returns the candidate steps of a reply that proposes one on each line.
//
// List markers, code fences and emphasis are removed; the sign of a negative
// number and * as multiplication stay. Lines that are no step are dropped:
// headings, lead-ins such as "Here are some next steps:", and offers of help.
func Lines(text string) []string {
	var steps []string
	for line := range strings.SplitSeq(Visible(text), "\n") {
		if step, ok := stepIn(line); ok {
			steps = append(steps, step)
		}
	}
	return steps
}

func stepIn(line string) (string, bool) {
	if isFence(line) {
		return "", false
	}
	line = strings.TrimLeft(strings.TrimSpace(line), "> ")
	isHeading := heading.MatchString(line)
	line = stripEmphasis(unwrap(heading.ReplaceAllString(line, ""), markupPairs))
	step := stepMarker.ReplaceAllString(listItem.ReplaceAllString(line, ""), "")
	if step == line { // what the model put in a list, it meant as a step
		if isHeading && !strings.Contains(line, "=") || filler.MatchString(line) || aside.MatchString(line) {
			return "", false
		}
		step = leadIn.ReplaceAllString(line, "")
	}
	step = unwrap(step, markupPairs, mathPairs)
	return step, strings.ContainsFunc(step, isAlphanumeric) && !strings.HasSuffix(step, ":") && !strings.HasSuffix(step, "：")
}
