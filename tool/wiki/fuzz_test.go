package wiki

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ramify/ramify/tool/internal/page"
)

// Reading an extract drops nothing but the marks of headings, and lookup finds each sentence.
func FuzzExtract(f *testing.F) {
	f.Add("The Orla is a river. It is 35 km long.\n\n== Course ==\n=== Mouth ===\nIt ends at Orlamünde.")
	bare := strings.NewReplacer(" ", "", ":", "", "=", "")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.Contains(text, "\x1b") {
			return
		}
		p := page.New(readExtract("T", text))
		var all string
		for _, passage := range p.Passages {
			all += passage.Excerpt().Text
			for _, s := range passage.Sentences {
				if len(page.Terms(s.Text, false)) > 0 && len(p.Find(page.Fold(s.Text))) == 0 {
					t.Errorf("%q is not found in its own page", s.Text)
				}
			}
		}
		if bare.Replace(page.Squeeze(all)) != bare.Replace(page.Squeeze(text)) {
			t.Errorf("%q reads as %q", text, all)
		}
	})
}
