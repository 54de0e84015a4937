package export

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/ramify/ramify"
)

// A turn is a prompt of the student's, with the reply that it is to learn.
type turn struct {
	prompt []ramify.Message
	said   string
	skip   bool   // a mistake on the way, which is only context for later turns
	label  string // sure or impossible, if the reply is a verdict
	better []preference
}

type preference struct{ chosen, rejected string }

// An example is a line of the output.
type example struct {
	line   any
	prompt []byte // the key of its last prompt
	unless []byte // the key of a right reply that would refute it
	label  string
}

// A Message is a turn of an exported conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Weight  *int   `json:"weight,omitempty"` // 0 on a turn of the model's that is not to be learnt
}

// A Conversation is a line of the format sft.
type Conversation struct {
	Messages []Message `json:"messages"`
}

// A Pair is a line of the format dpo.
type Pair struct {
	Prompt   []ramify.Message `json:"prompt"`
	Chosen   []ramify.Message `json:"chosen"`
	Rejected []ramify.Message `json:"rejected"`
}

func (t turn) with(reply string) []ramify.Message {
	return append(slices.Clip(t.prompt), ramify.Assistant(reply))
}

// follows reports whether the prompt of t goes on from an earlier turn and its reply.
func (t turn) follows(earlier turn) bool {
	before := earlier.with(earlier.said)
	return len(t.prompt) > len(before) && slices.Equal(Key(t.prompt[:len(before)]), Key(before))
}

// conversations makes one example of turns that follow each other.
func conversations(turns []turn) []example {
	var examples []example
	learnt := map[int]bool{} // by the index of the message
	var last turn
	for i, t := range turns {
		if !t.skip {
			learnt[len(t.prompt)], last = true, t
		}
		if len(learnt) == 0 || i+1 < len(turns) && turns[i+1].follows(t) {
			continue
		}
		var c Conversation
		for j, m := range last.with(last.said) {
			c.Messages = append(c.Messages, Message{Role: m.Role, Content: m.Content})
			if m.Role == "assistant" && !learnt[j] {
				c.Messages[j].Weight = new(0)
			}
		}
		e := example{line: c, prompt: Key(last.prompt), label: last.label}
		if last.label == impossible {
			e.unless = Key(last.with(sure))
		}
		examples = append(examples, e)
		clear(learnt)
	}
	return examples
}

func pairs(turns []turn) []example {
	var examples []example
	for _, t := range turns {
		for _, p := range t.better {
			if !t.skip && p.rejected != "" && p.rejected != p.chosen {
				line := Pair{t.prompt, []ramify.Message{ramify.Assistant(p.chosen)},
					[]ramify.Message{ramify.Assistant(p.rejected)}}
				examples = append(examples, example{line: line, prompt: Key(t.prompt), unless: Key(t.with(p.rejected))})
			}
		}
	}
	return examples
}

// Key returns a digest of the roles and texts of messages.
func Key(messages []ramify.Message) []byte {
	h := sha256.New()
	for _, m := range messages {
		fmt.Fprintf(h, "%s %d %s", m.Role, len(m.Content), m.Content)
	}
	return h.Sum(nil)[:16]
}

// share maps a problem evenly to a number from 0 to 1.
func share(task, problem string) float64 {
	return float64(binary.BigEndian.Uint32(Key([]ramify.Message{{Role: task, Content: problem}}))) / (math.MaxUint32 + 1)
}
