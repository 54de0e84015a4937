package catalog

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Streaming a file gives the records that encoding/json sees, each at its offset.
func FuzzStream(f *testing.F) {
	f.Add(" [{\"asin\": \"B1\"},\n 2, \"]\"]")
	f.Add("\ufeff{\"a\":1}\n{\"a\":2}")
	path := filepath.Join(f.TempDir(), "items.json")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var got, want []json.RawMessage
		err := stream(t.Context(), path, false, func(r record) error {
			if got = append(got, r.raw); !strings.HasPrefix(text[r.offset:], string(r.raw)) {
				t.Errorf("%s is not at %d of %q", r.raw, r.offset, text)
			}
			return nil
		})
		if strings.HasPrefix(strings.TrimLeft(text, " \n"), "[") {
			if valid := json.Unmarshal([]byte(text), &want) == nil; valid != (err == nil) || valid && fmt.Sprintf("%s", got) != fmt.Sprintf("%s", want) {
				t.Errorf("%q gives %s, %v; want %s", text, got, err, want)
			}
		}
	})
}
