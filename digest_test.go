package ramify

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestADigestDoesNotDependOnThoseBefore(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	text := func() string { return []string{"", "a", "\"树\n\xff"}[rng.IntN(3)] }
	var d digester
	var messages []Message
	for range 5000 {
		m := Message{Role: text(), Content: text(), CallID: text(), Opaque: text()}
		for range rng.IntN(3) {
			m.Calls = append(m.Calls, NativeCall{ID: text(), Tool: text(), Arguments: text()})
		}
		switch messages = slices.Clone(messages); {
		case len(messages) > 0 && rng.IntN(4) == 0:
			messages = messages[:rng.IntN(len(messages))]
		case len(messages) > 0 && rng.IntN(3) == 0:
			messages[rng.IntN(len(messages))] = m
		default:
			messages = append(messages, m)
		}
		input := []byte([]string{"1", "1", "1", "2"}[rng.IntN(4)])

		whole := slices.Clone(input)
		for _, m := range messages {
			whole = fmt.Appendf(whole, "\n%s %d %s", m.Role, len(m.Content), m.Content)
			if len(m.Calls) > 0 || m.CallID != "" {
				whole = fmt.Appendf(whole, " %q %q", m.Calls, m.CallID)
			}
		}
		if got, want := d.digest(input, messages), fmt.Sprintf("%.16x", sha256.Sum256(whole)); got != want {
			t.Fatalf("%q: got %s, want %s", whole, got, want)
		}
	}
}
