package qa

import (
	"embed"
	"strings"
)

//go:embed examples
var files embed.FS

// An example is one worked problem, in the forms that the strategies show.
type example struct {
	problem, answer string
	transcript      string   // for an agent
	reasoning       []string // for a chain of thought
}

// loadExamples reads a file of transcripts parted by blank lines. Each ends
// with the "Reasoning:" lines that reach its answer without tools.
func loadExamples(name string) []example {
	data, err := files.ReadFile("examples/" + name + ".txt")
	if err != nil {
		panic(err)
	}
	var examples []example
	for block := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n\n") {
		parts := strings.Split(block, "\nReasoning: ")
		e := example{transcript: parts[0], reasoning: parts[1:]}
		e.problem, _, _ = strings.Cut(e.transcript, "\n")
		_, e.answer, _ = strings.Cut(strings.TrimSuffix(e.transcript, "]"), "\nAction: finish[")
		examples = append(examples, e)
	}
	return examples
}
