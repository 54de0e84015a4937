package docs

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A root is a file or folder that was asked for.
type root struct{ given, absolute string }

// A file is one that a walk has met.
type file struct {
	path     string // as it is shown
	absolute string
	named    bool   // it is a root
	stamp    string // changes when the file does; "" if that cannot be relied on
	err      error  // why it is not to be read
}

// walk yields each file under the roots once, without what is hidden or is in the folder skip.
func walk(roots []root, skip string) iter.Seq[file] {
	return func(yield func(file) bool) {
		seen, stopped := map[string]bool{}, false
		visit := func(f file) {
			if !seen[f.absolute] && !stopped {
				seen[f.absolute] = true
				stopped = !yield(f)
			}
		}
		var folders []root
		for _, r := range roots {
			if info, err := os.Stat(r.absolute); err == nil && info.IsDir() {
				folders = append(folders, r)
			} else {
				visit(inspect(file{path: r.given, absolute: r.absolute, named: true}))
			}
		}
		var descend func(dir file)
		descend = func(dir file) {
			var entries []os.DirEntry
			if entries, dir.err = os.ReadDir(dir.absolute); dir.err != nil {
				visit(dir)
			}
			for _, entry := range entries {
				f := file{path: filepath.Join(dir.path, entry.Name()), absolute: filepath.Join(dir.absolute, entry.Name())}
				switch {
				case stopped || strings.HasPrefix(entry.Name(), ".") || f.absolute == skip:
				case entry.IsDir():
					descend(f)
				default:
					visit(inspect(f))
				}
			}
		}
		for _, r := range folders {
			descend(file{path: r.given, absolute: r.absolute, named: true})
		}
	}
}

// settled is how old a change must be for a later one to show in a file's times, on any file system.
const settled = 2 * time.Second

func inspect(f file) file {
	switch info, err := os.Stat(f.absolute); {
	case err != nil:
		f.err = err
	case !info.Mode().IsRegular():
		f.err = errors.New("not a regular file; a link to a folder is read only when it is named itself")
	case formatOf(f.absolute) == "":
		f.err = fmt.Errorf("%s files are not supported; convert it to %s", strings.ToLower(filepath.Ext(f.absolute)), supported)
	default:
		if changed := changeTime(f.absolute, info); time.Since(changed).Abs() > settled {
			f.stamp = fmt.Sprintf("%x %x %x", info.Size(), info.ModTime().UnixNano(), changed.UnixNano())
		}
	}
	return f
}

// inFile returns err with path named once.
func inFile(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
