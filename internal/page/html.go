package page

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// ReadHTML returns the readable text of an HTML page. It leaves out scripts,
// navigation, hidden elements, and elements of the given classes.
func ReadHTML(text string, skipClasses ...string) (Document, error) {
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return Document{}, err
	}
	r := htmlReader{skip: skipClasses}
	r.read(root)
	r.flush(false)
	return r.doc, nil
}

type htmlReader struct {
	skip    []string
	doc     Document
	text    strings.Builder // of the block being read
	columns []string        // of the table being read
}

func (r *htmlReader) read(n *html.Node) {
	if n.Type == html.TextNode {
		r.text.WriteString(n.Data)
	}
	if slices.ContainsFunc(n.Attr, r.hides) {
		return
	}
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Nav, atom.Svg, atom.Iframe, atom.Rt, atom.Rp:
	case atom.Title:
		r.doc.Title = r.textOf(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.readBlock(n, true)
	case atom.Table:
		r.columns = nil
		r.readBlock(n, false)
	case atom.Tr:
		r.readRow(n)
	case atom.P, atom.Div, atom.Br, atom.Hr, atom.Li, atom.Ul, atom.Ol, atom.Dt, atom.Dd, atom.Pre, atom.Blockquote,
		atom.Section, atom.Article, atom.Main, atom.Aside, atom.Header, atom.Footer, atom.Address,
		atom.Caption, atom.Figcaption, atom.Details, atom.Summary, atom.Option:
		r.readBlock(n, false)
	default:
		r.readChildren(n)
	}
}

func (r *htmlReader) hides(a html.Attribute) bool {
	switch a.Key {
	case "style":
		return strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none")
	case "class":
		return slices.ContainsFunc(strings.Fields(a.Val), func(class string) bool { return slices.Contains(r.skip, class) })
	}
	return a.Key == "hidden"
}

func (r *htmlReader) readChildren(n *html.Node) {
	for child := range n.ChildNodes() {
		r.read(child)
	}
}

func (r *htmlReader) readBlock(n *html.Node, heading bool) {
	r.flush(false)
	r.readChildren(n)
	r.flush(heading)
}

func (r *htmlReader) readRow(n *html.Node) {
	var cells []string
	isHeader, startsWithHeader := true, false
	for cell := range n.ChildNodes() {
		if cell.DataAtom == atom.Td || cell.DataAtom == atom.Th {
			startsWithHeader = startsWithHeader || cells == nil && r.columns == nil && cell.DataAtom == atom.Th
			cells = append(cells, r.textOf(cell))
			isHeader = isHeader && cell.DataAtom == atom.Th
		}
	}
	if isHeader && len(cells) > 1 {
		r.columns = Columns(cells)
		return
	}
	if len(cells) == 2 && startsWithHeader {
		r.text.WriteString(TableRow(cells[:1], cells[1:]))
	} else {
		r.text.WriteString(TableRow(r.columns, cells))
	}
	r.flush(false)
}

func (r *htmlReader) flush(heading bool) {
	if text := Squeeze(r.text.String()); text != "" {
		r.doc.Blocks = append(r.doc.Blocks, Block{Text: text, Heading: heading})
	}
	r.text.Reset()
}

// textOf returns the readable text inside n on one line.
func (r *htmlReader) textOf(n *html.Node) string {
	inner := htmlReader{skip: r.skip}
	inner.readBlock(n, false)
	texts := make([]string, len(inner.doc.Blocks))
	for i, b := range inner.doc.Blocks {
		texts[i] = b.Text
	}
	return strings.Join(texts, " ")
}
