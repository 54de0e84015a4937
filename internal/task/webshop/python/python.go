// Package python does a few things as Python does them, where WebShop's
// routes, goals and scores depend on it.
package python

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
)

// Quote returns a string literal in single quotes, with repr's escapes.
func Quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch short := strings.IndexRune("\\'\t\n\r", r); {
		case short >= 0:
			b.WriteString(`\` + `\'tnr`[short:short+1])
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return "'" + b.String() + "'"
}

// Float spells a number of everyday size as str does.
func Float(x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// Shuffle puts items in the order that random.seed(seed) and random.shuffle give.
func Shuffle[T any](items []T, seed uint32) {
	t := newTwister(seed)
	for i := len(items) - 1; i > 0; i-- {
		j := i + 1
		for j > i {
			j = int(t.next() >> (32 - bits.Len(uint(i+1))))
		}
		items[i], items[j] = items[j], items[i]
	}
}

const words = 624

// A twister is MT19937 (Matsumoto and Nishimura, 1998), seeded by an array of one.
type twister struct {
	state [words]uint32
	at    int
}

func newTwister(seed uint32) *twister {
	t := &twister{}
	s := &t.state
	spread := func(i int) uint32 { return s[i-1] ^ s[i-1]>>30 }
	s[0] = 19650218
	for i := 1; i < words; i++ {
		s[i] = 1812433253*spread(i) + uint32(i)
	}
	for round, i := 0, 1; round < 2*words-1; round++ {
		if round < words {
			s[i] = (s[i] ^ spread(i)*1664525) + seed
		} else {
			s[i] = (s[i] ^ spread(i)*1566083941) - uint32(i)
		}
		if i++; i == words {
			s[0], i = s[words-1], 1
		}
	}
	s[0] = 1 << 31
	return t
}

func (t *twister) next() uint32 {
	s, i := &t.state, t.at
	t.at = (i + 1) % words
	y := s[i]&(1<<31) | s[t.at]&(1<<31-1)
	s[i] = s[(i+397)%words] ^ y>>1 ^ (y&1)*0x9908b0df
	y = s[i]
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}
