package ramify

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"
	"strconv"
	"sync"
)

// A digester makes the digests of a run's steps. Where a prompt goes on from the
// one before, as an agent's does, it reads only the new messages.
type digester struct {
	hash     hash.Hash // of input and messages
	input    []byte
	messages []Message
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// digest keeps its arguments, which must not change afterwards.
func (d *digester) digest(input []byte, messages []Message) string {
	if len(messages) == 0 {
		sum := sha256.Sum256(input)
		return hex.EncodeToString(sum[:16])
	}
	known := len(d.messages)
	if known == 0 || known > len(messages) || !bytes.Equal(input, d.input) || !slices.EqualFunc(d.messages, messages[:known], digestAlike) {
		d.hash, known = sha256.New(), 0
		d.hash.Write(input)
	}
	d.input, d.messages = input, messages
	text := scratch.Get().(*[]byte)
	defer scratch.Put(text)
	for _, m := range messages[known:] {
		*text = appendMessage((*text)[:0], m)
		d.hash.Write(*text)
	}
	return hex.EncodeToString(d.hash.Sum((*text)[:0])[:16])
}

func digestAlike(a, b Message) bool {
	return a.Role == b.Role && a.Content == b.Content && a.CallID == b.CallID && slices.Equal(a.Calls, b.Calls)
}

// appendMessage adds a message as stored digests have it, so the form must stay.
func appendMessage(b []byte, m Message) []byte {
	b = append(append(append(b, '\n'), m.Role...), ' ')
	b = append(append(strconv.AppendInt(b, int64(len(m.Content)), 10), ' '), m.Content...)
	if len(m.Calls) == 0 && m.CallID == "" {
		return b
	}
	b = append(b, " ["...)
	for i, c := range m.Calls {
		if i > 0 {
			b = append(b, ' ')
		}
		b = strconv.AppendQuote(append(b, '{'), c.ID)
		b = strconv.AppendQuote(append(b, ' '), c.Tool)
		b = append(strconv.AppendQuote(append(b, ' '), c.Arguments), '}')
	}
	return strconv.AppendQuote(append(b, "] "...), m.CallID)
}
