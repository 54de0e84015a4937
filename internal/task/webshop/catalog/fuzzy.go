package catalog

import (
	"slices"
	"strings"
)

// alike reports whether thefuzz's token_set_ratio of two texts exceeds 85.
func alike(x, y string) bool {
	xs, ys := tokens(x), tokens(y)
	if len(xs) == 0 || len(ys) == 0 {
		return false
	}
	common := slices.DeleteFunc(slices.Clone(xs), func(t string) bool { return !slices.Contains(ys, t) })
	commonFirst := func(all []string) []rune {
		rest := slices.DeleteFunc(all, func(t string) bool { return slices.Contains(common, t) })
		return []rune(strings.Join(slices.Concat(common, rest), " "))
	}
	both, left, right := commonFirst(nil), commonFirst(xs), commonFirst(ys)
	return near(both, left) || near(both, right) || near(left, right)
}

// tokens returns the distinct words of a text, sorted. thefuzz first deletes the upper half of Latin-1.
func tokens(text string) []string {
	text = strings.Map(func(r rune) rune {
		if 0x80 <= r && r <= 0xff {
			return -1
		}
		return r
	}, text)
	return distinct(strings.FieldsFunc(strings.ToLower(text), notAlphanumeric))
}

// near reports whether the longest common subsequence makes up a share of two
// texts that rounds to more than 85%.
func near(x, y []rune) bool {
	row := make([]int, len(y)+1)
	for _, r := range x {
		diagonal := 0
		for j, other := range y {
			longest := max(row[j], row[j+1])
			if r == other {
				longest = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], longest
		}
	}
	return 2000*row[len(y)] >= 855*(len(x)+len(y))
}
