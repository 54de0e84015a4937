// Package docs gives an agent the ReAct paper's two tools, search and lookup,
// over a folder of documents.
//
// It reads Markdown, plain text and HTML, one page to a file, and JSON Lines
// with one {"title", "text"} page to a line. A file's title is that of its front
// matter, its <title> or its opening heading, or else the file's name. Pages are
// indexed in memory, in any script, each time a [Library] is opened.
package docs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ramify/ramify"
)

// A Library is a set of pages that can be searched. It and its tools are safe
// for concurrent use.
type Library struct {
	catalog *catalog
	index   *index
	skipped []error
}

// Open reads and indexes the files and folders at paths.
//
// Folders are read at any depth, without their hidden files and folders. A file
// in a folder that cannot be read is left out and reported by [Library.Skipped].
// Open fails if a file that paths names cannot be read, if any line of JSON
// Lines is broken, or if no page is found. The error for a missing path wraps
// [io/fs.ErrNotExist].
func Open(ctx context.Context, paths ...string) (*Library, error) {
	if len(paths) == 0 {
		return nil, errors.New("open documents: name at least one file or folder")
	}
	var l loader
	for _, path := range paths {
		if err := l.load(ctx, path); err != nil {
			return nil, fmt.Errorf("open documents: %w", err)
		}
	}
	if len(l.pages) == 0 {
		err := fmt.Errorf("open documents: no readable page in %s; add %s files", strings.Join(paths, ", "), supported)
		if len(l.skipped) > 0 {
			err = fmt.Errorf("%w (%d skipped, such as %w)", err, len(l.skipped), l.skipped[0])
		}
		return nil, err
	}
	catalog := newCatalog(l.pages)
	index, err := newIndex(ctx, catalog.pages)
	if err != nil {
		return nil, fmt.Errorf("index documents: %w", err)
	}
	return &Library{catalog: catalog, index: index, skipped: l.skipped}, nil
}

// Tools returns the read-only tools "search" and "lookup".
//
// search opens the page with the given title, whatever its case, accents and
// spacing, and shows its first five sentences. If no page has that title it says
// so, opens the page that best matches the words, shows the passage that
// matched, and names other pages that match.
//
// lookup shows the next sentence of the open page that holds a keyword. The open
// page and the position in it travel in the call's Memory, and stay valid for
// any Library that holds the same page.
func (l *Library) Tools() []ramify.Tool {
	return []ramify.Tool{searchTool{l.catalog, l.index}, lookupTool{l.catalog}}
}

// Len returns the number of pages.
func (l *Library) Len() int { return len(l.catalog.pages) }

// Skipped returns an error for each file in a folder that was left out, naming
// the file and the cause.
func (l *Library) Skipped() []error { return slices.Clone(l.skipped) }

// Close frees the index. The tools must not be used afterwards.
func (l *Library) Close() error { return l.index.close() }
