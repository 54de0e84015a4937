package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ramify/ramify/internal/spec"
	"github.com/ramify/ramify/internal/textfile"
)

// readProblem returns the arguments as one text, with standard input for "-",
// followed by the files. A file alone is the problem itself.
func readProblem(ctx context.Context, args, files []string) (string, error) {
	problem := strings.Join(args, " ")
	if len(args) == 1 && args[0] == "-" {
		var err error
		if problem, err = readText(ctx, "the problem", os.Stdin); err != nil {
			return "", err
		}
	}
	for _, path := range files {
		text, err := readFile(ctx, path)
		switch {
		case err != nil:
			return "", err
		case len(args) == 0 && len(files) == 1:
			problem = text
		default:
			fence := "```"
			for strings.Contains(text, fence) {
				fence += "`"
			}
			problem += fmt.Sprintf("\n\nThe file %s:\n%s\n%s\n%[2]s", filepath.Base(path), fence, strings.TrimRight(text, "\r\n"))
		}
	}
	if len(problem) > spec.MaxProblem {
		return "", tooLong("the problem with its files")
	}
	return problem, nil
}

func readFile(ctx context.Context, path string) (string, error) {
	if path == "-" {
		return readText(ctx, "standard input", os.Stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%w: check the path after --file", err)
	}
	defer f.Close()
	text, err := readText(ctx, path, f)
	if err != nil && ctx.Err() == nil && !strings.Contains(err.Error(), "docs:") {
		err = fmt.Errorf("%s: %w; --file takes text, and --tool docs:PATH takes a folder or a PDF", path, err)
	}
	return text, err
}

// readText gives way to an interruption, which a blocked read would not.
func readText(ctx context.Context, what string, r io.Reader) (string, error) {
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(r, spec.MaxProblem+1))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-read:
		if err != nil {
			return "", fmt.Errorf("read %s: %w", what, err)
		}
	}
	if len(data) > spec.MaxProblem {
		return "", tooLong(what)
	}
	return textfile.Decode(data)
}

func tooLong(what string) error {
	return fmt.Errorf("%s is longer than %d bytes: shorten it, or offer the text with --tool docs:PATH", what, spec.MaxProblem)
}
