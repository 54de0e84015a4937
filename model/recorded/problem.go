package recorded

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// A problem holds the recordings of one problem.
type problem struct {
	text    string
	replies map[question][]string
	numeric []numericQuestion // those whose state is a list of numbers, in the file's order
}

type question struct{ role, state string }

type numericQuestion struct {
	question
	numbers []number
}

// add reports false if the line's question is already recorded.
func (p *problem) add(l line) bool {
	q := question{l.Role, strings.TrimSpace(l.State)}
	if _, twice := p.replies[q]; twice {
		return false
	}
	p.replies[q] = l.Replies
	if numbers := parseNumbers(q.state); numbers != nil {
		p.numeric = append(p.numeric, numericQuestion{q, numbers})
	}
	return true
}

// lookup finds a state as it is written. A list of numbers is also found by
// value (5/2 is 2.5), and at last as a model would round it (8/3 is 2.67).
func (p *problem) lookup(q question) []string {
	if replies, ok := p.replies[q]; ok {
		return replies
	}
	want := parseNumbers(q.state)
	for _, same := range []func(recorded, wanted number) bool{number.equals, number.approximates} {
		for _, candidate := range p.numeric {
			if candidate.role == q.role && slices.EqualFunc(candidate.numbers, want, same) {
				return p.replies[candidate.question]
			}
		}
	}
	return nil
}

type number struct {
	value    *big.Rat
	decimals int // as written
}

var numberForm = regexp.MustCompile(`^-?\d{1,40}(?:\.(\d{1,40})|/\d{1,40})?$`)

// parseNumbers returns the numbers of a state, sorted, or nil if it holds anything else.
func parseNumbers(state string) []number {
	var numbers []number
	for field := range strings.FieldsSeq(state) {
		m := numberForm.FindStringSubmatch(field)
		if m == nil {
			return nil
		}
		value, ok := new(big.Rat).SetString(field)
		if !ok {
			return nil
		}
		numbers = append(numbers, number{value, len(m[1])})
	}
	slices.SortStableFunc(numbers, func(a, b number) int { return a.value.Cmp(b.value) })
	return numbers
}

func (n number) equals(exact number) bool { return n.value.Cmp(exact.value) == 0 }

// approximates reports whether n is exact, rounded or cut at its last decimal.
func (n number) approximates(exact number) bool {
	if n.decimals == 0 || exact.value.IsInt() {
		return n.equals(exact)
	}
	unit := new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n.decimals)), nil))
	gap := new(big.Rat).Sub(n.value, exact.value)
	return gap.Abs(gap).Cmp(unit) < 0
}
