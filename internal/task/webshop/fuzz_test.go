package webshop

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// Any page gives a reward within its range, and views whose lines the page cannot break.
func FuzzPages(f *testing.F) {
	f.Add(`<h3>Page 1 (Total results: 1)</h3><a class="product-link">B1</a><p class="product-title">A` + "\n" + `mug</p><p class="product-price">$1</p>`)
	f.Add(`<h2>Mug</h2><h4>Price: $1</h4><input type=radio name=size value="a  b"><button>Buy Now</button><div class=card-body>x</div><button>&lt; Prev</button>`)
	f.Add(`<div id=instruction-text>Instruction: a mug</div><h3 id=reward><pre>0.5</pre></h3>`)
	f.Fuzz(func(t *testing.T, text string) {
		page, err := html.Parse(strings.NewReader(text))
		if err != nil {
			return
		}
		if reward, _ := readReward(page); !(reward >= 0 && reward <= 1) {
			t.Errorf("the reward is %v", reward)
		}
		instruction, _ := readInstruction(page)
		found, _ := readResults(page)
		it, _ := readItem(page)
		section, _ := readSection(page)
		for _, v := range []view{startView(instruction), resultsView(1, found), itemView(it, nil), sectionView(section)} {
			if slices.ContainsFunc(v.lines, func(line string) bool { return strings.Contains(line, "\n") }) {
				t.Errorf("a line is broken in %q", v.lines)
			}
		}
	})
}
