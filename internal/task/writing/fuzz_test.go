package writing

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A passage is accepted if it ends its paragraphs as asked, and only if it ends as the problem does.
func FuzzCheck(f *testing.F) {
	f.Add("Dr. Li left. It rained! Who knew? Go home.", "Plan: none\n**Passage:**\n# Title\n\nSo Dr. Li left.\n\nIt rained.\n\nWho knew?\n\nGo home")
	f.Fuzz(func(t *testing.T, input, text string) {
		problem, err := clean(input)
		if err != nil {
			return
		}
		ends := slices.Sorted(slices.Values(boundaries(problem)))
		all := letters(problem)
		made := fmt.Sprintf("So %s\n\nAnd %s\n\nBut %s\n\nNow %s", all[:ends[0]], all[ends[0]:ends[1]], all[ends[1]:ends[2]], all[ends[2]:])
		if complaint := check(problem, made); complaint != "" {
			t.Errorf("%q for %q: %s", made, problem, complaint)
		}
		if passage, err := readPassage(text, false); err == nil && check(problem, passage) == "" && !strings.HasSuffix(letters(passage), all[ends[len(ends)-2]:]) {
			t.Errorf("%q is accepted for %q", passage, problem)
		}
	})
}
