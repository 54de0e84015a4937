package docs

import (
	"html"
	"regexp"
	"strings"

	"github.com/ramify/ramify/internal/page"
)

var (
	frontMatter  = regexp.MustCompile(`(?s)^---\n(\w[\w-]*:.*?)\n---(?:\n|$)`)
	titleField   = regexp.MustCompile(`(?m)^title:[ \t]*["']?(.*?)["']?[ \t]*$`)
	atxHeading   = regexp.MustCompile(`^#{1,6}\s+(.*?)(?:\s+#+)?$`)
	underline    = regexp.MustCompile(`^(?:={3,}|-{3,})$`)
	tableDivider = regexp.MustCompile(`^[-:| ]*(?:-[: ]*\||\|[: ]*-)[-:| ]*$`)
	comment      = regexp.MustCompile(`(?s)<!--.*?-->`)
	webLink      = regexp.MustCompile(`\[([^\[\]]*)\]\((https?://[^\s()]*)[^()]*\)`)
	otherMarkup  = regexp.MustCompile("`([^`]+)`" + `|!?\[([^\[\]]*)\]\([^()]*\)|\*\*(\S[^*]*)\*\*|\B\*([^\s*](?:[^*]*[^\s*])?)\*\B`)
)

func readMarkdown(text string) (page.Document, error) {
	var doc page.Document
	if m := frontMatter.FindStringSubmatch(text); m != nil {
		if title := titleField.FindStringSubmatch(m[1]); title != nil {
			doc.Title = title[1]
		}
		text = lineEnds(m[0]) + text[len(m[0]):]
	}
	var r markdownReader
	for line := range strings.SplitSeq(comment.ReplaceAllStringFunc(text, lineEnds), "\n") {
		r.line++
		r.readLine(strings.TrimSpace(line))
	}
	r.flush()
	doc.Blocks = r.blocks
	return doc, nil
}

// lineEnds stands in for text that is left out, so that later lines keep their numbers.
func lineEnds(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }

type markdownReader struct {
	line    int // the number of the line being read
	start   int // that of the first line of prose
	blocks  []page.Block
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
		r.add(page.Block{Text: line})
	case strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"), strings.HasPrefix(line, "~~~"):
		r.fence = line[:len(line)-len(strings.TrimLeft(line, "`~"))]
	case r.columns != nil:
		r.add(page.Block{Text: page.TableRow(r.columns, cells(line))})
	case tableDivider.MatchString(line):
		r.columns = page.Columns(cells(r.takeLastLine()))
	case underline.MatchString(line):
		r.add(page.Block{Text: stripMarkup(r.takeLastLine()), Heading: true})
	case atxHeading.MatchString(line):
		r.add(page.Block{Text: stripMarkup(atxHeading.FindStringSubmatch(line)[1]), Heading: true})
	default:
		if len(r.prose) == 0 {
			r.start = r.line
		}
		r.prose = append(r.prose, strings.TrimPrefix(line, "> "))
	}
}

func (r *markdownReader) takeLastLine() (line string) {
	if n := len(r.prose); n > 0 {
		line, r.prose = r.prose[n-1], r.prose[:n-1]
	}
	return line
}

func (r *markdownReader) add(b page.Block) {
	r.flush()
	if b.Place = r.line; b.Text != "" {
		r.blocks = append(r.blocks, b)
	}
}

func (r *markdownReader) flush() {
	for _, b := range page.Paragraphs(strings.Join(r.prose, "\n"), r.start) {
		r.blocks = append(r.blocks, page.Block{Text: stripMarkup(b.Text), Place: b.Place})
	}
	r.prose = nil
}

// stripMarkup keeps the address of a link to the web, which may be what is asked for.
func stripMarkup(text string) string {
	if !strings.ContainsAny(text, "[*`&") {
		return text
	}
	return html.UnescapeString(otherMarkup.ReplaceAllString(webLink.ReplaceAllString(text, "$1 ($2)"), "$1$2$3$4"))
}

func cells(row string) []string {
	return strings.Split(strings.TrimSuffix(strings.TrimPrefix(stripMarkup(row), "|"), "|"), "|")
}
