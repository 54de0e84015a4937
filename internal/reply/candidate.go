package reply

import (
	"regexp"
	"strings"
)

var (
	preface = regexp.MustCompile(`^(?i:(?:sure|certainly|of course|okay|ok)\b[,.!]? ?)?` +
		`(?:[Hh]ere(?:['’]s| is| are)\b[^:]*:|\p{Lu}[\p{Ll}'’]*,?(?: [\pL'’,-]+){2,}:)?\s*$`)
	inlinePreface = regexp.MustCompile(`^(?i:(?:sure|certainly|of course|okay|ok)[,.!] )?Here(?:['’]s| is| are)\b[\pL ]*: `)
	spanInProse   = regexp.MustCompile("^\\p{Lu}[\\pL'’!,. ]*(?:\\bis|\\bbe|\\buse|[Tt]ry|:) `([^`\n]+)`(?:[.!]?$|[.,] [^`]*$)")
	proseStart    = regexp.MustCompile(`^\p{Lu}?[\p{Ll}'’]+,? [\p{Ll}'’]+,? \p{Ll}+[^;={}]*$`)
	comment       = regexp.MustCompile(`^\(?(?:This|It|That|These|Because|Since|Which|Here|The (?:query|regex|regular|pattern|code|function|command|expression|answer|above))\b.* `)
	field         = regexp.MustCompile(`(?m)^\s*(?:- )?["\w-]+\s*[:=]`)
	lowerLabel    = regexp.MustCompile(`^\s*(?:- |// |# )?(?:final_?)?(?:answer|finish)\w*:`)
	showsUse      = regexp.MustCompile(`(?i)\b(?:usage|use it|examples?|outputs?|results?|prints?|returns?|to (?:test|run)|tests?|call it)\b[^.]*:\W*$`)
	correction    = regexp.MustCompile(`(?i)\b(?:correct(?:ed|ion)?|fixed|final|rather|instead|better|revised)\b`)
	codePairs     = []pair{{"**", "**"}, {"```", "```"}, {"`", "`"}}
)

// Candidate returns the answer in a reply for a program to check: what follows
// the last "Answer:" label, or else a code block, or else the reply less the chat
// around it. Unlike [Answer], it leaves quotes, dollar signs, asterisks and blank
// lines as they are, since they may be code.
func Candidate(text string) string {
	text = Visible(text)
	if body, labelled := candidateLabel(text); labelled {
		if answer := withoutChat(body, true); answer != "" {
			return answer
		}
	}
	if block, found := chooseBlock(text); found {
		return block
	}
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	switch {
	case boxedAnswer(text) != "":
		return boxedAnswer(text)
	case answerIs.MatchString(lastLine) && !strings.Contains(lastLine, "`") && (lastLine == text || sentence.MatchString(lastLine)):
		if answer := statedAnswer(lastLine); answer != "" {
			return answer
		}
	}
	return withoutChat(text, false)
}

// FinishInput returns what stands in an agent's finish[…] up to its last bracket,
// for an answer that may hold brackets of its own. It reports false if that is not
// how the text ends its call, or if the input is a string or an object.
func FinishInput(text string) (string, bool) {
	text = ownText(Visible(text))
	at := strings.Index(strings.Map(asciiLower, text), finish+"[")
	if at < 0 {
		return "", false
	}
	input := text[at+len(finish)+1:]
	if line, _ := cutLine(input); strings.HasSuffix(line, "]") && strings.Count(line, "]") > strings.Count(line, "[") {
		input = line
	}
	input, closed := strings.CutSuffix(strings.TrimSpace(input), "]")
	return input, closed && !strings.HasPrefix(input, `"`) && !strings.HasPrefix(input, `{"answer"`)
}

func asciiLower(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// candidateLabel returns what follows the last label of an answer, unless that label
// is part of the candidate: inside its code block, or one of its fields.
func candidateLabel(text string) (string, bool) {
	body, labelled := afterAnswerLabel(text)
	if !labelled {
		return "", false
	}
	before := strings.TrimRight(text[:max(len(text)-len(body), 0)], " \n")
	start := strings.LastIndexByte(before, '\n') + 1
	_, later := cutLine(body)
	if strings.Count(before, "```")%2 == 1 { // only a reply that is fenced as a whole ends in its label
		inner, _ := cutLine(body)
		return inner, readLabel(before[start:]).kind == answerLabel && trimLeft(before[start:]) == before[start:] && isFence(later) && strings.HasPrefix(text, "```\n")
	}
	if m := closingTag.FindStringIndex(body); m != nil && strings.HasSuffix(before, ">") {
		return body[:m[0]], true
	}
	return body, !lowerLabel.MatchString(before[start:]) || !field.MatchString(before[:start]+later)
}

// withoutChat returns text less what introduces it and what comments on it.
func withoutChat(text string, labelled bool) string {
	text = strings.TrimSpace(text)
	first, rest := cutLine(text)
	if _, _, fenced, _ := cutFence(rest); !isBlank(rest) && (preface.MatchString(first) || fenced && strings.HasSuffix(first, ":")) {
		text = strings.Trim(rest, "\n")
	}
	if code, _, found, _ := cutFence(text); found {
		return code
	}
	lines := strings.Split(text[len(inlinePreface.FindString(text)):], "\n")
	isText := proseStart.MatchString(lines[0]) || strings.HasSuffix(lines[0], ",")
	endsInProse := strings.ContainsAny(text[max(len(text)-1, 0):], ".!?")
	for i := 1; i < len(lines); i++ {
		line := lines[i]
		setApart := labelled && i == 2 && isBlank(lines[1]) && sentence.MatchString(line)
		if filler.MatchString(line) || strings.HasPrefix(strings.TrimLeft(line, "*#_ "), "Explanation") ||
			endsInProse && !isText && (setApart || comment.MatchString(line) || explanation.MatchString(line)) {
			lines = lines[:i]
		}
	}
	text = strings.TrimSpace(strings.Join(lines, "\n"))
	if m := spanInProse.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return unwrap(text, codePairs)
}

// CodeBlocks returns the content of each code block in text.
func CodeBlocks(text string) []string {
	var blocks []string
	eachBlock(text, func(_, code string) { blocks = append(blocks, code) })
	return blocks
}

// eachBlock calls f with each code block, and the line of text before it.
func eachBlock(text string, f func(intro, code string)) {
	for intro := ""; text != ""; {
		if code, rest, found, _ := cutFence(text); found {
			f(intro, code)
			intro, text = "", rest
		} else {
			intro, text = cutLine(trimLeft(text))
		}
	}
}

// chooseBlock takes the last block, which corrects the earlier ones, unless its
// introduction or its shortness says that it shows their use or their output.
func chooseBlock(text string) (chosen string, found bool) {
	eachBlock(text, func(intro, code string) {
		if !found || correction.MatchString(intro) || !showsUse.MatchString(intro) && 2*len(code) > len(chosen) {
			chosen, found = code, true
		}
	})
	return chosen, found
}
