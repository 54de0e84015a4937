//go:build real

package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// prometheusProgram is in the folder that RAMIFY_TEST_PROMETHEUS_BIN names, or on PATH.
func prometheusProgram(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := exec.LookPath(filepath.Join(os.Getenv("RAMIFY_TEST_PROMETHEUS_BIN"), name))
	if err != nil {
		t.Fatalf("install Prometheus, or set RAMIFY_TEST_PROMETHEUS_BIN: %v", err)
	}
	return exec.CommandContext(t.Context(), path, args...)
}

func TestRealPrometheusReadsTheMetrics(t *testing.T) {
	const token = "secret-token"
	u, _ := errandUser(t, "RAMIFY_TOKEN="+token)
	_, site := u.serving("--protocol", "text", "--task", errandFile)
	for _, problem := range []string{"a", "Please fail."} {
		fetchText(t, "POST", site+"/v1/chat/completions", token, `{"model": "errand", "messages": [{"role": "user", "content": "`+problem+`"}]}`)
	}
	page := strings.TrimPrefix(fetchText(t, "GET", site+"/metrics", token, ""), "200 OK ")
	contains(t, page, "ramify_model_errors_total", "ramify_tool_errors_total")
	check := prometheusProgram(t, "promtool", "check", "metrics")
	check.Stdin = strings.NewReader(page)
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("promtool: %v\n%s", err, out)
	}

	u.write("prometheus.yml", fmt.Sprintf(`scrape_configs:
  - {job_name: ramify, scrape_interval: 1s, authorization: {credentials: %s}, static_configs: [{targets: [%q]}]}
`, token, strings.TrimPrefix(site, "http://")))
	server := prometheusProgram(t, "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=series", "--web.listen-address=127.0.0.1:0")
	server.Dir = u.dir
	log, err := server.StderrPipe()
	if err = cmp.Or(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	address, listening := "", regexp.MustCompile(`Listening on.* address=(\S+)`)
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		if found := listening.FindStringSubmatch(lines.Text()); found != nil {
			address = found[1]
		}
	}
	if address == "" {
		t.Fatal("Prometheus did not start")
	}

	query := "http://" + address + "/api/v1/query?query=" + url.QueryEscape(`sum(ramify_model_request_duration_seconds_count{model="m"})`)
	want := fmt.Sprintf(`,"%d"]`, u.requests.Load())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(250 * time.Millisecond) {
		if got := fetchText(t, "GET", query, "", ""); strings.Contains(got, want) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
