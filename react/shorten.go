package react

import (
	"fmt"
	"strings"
)

// Bytes of observations in a prompt.
const (
	initialRoom = 48_000
	longest     = 8_000 // of one
	stub        = 200   // what is left of an old one
)

// observations returns what the prompt shows of each turn's observation. Where
// they exceed the room, the oldest give way. The nodes keep the full texts.
func (w *work) observations(turns []*turn) []string {
	shown := make([]string, len(turns))
	left, least := w.room, stub
	for i := len(shown) - 1; i >= 0; i-- {
		shown[i] = shorten(turns[i].observation, max(min(left, longest), least))
		left -= len(shown[i])
		least = min(stub, w.room/2) // only the newest keeps its stub whatever the room
	}
	return shown
}

// shrink halves the room for observations until those up to a turn take less, and
// reports whether they do. The examples are the last to give way.
func (w *work) shrink(at *turn) bool {
	_, turns := at.path()
	size := func() int { return len(strings.Join(w.observations(turns), "")) }
	before, room := size(), w.room
	for w.room > 0 {
		if w.room = min(w.room, before) / 2; size() < before {
			return true
		}
	}
	if len(w.Examples) == 0 || w.Native {
		return false
	}
	w.Examples, w.room = w.Examples[:len(w.Examples)-1], max(room, longest)
	w.opening = nil
	return true
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := strings.ToValidUTF8(text[:limit], "")
	if short := fmt.Sprintf("%s [shortened: %d more bytes]", kept, len(text)-len(kept)); len(short) < len(text) {
		return short
	}
	return text
}
