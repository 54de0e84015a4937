//go:build real

package pdf

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestRealPoppler(t *testing.T) {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Fatal("install poppler-utils and poppler-data: ", err)
	}
	var r Reader
	defer r.Close()
	checkSamples(t, &r)
	if r.engine != nil {
		t.Error("PDFium was loaded; is poppler-data installed?")
	}
}

func TestRealCompiledPDFiumOutlivesItsCache(t *testing.T) {
	t.Setenv("PATH", "")
	r := Reader{Cache: t.TempDir()}
	for range 2 {
		checkSamples(t, &r)
		r.Close()
	}
	kept, _ := filepath.Glob(filepath.Join(r.Cache, "*", "*"))
	if len(kept) == 0 {
		t.Fatal("no machine code was kept")
	}
	for _, path := range kept {
		if err := os.Truncate(path, 100); err != nil {
			t.Fatal(err)
		}
	}
	checkSamples(t, &r)
	r.Close()
}
