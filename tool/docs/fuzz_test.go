package docs

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/ramify/ramify/tool/internal/page"
)

// In any format, a page's sentences are short and clean, and hold all of its blocks' text.
func FuzzFormats(f *testing.F) {
	f.Add("---\ntitle: T\n---\n# A\nDr. Li **left**. [b](http://c)\n\n| x | y |\n|---|---|\n| 1 | 2 |\n```\ncode\n```")
	f.Add("<title>T</title><h1>A</h1><table><tr><th>x<th>y<tr><td>1<td>2</table><p hidden>no</p>雨が降る。止む。")
	f.Add(`{"title": 1984, "text": "a\u001b[1m b"}`)
	bare := strings.NewReplacer(" ", "", ":", "", "\ufffd", "") // headings gain a colon, and bad bytes get one mark or several
	f.Fuzz(func(t *testing.T, text string) {
		markdown, _ := page.ReadMarkdown(text)
		web, _ := page.ReadHTML(text)
		line, _ := readRecord(text)
		for _, doc := range []page.Document{markdown, web, line, {Blocks: page.ReadText(text)}} {
			var want, got strings.Builder
			for _, b := range doc.Blocks {
				if want.WriteString(page.Squeeze(b.Text)); b.Place > 1+strings.Count(text, "\n") {
					t.Errorf("%q is placed on line %d", b.Text, b.Place)
				}
			}
			for _, passage := range page.New(doc).Passages {
				for _, s := range passage.Sentences {
					isStray := func(r rune) bool { return unicode.IsControl(r) && (!s.Code || r != '\n' && r != '\t') }
					if got.WriteString(page.Squeeze(s.Text)); len(s.Text) > 600 || !utf8.ValidString(s.Text) || strings.ContainsFunc(s.Text, isStray) {
						t.Errorf("the sentence %q", s.Text)
					}
				}
			}
			if bare.Replace(got.String()) != bare.Replace(want.String()) {
				t.Errorf("the blocks hold %q, and the sentences %q", &want, &got)
			}
		}
	})
}
