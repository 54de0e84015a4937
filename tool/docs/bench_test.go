package docs

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// generate writes pages of a hundred made-up words, whose frequencies follow Zipf's law.
func generate(b *testing.B, pages int, oneFile bool) string {
	b.Helper()
	dir, words := b.TempDir(), rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 3, 500_000)
	var lines bytes.Buffer
	for i := range pages {
		var text string
		for range 5 {
			text += "The"
			for range 19 {
				text += " wo" + strconv.FormatUint(words.Uint64(), 36)
			}
			text += ". "
		}
		if oneFile {
			fmt.Fprintf(&lines, "{\"title\": \"Page %d\", \"text\": %q}\n", i, text)
		} else {
			must(b, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.md", i)), fmt.Appendf(nil, "# Page %d\n\n%s\n", i, text), 0o600))
		}
	}
	if oneFile {
		must(b, os.WriteFile(filepath.Join(dir, "pages.jsonl"), lines.Bytes(), 0o600))
	}
	time.Sleep(settled)
	return dir
}

func BenchmarkOpen(b *testing.B) {
	for _, pages := range []int{5_000, 50_000} {
		for _, layout := range []string{"jsonl", "files"} {
			b.Run(fmt.Sprintf("%s-%d", layout, pages), func(b *testing.B) {
				dir, kept := generate(b, pages, layout == "jsonl"), b.TempDir()
				openIn := func(b *testing.B, index string) {
					library, err := Open(b.Context(), []string{dir}, Options{IndexDir: index})
					must(b, err)
					must(b, library.Close())
				}
				b.Run("first", func(b *testing.B) {
					for b.Loop() {
						must(b, os.RemoveAll(kept))
						openIn(b, kept)
					}
				})
				b.Run("again", func(b *testing.B) {
					openIn(b, kept)
					for b.Loop() {
						openIn(b, kept)
					}
				})
			})
		}
	}
}
