package docs

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

var errNotAPage = errors.New(`each line must be one object such as {"title": "…", "text": "…"}`)

func readJSONLines(text string) ([]*page, error) {
	var pages []*page
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		doc, err := readRecord(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w; %w", i+1, err, errNotAPage)
		}
		pages = append(pages, newPage(doc))
	}
	return pages, nil
}

func readRecord(line string) (document, error) {
	var record struct{ Title, Text *scalar }
	if strings.HasPrefix(line, "[") {
		return document{}, errors.New("a JSON array, which jq -c '.[]' turns into lines")
	}
	if !strings.HasPrefix(line, "{") {
		return document{}, errors.New("not a JSON object")
	}
	if err := json.Unmarshal([]byte(line), &record); err != nil {
		return document{}, err
	}
	if record.Title == nil || strings.TrimSpace(string(*record.Title)) == "" {
		return document{}, errors.New(`no "title"`)
	}
	if record.Text == nil {
		return document{}, errors.New(`no "text"`)
	}
	return document{title: string(*record.Title), blocks: paragraphs(string(*record.Text))}, nil
}

// A scalar is a string, or a number as written: exporters turn the title 1984 into one.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	if json.Unmarshal(data, (*json.Number)(s)) != nil {
		return errors.New(`"title" or "text" is not a string`)
	}
	return nil
}
