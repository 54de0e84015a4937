package reply

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Move is one turn in an environment: a command, a thought, or both.
type Move struct {
	Thought string
	Command string
	AtEnd   bool // the command runs to the end of the text
}

var (
	bracketCommand = regexp.MustCompile(`(?s)^(\pL[\pL\d_-]*) ?\[(.*)\][.\s]*$`)
	openCommand    = regexp.MustCompile(`^\pL[\pL\d_-]*\[[^\]]*$`)
	thinkCommand   = regexp.MustCompile(`(?is)^think(?: ?\[(.*?)\]?|[:：](.*))\s*$`)
	prose          = regexp.MustCompile(`(?i)^(?:i|i'm|i'll|let|let's|we|you|the|there|it|this|sure|ok|okay|sorry|first|now|next)\b.* |[:?]$|[.!?] \pL`)
)

// SplitCommand returns the parts of a command that is written as name[input].
func SplitCommand(command string) (name, input string, ok bool) {
	m := bracketCommand.FindStringSubmatch(command)
	if m == nil {
		return "", "", false
	}
	return m[1], m[2], true
}

// ReadMove returns the first command in text with the thought before it, or a
// thought alone. A command follows "Action:" or ">", or stands on a line of its
// own; a thought follows "Thought:" or "think:", or is written think[…]. A command
// that is one of the valid ones but for letter case or a full stop is given their spelling.
//
// The error is a sentence for the model that says what to mend.
func ReadMove(text string, valid []string) (Move, error) {
	text = narrowLabels(visible(text))
	own := ownText(text)
	var thoughts []string
	var loose *Move // an unlabelled line that may be the command
	thinking, expecting := false, false
	for rest := own; rest != ""; {
		var line string
		line, rest = cutLine(rest)
		if line = strings.TrimSpace(line); line == "" || isFence(line) || strings.EqualFold(line, "OK.") {
			continue
		}
		marked := expecting || strings.HasPrefix(line, ">")
		l := readLabel(line)
		if expecting = false; l.kind == thoughtLabel {
			thoughts, thinking = append(thoughts, l.strip(line)), true
			continue
		} else if l.kind == actionLabel || l.kind == answerLabel {
			line, marked = l.strip(line), true
		}
		command, thought := cleanCommand(line, valid)
		if m := thinkCommand.FindStringSubmatch(command); m != nil {
			thoughts, thinking = append(thoughts, strings.TrimSpace(m[1]+m[2])), true
			continue
		}
		move := Move{Command: command, AtEnd: rest == "" && len(own) == len(text) && !strings.HasSuffix(text, "\n") && !strings.HasSuffix(command, "]")}
		move.Thought = strings.TrimSpace(strings.Join(append(thoughts, thought), "\n"))
		switch {
		case command == "":
			expecting = marked
		case marked && noAction.MatchString(command) && strings.ContainsFunc(command, unicode.IsLetter) && !slices.Contains(valid, command):
		case marked && openCommand.MatchString(command):
			return Move{}, errors.New("Your action is incomplete: its bracket is not closed. " + writeMove)
		case marked:
			return move, nil
		case loose == nil && (slices.Contains(valid, command) || bracketCommand.MatchString(command) || command[0] == '{'),
			loose == nil && !thinking && len(thoughts) == 0 && !prose.MatchString(command) && !openCommand.MatchString(command):
			loose = &move
		default:
			thoughts = append(thoughts, line)
		}
	}
	thought := strings.TrimSpace(strings.Join(thoughts, "\n"))
	switch {
	case loose != nil:
		return *loose, nil
	case thinking && thought != "":
		return Move{Thought: thought}, nil
	}
	return Move{}, errors.New("Your reply has no action. " + writeMove)
}

const writeMove = "Write Action: and one command"

// cleanCommand returns the command that a line stands for, and any thought that
// an object holds beside it.
func cleanCommand(line string, valid []string) (command, thought string) {
	command = unwrap(closingTag.ReplaceAllString(strings.TrimLeft(line, "> "), ""), markupPairs, quotePairs)
	if v, rest, ok := cutLiteral(command); ok && v.open == '{' && isBlank(rest) {
		said, _ := v.field(thoughtKeys...)
		if action, found := v.field("action", "command"); found && action.quoted && len(v.items) == 1+min(len(said.key), 1) {
			command, thought = action.text, said.text
		}
	}
	if name, input, ok := SplitCommand(command); ok {
		command = name + "[" + input + "]"
	}
	if slices.Contains(valid, command) {
		return command, thought
	}
	for _, v := range valid {
		if strings.EqualFold(v, strings.Join(strings.Fields(strings.TrimRight(command, ".!")), " ")) {
			return v, thought
		}
	}
	return command, thought
}
