package pack

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/ramify/ramify"
)

// Write writes a run with its entries, and the same run always as the same bytes.
// It writes nothing for a run that [Read] would refuse.
func Write(w io.Writer, tree *ramify.Tree, entries []ramify.Entry) error {
	data, err := encode(tree, entries)
	if err == nil {
		_, err = Read(bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("pack run %s: %w", tree.ID, err)
	}
	_, err = w.Write(data)
	return err
}

func encode(tree *ramify.Tree, entries []ramify.Entry) ([]byte, error) {
	var messages []message
	seen := map[string]bool{}
	packed := make([]entry, len(entries))
	for i, e := range entries {
		packed[i] = entry{Key: e.Key, Digest: e.Digest, Input: e.Input, Output: e.Output, Usage: e.Usage, Elapsed: e.Elapsed, Reused: e.Reused}
		for _, m := range e.Messages {
			m := named(m)
			packed[i].Messages = append(packed[i].Messages, m.ID)
			if !seen[m.ID] {
				messages, seen[m.ID] = append(messages, m), true
			}
		}
	}
	var f file
	var errs [4]error
	f.Run, errs[0] = line(tree.Run)
	f.Nodes, errs[1] = lines(tree.Nodes)
	f.Messages, errs[2] = lines(messages)
	f.Entries, errs[3] = lines(packed)
	return fmt.Appendf(nil, layout, formatName, Version, f.Run, f.Nodes, f.Messages, f.Entries, f.checksum()), errors.Join(errs[:]...)
}

const layout = `{"format": %q, "version": %d,
"run": %s,
"nodes": %s,
"messages": %s,
"entries": %s,
"checksum": %s}
`

// lines returns a JSON array with a line for each item.
func lines[T any](items []T) ([]byte, error) {
	array := []byte("[")
	for i, item := range items {
		data, err := line(item)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			array = append(array, ',')
		}
		array = append(append(array, '\n'), data...)
	}
	return append(array, "\n]"...), nil
}

// unsafe matches what JSON leaves bare, but a terminal or a diff viewer acts on.
var unsafe = regexp.MustCompile(`[\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func line(v any) ([]byte, error) {
	var b bytes.Buffer
	out := json.NewEncoder(&b)
	out.SetEscapeHTML(false)
	err := out.Encode(v)
	return unsafe.ReplaceAllFunc(bytes.TrimSpace(b.Bytes()), func(c []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(c)[0])
	}), err
}
