package docs

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Sizes in bytes, which follow tokens more closely across scripts than
// characters do. A small model reads every observation slowly.
const (
	maxTitle    = 160
	maxSentence = 600
	maxPassage  = 600
	maxLead     = 900
)

type page struct {
	id        string // a digest of the content, the same in every process
	title     string
	alias     string // the name of its file, if it has one to itself
	sentences []string
	passages  []passage
	namesakes []*page // later pages that came with the same title
}

// A passage is a run of sentences under one heading: what a search by keywords
// ranks and shows.
type passage struct {
	heading  string
	from, to int // in the page's sentences
}

func newPage(doc document) *page {
	p := &page{title: squeeze(doc.title)}
	var heading, pending string // pending: headings that no sentence has followed yet
	size := 0
	add := func(text string) {
		for _, sentence := range splitSentences(text) {
			if len(p.passages) == 0 || size+len(sentence) > maxPassage {
				p.passages, size = append(p.passages, passage{heading: heading, from: len(p.sentences)}), 0
			}
			p.sentences = append(p.sentences, sentence)
			p.passages[len(p.passages)-1].to = len(p.sentences)
			size += len(sentence) + 1
		}
	}
	for _, b := range doc.blocks {
		text := squeeze(b.text)
		if b.heading {
			// A heading tells nothing alone, so it joins the sentence after it.
			heading, pending, size = text, pending+strings.TrimSuffix(text, ":")+": ", maxPassage
			continue
		}
		add(pending + text)
		pending = ""
	}
	add(strings.TrimSuffix(pending, ": "))
	if len(p.passages) == 0 {
		p.passages = []passage{{}} // so that the title is indexed
	}
	digest := sha256.Sum256([]byte(p.title + "\n" + strings.Join(p.sentences, "\n")))
	p.id = fmt.Sprintf("%x", digest[:8])
	return p
}

// lead returns the first five sentences, or as many of them as fit.
func (p *page) lead() string {
	const sentences = 5
	n := 0
	for size := 0; n < min(sentences, len(p.sentences)); n++ {
		if size += len(p.sentences[n]) + 1; size > maxLead {
			return p.text(passage{to: n}) + " …"
		}
	}
	return p.text(passage{to: n})
}

func (p *page) text(part passage) string { return strings.Join(p.sentences[part.from:part.to], " ") }

// A catalog finds pages by title and by id.
type catalog struct {
	pages  []*page
	byID   map[string]*page
	byName map[string][]*page // by titleKey
}

// newCatalog drops copies of a page, and numbers pages that share a title so
// that each can be asked for.
func newCatalog(pages []*page) *catalog {
	c := &catalog{byID: map[string]*page{}, byName: map[string][]*page{}}
	firsts := map[string]*page{}
	for _, p := range pages {
		if c.byID[p.id] != nil {
			continue
		}
		if first := firsts[p.title]; first != nil {
			first.namesakes = append(first.namesakes, p)
			p.title = fmt.Sprintf("%s (%d)", p.title, len(first.namesakes)+1)
		} else {
			firsts[p.title] = p
		}
		key := titleKey(p.title)
		c.pages, c.byID[p.id], c.byName[key] = append(c.pages, p), p, append(c.byName[key], p)
	}
	for _, p := range c.pages {
		if key := titleKey(p.alias); key != "" && c.byName[key] == nil {
			c.byName[key] = []*page{p}
		}
	}
	return c
}

// titled returns the page called title, or nil, and the other pages that the
// title might mean. The exact spelling wins.
func (c *catalog) titled(title string) (found *page, others []*page) {
	pages := c.byName[titleKey(title)]
	if len(pages) == 0 {
		return nil, nil
	}
	i := max(0, slices.IndexFunc(pages, func(p *page) bool { return p.title == title }))
	return pages[i], slices.Concat(pages[:i], pages[i+1:], pages[i].namesakes)
}
