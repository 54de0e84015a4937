package python

import (
	"slices"
	"testing"
)

// The expected values are CPython's.

func TestShuffle(t *testing.T) {
	for n, want := range map[int][]int{10: {5, 9, 0, 1, 4, 7, 6, 3, 8, 2}, 12087: {8655, 10304, 6940, 2750, 3667}} {
		items := make([]int, n)
		for i := range items {
			items[i] = i
		}
		if Shuffle(items, 233); !slices.Equal(items[:len(want)], want) {
			t.Errorf("%d items begin %v, want %v", n, items[:len(want)], want)
		}
	}
}

func TestSpelling(t *testing.T) {
	for got, want := range map[string]string{
		Quote("5\" é\\\n\u00a0\u200e"): `'5" é\\\n\xa0\u200e'`,
		Quote(`"it's"`):                `'"it\'s"'`,
		Float(100):                     "100.0",
		Float(22.90):                   "22.9",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
