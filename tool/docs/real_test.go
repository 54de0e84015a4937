//go:build real

package docs

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestRealPDFFolder(t *testing.T) {
	o := Options{IndexDir: t.TempDir()}
	for range 2 {
		r := openWith(t, o, "testdata/pdf")
		contains(t, errors.Join(r.Skipped()...).Error(), "encrypted.pdf: the PDF is encrypted",
			"scan.pdf: it holds no text; if it is a scan", "half-scanned.pdf: no text on 1 of its 2 pages")
		contains(t, r.search("Staff handbook"), "The finance office confirms each refund")
		equal(t, r.lookup("領収書"), "(Result 1 / 1) 領収書は翌月の五日までに提出してください。")
		equal(t, (*r.sources)[0].Location, filepath.Join("testdata", "pdf", "scripts.pdf#page=2"))
		contains(t, r.search("half-scanned"), "带薪假期")
	}
	openWith(t, o, "testdata/pdf/half-scanned.pdf")
	if _, err := Open(t.Context(), []string{"testdata/pdf/scan.pdf"}, o); err == nil {
		t.Error("a scan that is named itself was opened")
	}
}
