package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func mustOpen(t *testing.T, path string) *Catalog {
	t.Helper()
	c, err := Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func product(t *testing.T, c *Catalog, asin string) *Product {
	t.Helper()
	p, err := c.Product(asin)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestProductsAreLoadedAsWebShopDoes(t *testing.T) {
	c := mustOpen(t, "testdata/shop")
	for asin, want := range map[string]string{
		"K1": "Harbour Steel Kettle $21.5 to $29.0 2 [{color [dark red #2 blue | white]} {cups [2 4]} {lids/spouts [2 cook's [spare]]}]",
		"T1": "Harbour Tea Tin $100.0 1 []",
		"S1": "Meadow Sofa $1250.0 1 []",
	} {
		p := product(t, c, asin)
		if got := fmt.Sprintf("%s %s %d %v", p.Title, p.PriceTag, len(p.Bullets), p.Options); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	price := product(t, c, "K1").Price
	if again := product(t, mustOpen(t, "testdata/shop/items_shuffle.json"), "K1").Price; price != again || price <= 21.5 || price >= 29 {
		t.Errorf("the price is %v, then %v", price, again)
	}
	if len(c.entries) != 3 || c.Approximate != "" {
		t.Errorf("%d products, and the doubt %q", len(c.entries), c.Approximate)
	}
}

func TestSearch(t *testing.T) {
	c := mustOpen(t, "testdata/shop")
	for query, want := range map[string]string{
		"STEEL kettles": "K1 T1", "tin kettle": "T1 K1", "boiling": "K1", "white": "K1", "airtight": "T1",
		"cordless": "", // only the first bullet is searched
		"a the":    "", "repeat": "",
	} {
		if got := strings.Join(c.Search(query), " "); got != want {
			t.Errorf("Search(%q) = %q, want %q", query, got, want)
		}
	}
}

func TestAnyWordIsFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[a-zé長0-9]{0,3}(e|eed|ed|ing|ies|sses|y|ion|ational|ll|1\.5)s?`).Draw(t, "word")
		ix := newIndex()
		for i := range 300 {
			ix.add(strings.Repeat("qqqqqqq ", 300-i) + word + ".")
		}
		if got := ix.search(word, 3); !stopWords[word] && !slices.Equal(got, []int{299, 298, 297}) {
			t.Errorf("got %v, want the shortest texts", got)
		}
	})
}

func TestGoals(t *testing.T) {
	c := mustOpen(t, "testdata/shop")
	if c.Goals() != 10 || c.Goal(10) != nil || !strings.HasPrefix(c.Goal(0).Instruction, "i want a red kettle that is dishwasher safe, and price lower than ") {
		t.Fatalf("%d goals, the first %+v", c.Goals(), c.Goal(0))
	}
	seen := map[string]bool{}
	for n := range c.Goals() {
		g := c.Goal(n)
		seen[g.Instruction] = true
		if found := c.Find(strings.ToUpper(g.Instruction) + "."); fmt.Sprint(found) != fmt.Sprint(g) {
			t.Errorf("goal %+v is found as %+v", g, found)
		}
		if reward, err := c.Reward(g, product(t, c, g.asin), g.options); reward < 0.6 || err != nil {
			t.Errorf("its own product gives goal %+v the reward %v, %v", g, reward, err)
		}
	}
	if len(seen) != 10 || !seen["Find me soft sofas"] || c.Find("any kettle") != nil {
		t.Errorf("the goals are %v", seen)
	}
}

func TestOtherFormsOfTheProductsFile(t *testing.T) {
	const one, two = `{"asin":"A","name":"Tin"}`, `{"asin":"B","name":"Théière","pricing":null,"small_description":null}`
	for _, text := range []string{"\ufeff\r\n[ " + one + " ,\r\n " + two + "]\r\n", one + "\n\n" + two} {
		path := filepath.Join(folder(t, map[string]string{"mine.txt": text}), "mine.txt")
		c := mustOpen(t, path)
		if got := product(t, c, "B").Title; got != "Théière" || !Is(path) {
			t.Errorf("%q: the title is %q", text, got)
		}
		if !strings.Contains(c.Approximate, "nouns of 2 of 2") || !strings.Contains(c.Approximate, "no attributes") {
			t.Errorf("the doubt is %q", c.Approximate)
		}
		if err := os.WriteFile(path, []byte("   "+text+" "), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := c.Product("B"); err == nil || !strings.Contains(err.Error(), "changed") {
			t.Errorf("after a change: %v", err)
		}
	}
}

func TestABrokenCatalogueIsExplained(t *testing.T) {
	const products, good = "items_shuffle.json", `{"asin":"A","name":"Tin"}`
	for want, files := range map[string]map[string]string{
		"holds no products file":        {},
		"name one instead":              {products: good, "items_shuffle_1000.json": good},
		"holds no products:":            {products: "[]"},
		"save it as UTF-8":              {products: "\xff\xfe[\x00"},
		"cut short at record 2":         {products: "[" + good + `,{"asin":`},
		"cut short":                     {products: "[" + good},
		"record 2: invalid JSON":        {products: "[" + good + ",oops]"},
		"goes on after":                 {products: "[" + good + "][" + good + "]"},
		`record 2: a product needs`:     {products: "[" + good + `,{"asin":"B"}]`},
		`"name" cannot be a JSON numbe`: {products: `{"asin":"A","name":3}`},
		`"pricing" of A is "9 euros"`:   {products: `{"asin":"A","name":"Tin","pricing":"9 euros"}`},
		`"customization_options" of A`:  {products: `{"asin":"A","name":"Tin","customization_options":{"size":["S"]}}`},
		"items_ins_v2.json, record 1":   {products: good, "items_ins_v2.json": `{"A":[]}`},
		"title-nouns.jsonl, record 1":   {products: good, nounsFile: `{"asin":"A","nouns":"tin"}`},
	} {
		if _, err := Open(t.Context(), folder(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
