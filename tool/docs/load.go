package docs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ramify/ramify/internal/textfile"
)

const supported = ".md, .txt, .html or .jsonl"

// A document is a page as its format gives it.
type document struct {
	title  string
	blocks []block
}

// A block is a heading, a paragraph, a list item or a table's row.
type block struct {
	text    string
	heading bool
}

// formats holds the readers of files that are one page each, by extension.
var formats = map[string]func(text string) (document, error){
	".md": readMarkdown, ".markdown": readMarkdown, ".mdx": readMarkdown,
	".txt": readText, ".text": readText, ".rst": readText, "": readText,
	".html": readHTML, ".htm": readHTML, ".xhtml": readHTML,
}

// A loader gathers pages from files and folders.
type loader struct {
	pages   []*page
	skipped []error
}

func (l *loader) load(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return inFile(path, err)
	}
	if !info.IsDir() {
		return l.loadFile(path)
	}
	return fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(path, filepath.FromSlash(name))
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && name == ".":
			return inFile(path, err)
		case err != nil:
			l.skipped = append(l.skipped, inFile(file, err))
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			// One broken line would hide every page of its file, so it stops the load.
			if err := l.loadFile(file); errors.Is(err, errNotAPage) {
				return err
			} else if err != nil {
				l.skipped = append(l.skipped, err)
			}
		}
		return nil
	})
}

func (l *loader) loadFile(path string) error {
	pages, err := readPages(path)
	if err == nil && len(pages) == 0 {
		err = errors.New("it holds no text")
	}
	if err != nil {
		return inFile(path, err)
	}
	l.pages = append(l.pages, pages...)
	return nil
}

func readPages(path string) ([]*page, error) {
	extension := strings.ToLower(filepath.Ext(path))
	read, isLines := formats[extension], extension == ".jsonl" || extension == ".ndjson"
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file; a link to a folder is read only when it is named itself")
	case read == nil && !isLines:
		return nil, fmt.Errorf("%s files are not supported; convert it to %s", extension, supported)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if isLines {
		return readJSONLines(text)
	}
	doc, err := read(text)
	if err != nil || len(doc.blocks) == 0 {
		return nil, err
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	p := newPage(doc.titled(name))
	p.alias = name
	return []*page{p}, nil
}

// titled returns d with a title: its own, its opening heading, or else name.
func (d document) titled(name string) document {
	if first := d.blocks[0]; first.heading && len(d.blocks) > 1 && (d.title == "" || d.title == first.text) {
		return document{title: first.text, blocks: d.blocks[1:]}
	}
	if d.title == "" {
		d.title = name
	}
	return d
}

// inFile returns err with path named once.
func inFile(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
