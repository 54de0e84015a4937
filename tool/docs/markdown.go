package docs

import (
	"html"
	"regexp"
	"strings"
)

var (
	listItem     = regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)])\s`)
	frontMatter  = regexp.MustCompile(`(?s)^---\n(\w[\w-]*:.*?)\n---(?:\n|$)`)
	titleField   = regexp.MustCompile(`(?m)^title:[ \t]*["']?(.*?)["']?[ \t]*$`)
	atxHeading   = regexp.MustCompile(`^#{1,6}\s+(.*?)(?:\s+#+)?$`)
	underline    = regexp.MustCompile(`^(?:={3,}|-{3,})$`)
	tableDivider = regexp.MustCompile(`^[-:| ]*(?:-[: ]*\||\|[: ]*-)[-:| ]*$`)
	comment      = regexp.MustCompile(`(?s)<!--.*?-->`)
	webLink      = regexp.MustCompile(`\[([^\[\]]*)\]\((https?://[^\s()]*)[^()]*\)`)
	otherMarkup  = regexp.MustCompile("`([^`]+)`" + `|!?\[([^\[\]]*)\]\([^()]*\)|\*\*(\S[^*]*)\*\*|\B\*([^\s*](?:[^*]*[^\s*])?)\*\B`)
)

func readText(text string) (document, error) { return document{blocks: paragraphs(text)}, nil }

// paragraphs splits plain text into blocks, joining the lines that were wrapped.
func paragraphs(text string) []block {
	var blocks []block
	lines := strings.Split(text, "\n")
	start := 0
	for i := range lines {
		if i+1 < len(lines) && isWrapped(strings.TrimSpace(lines[i]), strings.TrimSpace(lines[i+1])) {
			continue
		}
		if joined := joinLines(lines[start : i+1]); joined != "" {
			blocks = append(blocks, block{text: joined})
		}
		start = i + 1
	}
	return blocks
}

// isWrapped reports whether next goes on with line. A short line before a
// capital is taken to be an entry of its own, as in an address.
func isWrapped(line, next string) bool {
	const wrapWidth = 50
	return line != "" && next != "" && !listItem.MatchString(next) && (len(line) >= wrapWidth || startsLower(next))
}

// joinLines joins lines with a space, unless their script has none.
func joinLines(lines []string) string {
	var joined strings.Builder
	for _, line := range lines {
		if line = strings.TrimSpace(line); joined.Len() > 0 && !isUnspaced(firstRune(line)) {
			joined.WriteByte(' ')
		}
		joined.WriteString(line)
	}
	return joined.String()
}

func readMarkdown(text string) (document, error) {
	var doc document
	if m := frontMatter.FindStringSubmatch(text); m != nil {
		if title := titleField.FindStringSubmatch(m[1]); title != nil {
			doc.title = title[1]
		}
		text = text[len(m[0]):]
	}
	var r markdownReader
	for line := range strings.SplitSeq(comment.ReplaceAllString(text, ""), "\n") {
		r.readLine(strings.TrimSpace(line))
	}
	r.flush()
	doc.blocks = r.blocks
	return doc, nil
}

type markdownReader struct {
	blocks  []block
	prose   []string // lines that are not yet blocks
	fence   string   // that closes the open code block
	columns []string // of the open table
}

func (r *markdownReader) readLine(line string) {
	if !strings.Contains(line, "|") {
		r.columns = nil
	}
	switch {
	case r.fence != "" && strings.HasPrefix(line, r.fence):
		r.fence = ""
	case r.fence != "":
		r.add(block{text: line})
	case strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"), strings.HasPrefix(line, "~~~"):
		r.fence = line[:len(line)-len(strings.TrimLeft(line, "`~"))]
	case r.columns != nil:
		r.add(block{text: tableRow(r.columns, cells(line))})
	case tableDivider.MatchString(line):
		r.columns = cells(r.takeLastLine())
	case underline.MatchString(line):
		r.add(block{text: stripMarkup(r.takeLastLine()), heading: true})
	case atxHeading.MatchString(line):
		r.add(block{text: stripMarkup(atxHeading.FindStringSubmatch(line)[1]), heading: true})
	default:
		r.prose = append(r.prose, strings.TrimPrefix(line, "> "))
	}
}

func (r *markdownReader) takeLastLine() (line string) {
	if n := len(r.prose); n > 0 {
		line, r.prose = r.prose[n-1], r.prose[:n-1]
	}
	return line
}

func (r *markdownReader) add(b block) {
	r.flush()
	if b.text != "" {
		r.blocks = append(r.blocks, b)
	}
}

func (r *markdownReader) flush() {
	for _, b := range paragraphs(strings.Join(r.prose, "\n")) {
		r.blocks = append(r.blocks, block{text: stripMarkup(b.text)})
	}
	r.prose = nil
}

// stripMarkup keeps the address of a link to the web, which may be what is asked for.
func stripMarkup(text string) string {
	return html.UnescapeString(otherMarkup.ReplaceAllString(webLink.ReplaceAllString(text, "$1 ($2)"), "$1$2$3$4"))
}

func cells(row string) []string {
	return strings.Split(strings.TrimSuffix(strings.TrimPrefix(stripMarkup(row), "|"), "|"), "|")
}

// tableRow writes each cell with its column's name, so that a row can be read alone.
func tableRow(columns, cells []string) string {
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
