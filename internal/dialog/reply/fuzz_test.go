package reply

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func hasSign(text string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// Reasoning changes nothing.
func FuzzStep(f *testing.F) {
	f.Add("Action: finish[no]", "Thought: Look it up.\nAction: search[Orla river]")
	f.Add("search[", "**Action:** lookup\nAction Input: {'q': 1}")
	f.Add("", `{"name": "finish", "arguments": "{\"answer\": \"7\"}"}`)
	f.Fuzz(func(t *testing.T, reasoning, text string) {
		step, err := ReadStep(text, testTools)
		if hasSign(reasoning) || err != nil || strings.Contains(text, "\r") { // its line ends would differ from the reasoning's
			return
		}
		if after, err := ReadStep("<think>"+reasoning+"\n</think>"+text, testTools); after != step || err != nil {
			t.Errorf("%q reads as %+v, but after the reasoning %q as %+v, %v", text, step, reasoning, after, err)
		}
	})
}

// Whatever a judge says first, a last line in the form that was asked for decides.
func FuzzJudges(f *testing.F) {
	f.Add("Not sure: likely, or impossible?\nWait, the best choice is 1. Score: 2/10", uint8(1))
	f.Add("- sure\n- likely\n- impossible\nIf choice 3 wins", uint8(2))
	f.Fuzz(func(t *testing.T, talk string, pick uint8) {
		if hasSign(talk) {
			return
		}
		label, n := testLabels[int(pick)%len(testLabels)], 1+int(pick)%9
		if got, _ := Verdict(talk+"\n\nVerdict: "+label, testLabels); got != label {
			t.Errorf("after %q, the verdict %s reads as %q", talk, label, got)
		}
		if got, _ := Vote(fmt.Sprintf("%s\n\nThe best choice is %d", talk, n), 9); got != n {
			t.Errorf("after %q, a vote for %d reads as %d", talk, n, got)
		}
		if got, _ := Score(fmt.Sprintf("%s\n\nThe overall score is %d", talk, n), 1, 10); got != float64(n) {
			t.Errorf("after %q, the score %d reads as %v", talk, n, got)
		}
	})
}
