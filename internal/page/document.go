package page

import (
	"regexp"
	"strings"
	"unicode"
)

// A Document is a page as its format gives it.
type Document struct {
	Title  string
	Blocks []Block
}

// A Block is a heading, a paragraph, a list item or a table's row.
type Block struct {
	Text    string
	Heading bool
	Place   int // the line or the sheet on which it starts, from 1; 0 if unknown
}

var listItem = regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)])\s`)

// Paragraphs splits plain text into blocks, joining the lines that were
// wrapped. Places are line numbers that count from first.
func Paragraphs(text string, first int) []Block {
	var blocks []Block
	lines := strings.Split(text, "\n")
	start := 0
	for i := range lines {
		if i+1 < len(lines) && isWrapped(strings.TrimSpace(lines[i]), strings.TrimSpace(lines[i+1])) {
			continue
		}
		if joined := joinLines(lines[start : i+1]); joined != "" {
			blocks = append(blocks, Block{Text: joined, Place: first + start})
		}
		start = i + 1
	}
	return blocks
}

// isWrapped reports whether next goes on with line. A short line before a
// capital is taken to be an entry of its own, as in an address.
func isWrapped(line, next string) bool {
	const wrapWidth, unspacedWrapWidth = 50, 36
	return line != "" && next != "" && !listItem.MatchString(next) &&
		(len(line) >= wrapWidth || startsLower(next) || len(line) >= unspacedWrapWidth && isUnspaced(lastRune(line)))
}

// joinLines joins lines with a space, unless their script has none.
func joinLines(lines []string) string {
	var joined strings.Builder
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if r := firstRune(line); joined.Len() > 0 && (!isUnspaced(r) || unicode.Is(unicode.Hangul, r)) {
			joined.WriteByte(' ')
		}
		joined.WriteString(line)
	}
	return joined.String()
}

// Columns returns the names for the cells of a table's header. It shortens long ones,
// since every row repeats them.
func Columns(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = Shorten(strings.TrimSpace(cell), maxTitle)
	}
	return names
}

// TableRow writes each cell with its column's name, so that a row can be read alone.
func TableRow(columns, cells []string) string {
	var parts []string
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		if i < len(columns) && strings.TrimSpace(columns[i]) != "" {
			cell = strings.TrimSpace(columns[i]) + ": " + cell
		}
		parts = append(parts, cell)
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.TrimSuffix(strings.Join(parts, "; "), ".") + "."
}
