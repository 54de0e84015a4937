//go:build real

package wiki

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"fmt"
	"html"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// A mediaWiki is a real one over SQLite, served by PHP on loopback.
type mediaWiki struct {
	t                   *testing.T
	home, settings, url string
}

// startMediaWiki needs php on PATH, and MediaWiki where Debian puts it or in RAMIFY_TEST_MEDIAWIKI.
func startMediaWiki(t *testing.T) *mediaWiki {
	t.Helper()
	dir := t.TempDir()
	m := &mediaWiki{t: t, home: cmp.Or(os.Getenv("RAMIFY_TEST_MEDIAWIKI"), "/usr/share/mediawiki"), settings: filepath.Join(dir, "LocalSettings.php")}

	server := m.php("-S", "127.0.0.1:0", "-t", m.home)
	stderr, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal("install mediawiki, php-cli and php-sqlite3: ", err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
	first, _ := bufio.NewReader(stderr).ReadString('\n')
	go io.Copy(io.Discard, stderr) //nolint:errcheck // a log that nobody reads
	if m.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(first); m.url == "" {
		t.Fatal("php did not start; is mediawiki installed? ", first)
	}

	m.maintain("install.php", "--dbtype=sqlite", "--dbpath="+dir, "--confpath="+dir, "--server="+m.url, "--scriptpath=", "--pass="+rand.Text(), "Wiki", "Admin")
	// No jobs run, so a cached page would keep showing a link to a later one as missing.
	m.set(fmt.Sprintf("$wgCacheDirectory = '%s/cache'; $wgParserCacheType = CACHE_NONE; $wgJobRunRate = 0; $wgPingback = false; wfLoadExtension('Cite');", dir))
	return m
}

func (m *mediaWiki) php(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), "php", append([]string{"-d", "opcache.revalidate_freq=0"}, args...)...)
	cmd.Env = append(os.Environ(), "MW_CONFIG_FILE="+m.settings)
	return cmd
}

func (m *mediaWiki) maintain(script string, args ...string) {
	m.t.Helper()
	if out, err := m.php(append([]string{filepath.Join(m.home, "maintenance", script)}, args...)...).CombinedOutput(); err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// set adds a line of PHP to the settings.
func (m *mediaWiki) set(line string) {
	m.t.Helper()
	old, err := os.ReadFile(m.settings)
	if err == nil {
		err = os.WriteFile(m.settings, fmt.Appendf(old, "\n%s\n", line), 0o600)
	}
	if err != nil {
		m.t.Fatal(err)
	}
}

// write imports pages of wikitext, by title.
func (m *mediaWiki) write(pages map[string]string) {
	m.t.Helper()
	dump := `<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">`
	for _, title := range slices.Sorted(maps.Keys(pages)) {
		dump += fmt.Sprintf("<page><title>%s</title><ns>0</ns><revision><timestamp>2020-01-01T00:00:00Z</timestamp><text>%s</text></revision></page>",
			html.EscapeString(title), html.EscapeString(pages[title]))
	}
	path := filepath.Join(m.t.TempDir(), "dump.xml")
	if err := os.WriteFile(path, []byte(dump+"</mediawiki>"), 0o600); err != nil {
		m.t.Fatal(err)
	}
	m.maintain("importDump.php", "--quiet", path)
}

func (m *mediaWiki) open(t *testing.T) *reader { return open(t, Options{API: m.url + "/api.php"}) }
