package examples_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("..")

	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeSpan   = regexp.MustCompile("`[^`\n]*`")
	heading    = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN_ -]`)
	quoted     = regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'`)
	invocation = regexp.MustCompile(`(?m)(?:^|[\s(/])ramify +([^|;&#)\n]+)`)
)

// pages returns the text of each Markdown file that is not a test's data, by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(repository, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && (d.Name()[0] == '.' || slices.Contains([]string{"testdata", "node_modules", "dist", "tuned"}, d.Name())):
			return fs.SkipDir
		case path.Ext(name) == ".md":
			var text []byte
			text, err = fs.ReadFile(repository, name)
			found[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// anchors returns those that GitHub gives to the headings of a page.
func anchors(page string) (list []string) {
	for _, m := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		list = append(list, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return list
}

// brokenLinks returns the relative links of a page that lead to no file or heading.
func brokenLinks(all map[string]string, name string) (broken []string) {
	prose := codeSpan.ReplaceAllString(fenced.ReplaceAllString(all[name], ""), "")
	for _, m := range link.FindAllStringSubmatch(prose, -1) {
		if strings.Contains(m[1], ":") {
			continue
		}
		file, anchor, _ := strings.Cut(m[1], "#")
		target := name
		if file != "" {
			target = path.Join(path.Dir(name), file)
		}
		if _, err := fs.Stat(repository, target); err != nil || anchor != "" && !slices.Contains(anchors(all[target]), anchor) {
			broken = append(broken, m[1])
		}
	}
	return broken
}

// unknownWords returns the commands and flags in a page's shell blocks that api/command.txt lacks.
func unknownWords(t *testing.T, page string) (unknown []string) {
	t.Helper()
	record, err := fs.ReadFile(repository, "api/command.txt")
	if err != nil {
		t.Fatal(err)
	}
	has := func(line string) bool {
		return regexp.MustCompile(`(?m)^command ` + regexp.QuoteMeta(line) + `\s`).Match(record)
	}
	for _, block := range shellBlocks(t, page) {
		script := quoted.ReplaceAllString(strings.ReplaceAll(block, "\\\n", " "), "TEXT")
		for _, m := range invocation.FindAllStringSubmatch(script, -1) {
			command := "ramify"
			for i, word := range strings.Fields(m[1]) {
				switch flag, _, _ := strings.Cut(word, "="); {
				case strings.HasPrefix(flag, "--"):
					if flag != "--help" && !has(command+", flag "+flag) && !has("ramify, flag "+flag) {
						unknown = append(unknown, command+" "+flag)
					}
				case i == 0:
					if command += " " + word; !has(command) {
						unknown = append(unknown, command)
					}
				}
			}
		}
	}
	return unknown
}

func TestPagesNameWhatExists(t *testing.T) {
	all := pages(t)
	for name, page := range all {
		for _, target := range brokenLinks(all, name) {
			t.Errorf("%s: the link %s leads nowhere", name, target)
		}
		for _, words := range unknownWords(t, page) {
			t.Errorf("%s: api/command.txt has no %s", name, words)
		}
	}
}

func TestREADMEListsEveryPage(t *testing.T) {
	all := pages(t)
	for name := range all {
		row := regexp.MustCompile(`(?m)^\|.*\]\(` + regexp.QuoteMeta(name) + `\)`)
		if path.Dir(name) == "docs" && !row.MatchString(all["README.md"]) {
			t.Errorf("the README's table lacks %s", name)
		}
	}
}

func TestFaultsOfAPageAreFound(t *testing.T) {
	page := "# The `openai:` server\n[a](#the-openai-server) [`b`](#comment) [c](docs) [d](gone.md) [e](https://example.com/#x) `[f](g)`\n" +
		"```sh\n# Comment\nA=1 ramify solve --json \"a --b\" \\\n  --seed=1 --range 0:9 | dot --c\ngo run ./cmd/ramify sow last # --d\nramify --version\n```\n"
	if got, want := brokenLinks(map[string]string{"README.md": page}, "README.md"), []string{"#comment", "gone.md"}; !slices.Equal(got, want) {
		t.Errorf("got the links %q, want %q", got, want)
	}
	if got, want := unknownWords(t, page), []string{"ramify solve --range", "ramify sow"}; !slices.Equal(got, want) {
		t.Errorf("got the words %q, want %q", got, want)
	}
}
