package examples_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fenced   = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```")
	inline   = regexp.MustCompile("`((?:ramify|go) [^`]+)`")
	prompted = regexp.MustCompile(`(?m)^\s*(\$ )?(ramify|go) \w`)
	hereWord = regexp.MustCompile(`<<-?\s*['"]?(\w+)`)
	comment  = regexp.MustCompile(`\s+#[^"'\n]*$`)
	blank    = regexp.MustCompile(`(^| )[A-Z][A-Z_:]+( |$)|…`)
)

// shellBlocks returns the blocks of a page that are marked sh. No other may hold a command.
func shellBlocks(t *testing.T, page string) (blocks []string) {
	t.Helper()
	for _, m := range fenced.FindAllStringSubmatch(page, -1) {
		switch language, text := m[1], m[2]; {
		case language == "sh":
			blocks = append(blocks, text)
		case slices.Contains([]string{"bash", "shell", "console", "zsh"}, language), language == "" && prompted.MatchString(text):
			t.Errorf("mark this block as sh, so that it is run:\n%s", text)
		}
	}
	return blocks
}

// commands returns those of a page in order: each one of a shell block, and each one
// of ramify or go in the prose. One there that is only a name, or has a blank to fill
// in, is turned into a call for its help.
func commands(t *testing.T, page string) (list []string) {
	t.Helper()
	for i, prose := range fenced.Split(page, -1) {
		for _, m := range inline.FindAllStringSubmatch(prose, -1) {
			words := strings.Fields(m[1])
			switch isName := len(words) == 2 && !strings.HasPrefix(words[1], "-") || blank.MatchString(m[1]); {
			case !isName:
				list = append(list, strings.Join(words, " "))
			case words[0] == "ramify":
				list = append(list, "ramify "+words[1]+" --help")
			}
		}
		if blocks := fenced.FindAllString(page, -1); i < len(blocks) {
			for _, block := range shellBlocks(t, blocks[i]) {
				list = append(list, split(t, block)...)
			}
		}
	}
	return list
}

// split cuts a script into its commands, of which some take several lines.
func split(t *testing.T, script string) (list []string) {
	t.Helper()
	var command string
	for line := range strings.Lines(script) {
		command += line
		here := hereWord.FindStringSubmatch(command)
		if strings.HasSuffix(line, "\\\n") || here != nil && !strings.Contains(command, "\n"+here[1]+"\n") || exec.Command("sh", "-nc", command).Run() != nil {
			continue
		}
		if command = strings.TrimSpace(command); command != "" && command[0] != '#' {
			list = append(list, comment.ReplaceAllString(command, ""))
		}
		command = ""
	}
	if command != "" {
		t.Errorf("this command does not end:\n%s", command)
	}
	return list
}

func TestCommandsOfAPage(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	page := "Use `ramify init`, `ramify show RUN` or `ramify show\nlast`, not `go vet`.\n```yaml\ngoal: `ramify no no`\n```\n" +
		"```sh\n# First\na \\\n  b  # why\n\ncat <<'END'\nc # d\nEND\necho 'e\n# f'\n```\nThen `ramify --version`."
	want := []string{"ramify init --help", "ramify show --help", "ramify show last", "a \\\n  b", "cat <<'END'\nc # d\nEND", "echo 'e\n# f'", "ramify --version"}
	if got := commands(t, page); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
