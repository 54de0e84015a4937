package shell

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

var (
	// secretName matches what credentials are called, whoever issued them.
	secretName = regexp.MustCompile(`(?i)(^|_)(KEYS?|PAT|PASS|AUTH|HEADERS)$|_KEY_|(API|ACCESS|PRIVATE)_?KEY|TOKEN($|_)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL`)

	// ownName matches the variables that ramify itself reads.
	ownName = regexp.MustCompile(`(?i)^((RAMIFY|OPENAI|ANTHROPIC|OLLAMA|LLAMA|HF|OTEL)_|PG(SSL)?PASSWORD$)`)
	// password finds that of a URL, of its query, or of a connection string.
	password = regexp.MustCompile(`(?i)://[^/:\s]*:(\S+)@|password\s*=\s*(?:'((?:[^'\\]|\\.)+)'|([^&\s]+))`)

	// secretAddress matches a URL or connection string that holds a credential.
	secretAddress = regexp.MustCompile(`(?i)^[^/\s]*://[^/\s]*@|^[^/\s]*://[^/\s]*:\S*@|^[^/\s]+:[^/\s]+@|(^|[?&\s])[\w-]*(password|key|token|secret)\s*=`)
)

// Environ returns this process's environment without credentials:
//
//   - ramify's own, which are the providers' keys, RAMIFY_TOKEN and any
//     address of a store or model that holds a password, and copies of them under other names;
//   - any other variable that is named like one, such as GITHUB_TOKEN or
//     PGPASSWORD, unless RAMIFY_PASS_ENV lists it.
func Environ() []string {
	return withoutSecrets(os.Environ(), os.Getenv("RAMIFY_PASS_ENV"))
}

func withoutSecrets(env []string, pass string) []string {
	passed := strings.FieldsFunc(pass, func(r rune) bool { return r == ',' || r == ' ' })
	values := ownSecrets(env)
	return slices.DeleteFunc(env, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case slices.Contains(passed, name) && (strings.HasPrefix(name, "PG") || !isOwn(name, value)): // a check may have a database of its own
			return false
		case isOwn(name, value):
			return true
		}
		return secretName.MatchString(name) || slices.ContainsFunc(values, func(v string) bool { return strings.Contains(value, v) })
	})
}

func isOwn(name, value string) bool {
	return ownName.MatchString(name) && (secretName.MatchString(name) || secretAddress.MatchString(value))
}

// ownSecrets returns the texts that give away a credential of ramify's, the longest first.
func ownSecrets(env []string) []string {
	const shortest = 12 // a shorter one is a placeholder such as "ollama", and may well be part of PATH
	var values []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if !isOwn(name, value) {
			continue
		}
		if !strings.HasPrefix(value, "/") || secretAddress.MatchString(value) || strings.HasSuffix(name, "PASSWORD") {
			values = append(values, value)
		}
		if value != "" && len(value) < shortest { // beside its name, it is no chance
			values = append(values, entry)
		}
		for _, m := range password.FindAllStringSubmatch(value, -1) {
			written := m[1] + m[2] + m[3]
			decoded, _ := url.PathUnescape(written)
			values = append(values, written, decoded)
		}
	}
	values = slices.DeleteFunc(values, func(v string) bool { return len(v) < shortest })
	slices.SortStableFunc(values, func(a, b string) int { return len(b) - len(a) })
	return values
}

var redactor = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, secret := range ownSecrets(os.Environ()) {
		pairs = append(pairs, secret, "[hidden]")
	}
	return strings.NewReplacer(pairs...)
})

// Redact hides ramify's own credentials in a text, such as a file that a tool has read.
func Redact(text string) string { return redactor().Replace(text) }

// HoldsSecret reports whether a URL holds a password, or a parameter that is named like a credential.
func HoldsSecret(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	_, has := u.User.Password()
	for name := range u.Query() {
		has = has || secretName.MatchString(strings.ReplaceAll(name, "-", "_"))
	}
	return has
}

// RunFor is Run with a problem in the environment. RAMIFY_INPUT_FILE names a
// file that holds all of it until the command ends. RAMIFY_INPUT holds as much
// as a variable can, which excludes NUL; RAMIFY_INPUT_CUT is 1 if that is not all.
func (c Command) RunFor(ctx context.Context, problem, stdin string) (Result, error) {
	return c.runFor(ctx, problem, stdin, false)
}

func (c Command) runFor(ctx context.Context, problem, stdin string, onePipe bool) (Result, error) {
	file, err := os.CreateTemp("", "ramify-input-")
	if err == nil {
		defer os.Remove(file.Name())
		file.Close()
		err = os.WriteFile(file.Name(), []byte(problem), 0o600)
	}
	if err != nil {
		return Result{}, fmt.Errorf("%w %q: %w; set TMPDIR to a folder that can be written", ErrCannotRun, c, err)
	}
	value, cut := fitVariable(problem), ""
	if value != problem {
		cut = "1"
	}
	c.Env = append(slices.Clip(c.Env), "RAMIFY_INPUT="+value, "RAMIFY_INPUT_CUT="+cut, "RAMIFY_INPUT_FILE="+file.Name())
	return c.run(ctx, stdin, onePipe)
}

func fitVariable(text string) string {
	size := 120_000 // Linux allows 128 KiB
	if runtime.GOOS == "windows" {
		size = 30_000
	}
	if text = strings.ReplaceAll(text, "\x00", ""); len(text) <= size {
		return text
	}
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(text[size]) {
			size--
		}
	}
	return text[:size]
}
