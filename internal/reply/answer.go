package reply

import (
	"regexp"
	"strings"
)

var (
	inlineAnswer = regexp.MustCompile(`(?i)(?:[.!?,]\s+|[。！？，])(\**(?:(?:(?:my|the) )?final answer|answer|最终答案|答案)\**[:：])|(<(?:final_)?answer>)`)
	answerIs     = regexp.MustCompile(`(?i)\b(?:the|my) (?:final |correct )?answer (?:is|would be)\b(?:\*\*)?:?(?:\*\*)?|答案是：?`)
	answerEnd    = regexp.MustCompile(`[.!]\s+\p{Lu}|。|,? (?:because|since)\b`)
	abbreviated  = regexp.MustCompile(`(?:\b\pL|\b(?:Mr|Mrs|Ms|Dr|St|Mt|Jr|Sr|Inc|vs))$`)
	explanation  = regexp.MustCompile(`(?i)^[\s*_#(]*(?:(?:explanation|note|check|verification|reason|confidence)[*_]*(?:[:：]|$)|this (?:is because|works|uses|follows)\b|---)`)
	sentence     = regexp.MustCompile(`^\(?\p{Lu}\p{Ll}*[ ,'].*[.!:]\)?$`)
)

// Answer returns the bare answer of a reply that was asked to end in one.
//
// That is what follows the last "Answer:" or "Final Answer:" label, or else the
// last \boxed{}, or else the last "the answer is". It may be several lines, such
// as a list or the content of a code block; talk after a short answer is left
// out. A reply with none of these is returned whole, with labelled false.
func Answer(text string) (answer string, labelled bool) {
	text = Visible(text)
	for _, read := range []func(string) string{labelledAnswer, boxedAnswer, statedAnswer} {
		if answer = read(text); answer != "" {
			return answer, true
		}
	}
	return text, false
}

func labelledAnswer(text string) string {
	body, labelled := afterAnswerLabel(text)
	if !labelled {
		return ""
	}
	body, _ = section(body, true)
	return bareAnswer(body)
}

// afterAnswerLabel returns all that follows the last label of an answer.
func afterAnswerLabel(text string) (string, bool) {
	var last label
	lastAt, fenced, lastFenced := 0, false, false
	for rest := text; rest != ""; {
		line, next := cutLine(rest)
		at := len(text) - len(rest)
		rest = next
		if isFence(line) {
			fenced = !fenced
		}
		l := readLabel(line)
		if m := inlineAnswer.FindStringSubmatchIndex(line); l.kind != answerLabel && m != nil {
			start := max(m[2], m[4])
			l, at = readLabel(line[start:]), at+start
		}
		// A label in the answer's own code block is code.
		if l.kind == answerLabel && (!fenced || last.kind == noLabel || lastFenced) {
			last, lastAt, lastFenced = l, at, fenced
		}
	}
	if last.kind == noLabel {
		return "", false
	}
	return last.strip(text[lastAt:]), true
}

// bareAnswer returns the answer that body starts with.
func bareAnswer(body string) string {
	if code, _, found, _ := cutFence(body); found {
		return code
	}
	first, rest := cutLine(strings.TrimSpace(body))
	if code, _, found, _ := cutFence(rest); found && strings.HasSuffix(first, ":") {
		return code
	}
	if next, _ := cutLine(trimLeft(rest)); standsAlone(first, next, strings.HasPrefix(rest, "\n")) {
		return unwrap(first, markupPairs, mathPairs)
	}
	var kept []string
	for line := range strings.SplitSeq(strings.TrimSpace(body), "\n") {
		if len(kept) > 0 && (filler.MatchString(line) || explanation.MatchString(line)) {
			break
		}
		kept = append(kept, line)
	}
	return unwrap(strings.Join(kept, "\n"), markupPairs, mathPairs)
}

// standsAlone reports whether first is the whole answer, and the line after it talk.
func standsAlone(first, next string, newParagraph bool) bool {
	const proseLength = 100 // a longer line is the first paragraph of a text
	first = strings.TrimSpace(first)
	if len(first) > proseLength || strings.HasSuffix(first, ":") || strings.HasSuffix(first, ",") || listItem.MatchString(first) {
		return false
	}
	return newParagraph || sentence.MatchString(next) && !sentence.MatchString(first)
}

func boxedAnswer(text string) string {
	i := strings.LastIndex(text, `\boxed{`)
	if i < 0 {
		return ""
	}
	inner, _, _ := cutBrackets(text[i+len(`\boxed`):])
	return unwrap(inner, mathPairs)
}

func statedAnswer(text string) string {
	matches := answerIs.FindAllStringIndex(text, -1)
	if matches == nil {
		return ""
	}
	m := matches[len(matches)-1]
	if condition.MatchString(strings.ToLower(clauseBefore(text, m[0]))) {
		return ""
	}
	line, rest := cutLine(text[m[1]:])
	if isBlank(line) {
		return bareAnswer(rest)
	}
	line = " " + trimLeft(line)
	for _, end := range answerEnd.FindAllStringIndex(line, -1) {
		if line[end[0]] != '.' || !abbreviated.MatchString(behind(line, end[0])) || len(strings.TrimSpace(line[:end[0]])) == 1 {
			line = line[:end[0]]
			break
		}
	}
	if line = strings.TrimSpace(line); strings.Count(line, "**") == 1 && strings.HasSuffix(strings.TrimSuffix(line, "."), "**") {
		line = strings.Replace(line, "**", "", 1)
	}
	return unwrap(strings.TrimSuffix(line, "."), markupPairs, mathPairs, quotePairs)
}
