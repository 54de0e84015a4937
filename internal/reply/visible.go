// Package reply reads what a model wrote: an agent's action, a judge's verdict,
// a final answer or a list of steps.
//
// Models decorate and misspell the form they were asked for, so the readers
// accept any form with one clear meaning, and report anything else as
// unreadable instead of guessing. All of them ignore the model's reasoning (see
// [Visible]), take time linear in the text, and are safe for concurrent use.
package reply

import (
	"regexp"
	"slices"
	"strings"
)

const reasoningNames = `(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|seed:think)`

var (
	// The first group matches the start of reasoning; the rest, its end.
	reasoningTag = regexp.MustCompile(`(?i)(<` + reasoningNames + `(?: [\w-]+="[^"<>\n]*")*\s*>|(?-i:\[THINK\])|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis<\|message\|>)` +
		`|</` + reasoningNames + `\s*>|(?-i:\[/THINK\])|◁/think▷|<\|end_of_thought\|>|<\|end\|>\s*<\|start\|>assistant`)
	endOfTurn    = regexp.MustCompile(`<\|(?:im_end|eot_id|eom_id|endoftext|end|return|call)\|>|<end_of_turn>`)
	templateMark = regexp.MustCompile(`<\|channel\|>final<\|message\|>|<\|(?:begin|end)_of_(?:solution|box)\|>`)
	newlines     = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\ufeff", "")

	// Nothing above matches a text that holds none of these.
	signs = []string{"<", "THINK]", "◁", "\r", "\u2028", "\ufeff"}
)

// Visible returns the text outside the model's reasoning, trimmed and with "\n"
// as its line ending.
//
// Reasoning is what stands in <think>, <thinking>, <reasoning> and similar
// tags. A closing tag alone ends reasoning that the prompt opened. Reasoning
// that is never closed runs to the end, so a reply that starts with it gives "".
func Visible(text string) string { return strings.TrimSpace(visible(text)) }

// visible is Visible without the trimming, which would hide whether the last
// line was finished.
func visible(text string) string {
	if !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) }) {
		return text
	}
	text = newlines.Replace(text)
	var kept strings.Builder
	from, openAt := 0, -1 // the first byte not dealt with, and the start of open reasoning
	for _, m := range reasoningTag.FindAllStringSubmatchIndex(text, -1) {
		switch opens := m[2] >= 0; {
		case isQuoted(text, m[0]):
		case opens && openAt < 0:
			openAt = m[0]
		case !opens && openAt < 0:
			kept.Reset()
			from = m[1]
		case !opens:
			kept.WriteString(text[from:openAt])
			from, openAt = m[1], -1
		}
	}
	// In the middle of a sentence, a tag that is never closed is only a word.
	if openAt >= 0 && !midSentence.MatchString(behind(text, openAt)) {
		text = text[:openAt]
	}
	text = templateMark.ReplaceAllString(kept.String()+text[from:], "")
	if m := endOfTurn.FindStringIndex(text); m != nil && !isQuoted(text, m[0]) {
		return text[:m[0]]
	}
	return text
}

var (
	midSentence = regexp.MustCompile(`[\pL\d] $`)
	inArgument  = regexp.MustCompile(`\pL\[[^\]\n]*$`)
	inBrackets  = regexp.MustCompile(`^[^\[\n]*\]`)
)

// isQuoted reports whether the tag at text[i] is talked about, in code or in a
// tool's input, and not used.
func isQuoted(text string, i int) bool {
	before := behind(text, i)
	if strings.HasSuffix(before, " `") || strings.HasSuffix(before, ` "`) || strings.HasSuffix(before, `("`) || strings.HasSuffix(before, `('`) {
		return true
	}
	return inArgument.MatchString(before) && inBrackets.MatchString(ahead(text, i))
}

// window is how far from a word its context is read. The bound keeps reading
// linear however many such words a reply holds.
const window = 120

func behind(text string, i int) string { return text[max(0, i-window):i] }

func ahead(text string, i int) string { return text[i:min(len(text), i+window)] }
