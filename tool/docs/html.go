package docs

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func readHTML(text string) (document, error) {
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return document{}, err
	}
	var r htmlReader
	r.read(root)
	r.flush(false)
	return r.doc, nil
}

type htmlReader struct {
	doc     document
	text    strings.Builder // of the block being read
	columns []string        // of the table being read
}

func (r *htmlReader) read(n *html.Node) {
	if n.Type == html.TextNode {
		r.text.WriteString(n.Data)
	}
	if slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" }) {
		return
	}
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Nav, atom.Svg, atom.Iframe:
	case atom.Title:
		r.doc.title = textOf(n)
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
	isHeader := true
	for cell := range n.ChildNodes() {
		if cell.DataAtom == atom.Td || cell.DataAtom == atom.Th {
			cells = append(cells, textOf(cell))
			isHeader = isHeader && cell.DataAtom == atom.Th
		}
	}
	if isHeader && len(cells) > 1 {
		r.columns = cells
		return
	}
	r.text.WriteString(tableRow(r.columns, cells))
	r.flush(false)
}

func (r *htmlReader) flush(heading bool) {
	if text := squeeze(r.text.String()); text != "" {
		r.doc.blocks = append(r.doc.blocks, block{text: text, heading: heading})
	}
	r.text.Reset()
}

// textOf returns the readable text inside n on one line.
func textOf(n *html.Node) string {
	var r htmlReader
	r.readBlock(n, false)
	texts := make([]string, len(r.doc.blocks))
	for i, b := range r.doc.blocks {
		texts[i] = b.text
	}
	return strings.Join(texts, " ")
}
