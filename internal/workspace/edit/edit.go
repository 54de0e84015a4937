// Package edit carries out the changes to files that a model has written: unified diffs, whole files, and
// SEARCH/REPLACE blocks. It forgives what has one clear meaning, such as a wrong line number. Its errors are
// addressed to the model.
package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A Folder holds the files that a reply is about. Its paths are relative, with slashes.
type Folder interface {
	// Read returns the text of a file. The error wraps [fs.ErrNotExist] if there is none; any other is for the model.
	Read(path string) (string, error)
	// Editable lists the files that an edit may mean when it does not give a whole path.
	Editable() []string
}

// ErrNone is the error for a reply that holds no edit.
var ErrNone = errors.New("it holds no edit. Write a file's path on a line of its own, " +
	"and then the whole file in a fenced block")

// ErrUnfinished is wrapped by the error for a reply that ends in the middle of an edit.
var ErrUnfinished = errors.New("an edit is not finished")

// An edit is one change to one file. It has hunks, or else deletes the file or gives all its text.
type edit struct {
	path   string // "" if the reply names none
	from   string // the path before a renaming
	hunks  []hunk
	delete bool
	text   string
	unsure bool // its path is from a sentence or a guess, so the text may be a quotation or a part

	finalNewline *bool // nil means as the file has it
}

// Apply returns the new text of each file that a reply edits, and nil for each that it deletes.
// If any edit fails, it returns only an error.
func Apply(reply string, folder Folder) (map[string]*string, error) {
	d := &draft{folder: folder, changed: map[string]*string{}}
	edits, err := read(reply, d.exists)
	if err != nil {
		return nil, err
	}
	if edits = d.place(edits); len(edits) == 0 {
		return nil, ErrNone
	}
	for i, e := range edits {
		replaces := func(later edit) bool { return later.path == e.path && later.whole() && !disjoint(e.text, later.text) }
		if e.whole() && slices.ContainsFunc(edits[i+1:], replaces) {
			continue // a model often quotes a file before it corrects it
		}
		if err := d.apply(e); err != nil {
			return nil, err
		}
	}
	return d.changed, nil
}

func (e edit) whole() bool { return e.hunks == nil && !e.delete && e.from == "" }

// A draft is a folder with the edits so far.
type draft struct {
	folder  Folder
	changed map[string]*string
}

func (d *draft) read(path string) (string, error) {
	text, changed := d.changed[path]
	switch {
	case !changed:
		return d.folder.Read(path)
	case text == nil:
		return "", fs.ErrNotExist
	}
	return *text, nil
}

func (d *draft) exists(path string) bool {
	_, err := d.read(path)
	return err == nil
}

// place completes the paths of the edits, and leaves out the blocks that are no files, such as commands and quotations.
func (d *draft) place(edits []edit) (placed []edit) {
	blocks := len(edits)
	named := slices.ContainsFunc(edits, func(e edit) bool { return e.path != "" && !e.unsure || !e.whole() })
	for _, e := range edits {
		switch {
		case e.path == "" && e.whole():
			e.unsure = true
			if editable := d.folder.Editable(); len(editable) == 1 && blocks == 1 {
				e.path = editable[0]
			} else if e.path = d.likeliest(e, editable); named || e.path == "" {
				continue
			}
		case e.path == "":
			e.path = d.likeliest(e, d.folder.Editable())
		case e.unsure && blocks > 1 && d.exists(e.path) && d.likeliest(e, []string{e.path}) == "":
			continue
		case !d.exists(e.path) && e.from == "":
			e.path = d.complete(e)
		}
		placed = append(placed, e)
	}
	return placed
}

// complete returns the file that an edit means by a path that does not exist: one without its folders, or with a
// diff's "b/". If there is none, the path is that of a new file.
func (d *draft) complete(e edit) string {
	if strings.HasPrefix(e.path, "/") || slices.Contains(strings.Split(e.path, "/"), "..") {
		return e.path // for the folder to refuse
	}
	similar := slices.DeleteFunc(slices.Clone(d.folder.Editable()), func(other string) bool {
		return !strings.HasSuffix(other, "/"+e.path) && !strings.HasSuffix(e.path, "/"+other)
	})
	if meant := d.likeliest(e, similar); meant != "" {
		return meant
	}
	return e.path
}

// likeliest returns the one file in which an edit's hunks are found, or the one that is most like its text,
// or else the one that has a function of which it is another version.
func (d *draft) likeliest(e edit, paths []string) (found string) {
	const mostFiles = 200
	if len(paths) > mostFiles || e.delete {
		return ""
	}
	best := 0.5
	var defining []string
	for _, name := range paths {
		text, err := d.read(name)
		switch {
		case err != nil:
		case e.whole():
			if share := sharedLines(text, e.text); share > best {
				found, best = name, share
			}
			if redefines(e.text, text) {
				defining = append(defining, name)
			}
		case len(e.hunks) > 0 && len(e.hunks[0].before) > 0:
			if _, _, err := e.hunks[0].apply(split(text).lines, 0); err == nil && found != "" {
				return ""
			} else if err == nil {
				found = name
			}
		}
	}
	if found == "" && len(defining) == 1 {
		return defining[0]
	}
	return found
}

func (d *draft) apply(e edit) error {
	if e.path == "" {
		return errors.New("an edit does not say which file it is for. Write the file's path on the line before it")
	}
	source := e.path
	if e.from != "" && d.exists(e.from) && !d.exists(e.path) {
		source = e.from
	}
	text, err := d.read(source)
	missing := errors.Is(err, fs.ErrNotExist)
	needsText := e.delete || slices.ContainsFunc(e.hunks[:min(1, len(e.hunks))], func(h hunk) bool { return len(h.before) > 0 })
	switch {
	case missing && (needsText || e.from != "" && e.hunks == nil):
		return fmt.Errorf("there is no file %s%s", e.path, d.suggest(e.path))
	case err != nil && !missing:
		return err
	case e.delete:
		d.changed[e.path] = nil
		return nil
	}
	if text, err = e.change(text); err != nil {
		return fmt.Errorf("%s: %w", e.path, err)
	}
	d.changed[source] = nil
	d.changed[e.path] = &text
	return nil
}

func (d *draft) suggest(missing string) string {
	for _, other := range d.folder.Editable() {
		if strings.EqualFold(path.Base(other), path.Base(missing)) {
			return "; there is " + other
		}
	}
	return ""
}

// change returns what e makes of a file's text.
func (e edit) change(text string) (string, error) {
	file := split(text)
	lines := file.lines
	if e.whole() {
		var err error
		if lines, err = replaceWhole(file.lines, split(e.text).lines, e.unsure); err != nil {
			return "", err
		}
		if !markdown.MatchString(e.path) {
			lines = withHeader(file.lines, lines)
		}
	}
	shift := 0
	for _, h := range e.hunks {
		var err error
		if lines, shift, err = h.apply(lines, shift); err != nil {
			return "", err
		}
	}
	if e.finalNewline != nil {
		file.finalNewline = *e.finalNewline
	}
	return file.join(lines), nil
}
