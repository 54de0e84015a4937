package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ramify/ramify"
)

// blindModel proposes the same moves everywhere and likes every state, so it
// takes the search to find the way.
func blindModel(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Model    string
		Messages []ramify.Message
	}
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil || req.Model != "blind" || r.Header.Get("Authorization") != "Bearer test-key" {
		http.Error(w, "wrong body, model or key", http.StatusBadRequest)
		return
	}
	text := "Here are some moves:\n1. subtract 49\n2. halve\n3. subtract 3"
	if strings.Contains(req.Messages[0].Content, "Verdict") {
		text = "Verdict: likely"
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", "content": %q}, "finish_reason": "stop"}]}`, text)
}

// outsideModule returns a folder with the program in a module of its own, from
// which the internal packages are out of reach.
func outsideModule(t *testing.T) string {
	t.Helper()
	const module = "github.com/ramify/ramify"
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, path := range []string{"main.go", "../../go.mod", "../../go.sum"} {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(path)
		if name == "go.mod" { // with the same requirements, nothing has to be fetched
			own := strings.Replace(string(data), "module "+module, "module example.com/countdown", 1)
			data = fmt.Appendf(nil, "%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", own, module, root)
		}
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestOutsideTheModule(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(blindModel))
	defer server.Close()

	cmd := exec.CommandContext(t.Context(), "go", "run", ".")
	cmd.Dir = outsideModule(t)
	cmd.Env = append(cmd.Environ(), "GOFLAGS=-mod=mod", "GOPROXY=off", "GOWORK=off", "OPENAI_BASE_URL="+server.URL, "OPENAI_API_KEY=test-key", "OPENAI_MODEL=blind")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	got, err := cmd.Output()
	const want = "halve -> 25\nsubtract 3 -> 22\nhalve -> 11\nsubtract 3 -> 8\nhalve -> 4\nsubtract 3 -> 1\nanswered\n"
	if err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q\n%s", got, err, want, &stderr)
	}
}
