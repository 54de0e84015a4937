// Package openai is a model behind OpenAI's chat completions API, as served by
// OpenAI, llama.cpp, vLLM, Ollama, OpenRouter and others.
//
// Servers differ in the fields that they take. The model learns this from their
// errors, never from a model's name: a refused field is dropped or renamed, and
// stays so. A reply that the server itself cannot read is sampled again. The
// model does not retry anything else; wrap it in model.Retry.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/ramify/ramify"
)

// Options configure a [Model]. Nothing is read from the environment.
type Options struct {
	BaseURL string // empty means https://api.openai.com/v1
	APIKey  string // empty sends none
	Model   string

	// Grammar sends each request's grammar from the start. Without it, they
	// are sent once a reply has shown the server to be llama.cpp.
	Grammar bool

	MaxN   int                  // most replies asked for in one request; 0 means no limit
	Extra  map[string]any       // further fields of each request, such as "reasoning_effort"
	Notify func(message string) // if set, is told of each field that the server refuses
}

// A Model is a [ramify.Model].
type Model struct {
	opts   Options
	client *http.Client

	mu      sync.Mutex
	refused map[string]bool // fields that the server does not take
	grammar bool
	reached bool // the server has answered before
}

const (
	maxBody      = 32 << 20
	maxResamples = 3
	// A long reply from a slow server takes minutes, with no byte until its end.
	requestTimeout = 15 * time.Minute
)

// New returns a model. It does not contact the server.
func New(opts Options) *Model {
	opts.BaseURL = strings.TrimRight(cmp.Or(opts.BaseURL, "https://api.openai.com/v1"), "/")
	opts.APIKey = strings.TrimSpace(opts.APIKey) // as read from a file, it ends in a newline
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     90 * time.Second,
		TLSHandshakeTimeout: 10 * time.Second,
	}
	return &Model{
		opts:    opts,
		client:  &http.Client{Transport: transport, Timeout: requestTimeout},
		refused: map[string]bool{},
		grammar: opts.Grammar,
	}
}

// Generate implements [ramify.Model]. A failure that may pass is a
// *model.TransientError. No error holds the key.
func (m *Model) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	sample := *req
	for resamples := 0; ; {
		body := m.body(&sample)
		data, err := m.do(ctx, http.MethodPost, "/chat/completions", body)
		refusal, refused := errors.AsType[*serverError](err)
		switch {
		case err == nil:
			return m.read(data, req)
		case refused && refusal.garbled():
			// The same seed would bring the same bytes again.
			if resamples++; resamples > maxResamples {
				return nil, fmt.Errorf("the model keeps writing text that its server cannot read: %w", refusal)
			}
			sample.Seed = req.Seed ^ int64(resamples)<<24
		case !refused || !m.adapt(refusal, body):
			return nil, err
		}
	}
}

// Models returns the names of the models that the server lists.
func (m *Model) Models(ctx context.Context) ([]string, error) {
	data, err := m.do(ctx, http.MethodGet, "/models", nil)
	if err != nil {
		return nil, err
	}
	var list struct{ Data []struct{ ID string } }
	if err := json.Unmarshal(data, &list); err != nil {
		return nil, m.notTheAPI(data)
	}
	names := make([]string, len(list.Data))
	for i, d := range list.Data {
		names[i] = d.ID
	}
	return names, nil
}

// body leaves out the fields that are unset or were refused.
func (m *Model) body(req *ramify.Request) map[string]any {
	m.mu.Lock()
	defer m.mu.Unlock()
	body := map[string]any{"model": m.opts.Model, "messages": req.Messages, "seed": req.Seed}
	maps.Copy(body, m.opts.Extra)
	if n := min(req.N, cmp.Or(m.opts.MaxN, req.N)); n > 1 {
		body["n"] = n
	}
	if req.MaxTokens > 0 {
		body["max_tokens"] = req.MaxTokens
		if m.refused["max_tokens"] {
			body["max_completion_tokens"] = req.MaxTokens
		}
	}
	if req.Temperature != nil {
		body["temperature"] = *req.Temperature
	}
	if len(req.Stop) > 0 {
		body["stop"] = req.Stop
	}
	if m.grammar && req.Grammar != "" {
		body["grammar"] = req.Grammar
	}
	maps.DeleteFunc(body, func(field string, _ any) bool { return m.refused[field] })
	return body
}

// adapt gives up the field that the server refused, and reports whether the
// request is worth sending again.
func (m *Model) adapt(refusal *serverError, body map[string]any) bool {
	field := refusal.blames(body)
	if field == "" {
		return false
	}
	m.mu.Lock()
	known := m.refused[field]
	m.refused[field] = true
	m.mu.Unlock()
	// The output limit is only renamed, and missing replies are asked for apart.
	if !known && m.opts.Notify != nil && field != "max_tokens" && field != "n" {
		m.opts.Notify(fmt.Sprintf("%s refuses the field %q, so it is left out", m.opts.Model, field))
	}
	return true
}

// do returns the body of a successful answer.
func (m *Model) do(ctx context.Context, method, path string, body map[string]any) ([]byte, error) {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, m.opts.BaseURL+path, bytes.NewReader(payload))
	if err != nil {
		return nil, m.networkError(ctx, err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "ramify")
	if m.opts.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+m.opts.APIKey)
	}
	resp, err := m.client.Do(req)
	if err != nil {
		return nil, m.networkError(ctx, err)
	}
	defer resp.Body.Close()
	m.mu.Lock()
	m.reached = true
	m.mu.Unlock()

	data, err := io.ReadAll(io.LimitReader(resp.Body, maxBody))
	if err != nil {
		return nil, m.networkError(ctx, err)
	}
	if resp.StatusCode != http.StatusOK {
		return nil, m.statusError(resp.StatusCode, resp.Header, data)
	}
	return data, nil
}
