package gguf

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// maxText bounds the text that is read into memory at once: a JSON file, a
// template or a safetensors header. The safetensors format sets this limit
// for its headers.
const maxText = 100_000_000

// readText returns the contents of the file name in dir.
func readText(dir, name string) ([]byte, error) {
	f, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxText+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxText {
		return nil, fmt.Errorf("%s: larger than %d bytes", name, maxText)
	}
	return data, nil
}

// readJSON decodes the file name in dir into v. If there is no such file, the
// error wraps [os.ErrNotExist].
func readJSON(dir, name string, v any) error {
	data, err := readText(dir, name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// writeAtomically makes path hold what fill writes, or leaves it as it was.
func writeAtomically(path string, fill func(*os.File) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if err := fill(f); err != nil {
		return err
	}
	if err := errors.Join(f.Chmod(0o644), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
