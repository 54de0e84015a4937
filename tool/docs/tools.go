package docs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ramify/ramify"
)

// What the tools remember between calls.
const (
	pageKey    = "docs.page"    // the id of the open page
	keywordKey = "docs.keyword" // the last keyword looked up in it
	shownKey   = "docs.shown"   // how many of that keyword's results were shown
)

const maxSimilar = 4

type searchTool struct {
	catalog *catalog
	index   *index
}

func (searchTool) Spec() ramify.ToolSpec {
	return ramify.ToolSpec{
		Name:        "search",
		Input:       "title",
		Description: "Opens the page with that title and shows its start, or else the page that best matches those keywords.",
		ReadOnly:    true,
	}
}

func (t searchTool) Call(ctx context.Context, call ramify.ToolCall) (ramify.ToolResult, error) {
	query := squeeze(call.Input)
	if query == "" {
		return ramify.ToolResult{}, errors.New("search needs a title or some keywords")
	}
	if p, others := t.catalog.titled(query); p != nil {
		return opened(p, cmp.Or(p.lead(), "The page is empty."), others), nil
	}
	hits, err := t.index.search(ctx, query, 1+maxSimilar)
	if err != nil {
		return ramify.ToolResult{}, fmt.Errorf("search the documents: %w", err)
	}
	if len(hits) == 0 {
		return ramify.ToolResult{Text: "No page has that title or holds those words. Try other keywords."}, nil
	}
	var others []*page
	for _, h := range hits[1:] {
		others = append(others, h.page)
	}
	best := hits[0]
	text := fmt.Sprintf("No page has that title. Opened the best match, %s: %s", quotedTitle(best.page), best.page.text(best.passage))
	return opened(best.page, text, others), nil
}

// opened returns the result of a search that opens p.
func opened(p *page, text string, similar []*page) ramify.ToolResult {
	var titles []string
	for _, other := range similar[:min(len(similar), maxSimilar)] {
		titles = append(titles, quotedTitle(other))
	}
	if len(titles) > 0 {
		text += "\nSimilar: " + strings.Join(titles, ", ") + "."
	}
	return ramify.ToolResult{Text: text, Memory: map[string]string{pageKey: p.id, keywordKey: "", shownKey: "0"}}
}

func quotedTitle(p *page) string { return `"` + shorten(p.title, maxTitle) + `"` }

type lookupTool struct{ catalog *catalog }

func (lookupTool) Spec() ramify.ToolSpec {
	return ramify.ToolSpec{
		Name:        "lookup",
		Input:       "keyword",
		Description: "Shows the next sentence with that keyword in the page that search opened.",
		ReadOnly:    true,
	}
}

func (t lookupTool) Call(_ context.Context, call ramify.ToolCall) (ramify.ToolResult, error) {
	keyword, p := squeeze(fold(call.Input)), t.catalog.byID[call.Memory[pageKey]]
	switch {
	case keyword == "":
		return ramify.ToolResult{}, errors.New("lookup needs a keyword")
	case call.Memory[pageKey] == "":
		return ramify.ToolResult{}, errors.New("no page is open; use search first")
	case p == nil:
		return ramify.ToolResult{}, errors.New("the open page has changed or is gone; use search again")
	}
	shown := 0
	if n, err := strconv.Atoi(call.Memory[shownKey]); err == nil && call.Memory[keywordKey] == keyword {
		shown = max(n, 0)
	}
	var text string
	switch found := sentencesWith(p, keyword); {
	case len(found) == 0:
		text = fmt.Sprintf("No results in %s. Try another keyword, or search for another page.", quotedTitle(p))
	case shown >= len(found):
		text = "No more results."
	default:
		text = fmt.Sprintf("(Result %d / %d) %s", shown+1, len(found), found[shown])
		shown++
	}
	return ramify.ToolResult{Text: text, Memory: map[string]string{keywordKey: keyword, shownKey: strconv.Itoa(shown)}}, nil
}

// sentencesWith returns the sentences of p that hold the folded keyword or,
// if none does, all of its words in any order.
func sentencesWith(p *page, keyword string) []string {
	var whole, scattered []string
	words := keywords(keyword)
	for _, sentence := range p.sentences {
		folded := fold(sentence)
		if strings.Contains(folded, keyword) {
			whole = append(whole, sentence)
		} else if len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(folded, word) }) {
			scattered = append(scattered, sentence)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return scattered
}
