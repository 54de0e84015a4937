package reply

import (
	"regexp"
	"strings"
)

var (
	preface   = regexp.MustCompile(`(?i)^(?:(?:sure|certainly|of course|okay|ok)[,.!] ?)?(?:(?:here(?:'s| is| are)|the \w+(?: \w+)* (?:is|would be))\b.*:)?\s*$`)
	dataField = regexp.MustCompile(`^\s*(?:- |// |# )?(?:final_?)?(?:answer|finish)\w*:`)
	codePairs = []pair{{"**", "**"}, {"```", "```"}, {"`", "`"}}
)

// Candidate returns the answer in a reply for a program to check: what follows
// the last "Answer:" label, or else the last code block, or else the reply less
// the chat around it. Unlike [Answer], it leaves quotes, dollar signs, asterisks
// and blank lines as they are, since they may be code.
func Candidate(text string) string {
	text = Visible(text)
	body, labelled := afterAnswerLabel(text)
	// Among other lines, a label that is written like a field or a variable is part of the candidate.
	if line := text[strings.LastIndexByte(strings.TrimRight(text[:max(len(text)-len(body), 0)], " \n"), '\n')+1:]; labelled {
		labelled = !dataField.MatchString(line) || line == text && !strings.Contains(text, "\n")
	}
	if !labelled {
		if blocks := codeBlocks(text); len(blocks) > 0 {
			return chooseBlock(blocks)
		}
		body = text
		if answer := boxedAnswer(text); answer != "" {
			return answer
		}
	}
	first, rest := cutLine(strings.TrimSpace(body))
	if preface.MatchString(first) && !isBlank(rest) {
		body = rest
	}
	if code, _, found, _ := cutFence(body); found {
		return code
	}
	if code, _, found, _ := cutFence(rest); found && strings.HasSuffix(first, ":") {
		return code
	}
	if !labelled && !strings.Contains(text, "\n") && answerIs.MatchString(text) {
		return statedAnswer(text)
	}
	var kept []string
	for line := range strings.SplitSeq(strings.TrimSpace(body), "\n") {
		talk := filler.MatchString(line) || explanation.MatchString(line) && line != "---"
		// A sentence set apart from a first line that is none only comments on it.
		comment := len(kept) == 2 && isBlank(kept[1]) && sentence.MatchString(line) && !sentence.MatchString(kept[0]) && !strings.HasSuffix(kept[0], ",")
		if len(kept) > 0 && (talk || comment) {
			break
		}
		kept = append(kept, line)
	}
	if body = unwrap(strings.Join(kept, "\n"), codePairs); body == "" && labelled { // "Answer:" came after the code
		if blocks := codeBlocks(text); len(blocks) > 0 {
			return chooseBlock(blocks)
		}
	}
	return body
}

func codeBlocks(text string) []string {
	var blocks []string
	for text != "" {
		if code, rest, found, _ := cutFence(text); found {
			blocks, text = append(blocks, code), rest
		} else {
			_, text = cutLine(trimLeft(text))
		}
	}
	return blocks
}

// chooseBlock takes the last block, which corrects the earlier ones, unless it
// is so much shorter that it can only show their use or their output.
func chooseBlock(blocks []string) string {
	chosen := blocks[0]
	for _, block := range blocks[1:] {
		if 2*len(block) > len(chosen) {
			chosen = block
		}
	}
	return chosen
}
