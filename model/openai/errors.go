package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
)

// Errors that a caller may want to explain.
var (
	// ErrUnreachable means that no server of this API was found at the base URL.
	ErrUnreachable = errors.New("cannot reach the model's server")
	// ErrUnauthorized means that the server refused the key.
	ErrUnauthorized = errors.New("the server refused the key")
	// ErrNotFound means that the server knows no such model or path.
	ErrNotFound = errors.New("the server knows no such model or path")
)

// A serverError is a server's refusal of a request.
type serverError struct {
	status  int
	message string
	param   string // the field at fault, if the server names it
}

func (e *serverError) Error() string { return fmt.Sprintf("HTTP %d: %s", e.status, e.message) }

// garbled reports whether llama.cpp failed on what the model wrote, such as
// invalid UTF-8.
func (e *serverError) garbled() bool {
	return e.status == http.StatusInternalServerError && strings.HasPrefix(e.message, "Failed to parse input at pos")
}

// optional lists the fields that a request can do without, with how an error
// message names each.
var optional = []struct {
	field string
	named *regexp.Regexp
}{
	{"max_tokens", regexp.MustCompile(`(?is)max_completion_tokens|max_tokens.*(not supported|unsupported|not permitted)|(unsupported|unknown|unrecognized).*max_tokens`)},
	{"temperature", regexp.MustCompile(`(?i)\btemperature\b`)},
	{"stop", regexp.MustCompile(`(?i)\bstop(_sequences)?\b`)},
	{"seed", regexp.MustCompile(`(?i)\bseed\b`)},
	{"grammar", regexp.MustCompile(`(?i)\bgrammar\b`)},
	{"reasoning_effort", regexp.MustCompile(`(?i)\breasoning[_.]effort\b`)},
	{"n", regexp.MustCompile(`(?i)(^|[^\\\w])n(_cmpl)?\b|candidate_?count|multiple candidates`)},
}

// blames returns the optional field of body that the server objects to, if any.
func (e *serverError) blames(body map[string]any) string {
	if e.status != http.StatusBadRequest && e.status != http.StatusUnprocessableEntity {
		return ""
	}
	blamed := ""
	for _, o := range optional {
		switch _, sent := body[o.field]; {
		case sent && e.param == o.field:
			return o.field
		case sent && blamed == "" && o.named.MatchString(e.message):
			blamed = o.field
		}
	}
	return blamed
}

var (
	contextFull = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|exceeds the context window|maximum context length|prompt is too long|input token count`)
	quotaSpent  = regexp.MustCompile(`(?i)insufficient_quota|billing_hard_limit|spend_limit_reached|PerDay`)
)

// statusError sorts a server's complaint into passing and lasting ones.
func (m *Model) statusError(status int, header http.Header, data []byte) error {
	e := parseError(data)
	if status != http.StatusOK {
		e.status = status
	}
	e.status = cmp.Or(e.status, http.StatusBadGateway)
	e.message = m.excerpt(cmp.Or(e.message, http.StatusText(e.status)))

	passing := e.status >= 500 && e.status != http.StatusNotImplemented ||
		slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, e.status) ||
		e.status == http.StatusPaymentRequired && retryAfter(header) > 0
	if advice, err := strconv.ParseBool(header.Get("X-Should-Retry")); err == nil {
		passing = advice
	}
	switch {
	case e.status == http.StatusUnauthorized:
		return fmt.Errorf("%w: %s", ErrUnauthorized, e.Error())
	case e.status == http.StatusNotFound:
		return fmt.Errorf("%w: %q at %s: %s", ErrNotFound, m.opts.Model, m.address(), e.Error())
	case e.status != http.StatusTooManyRequests && contextFull.Match(data):
		return fmt.Errorf("%w: %s", ramify.ErrContextFull, e.message)
	case passing && !quotaSpent.Match(data):
		return &model.TransientError{Err: e, After: retryAfter(header)}
	}
	return e
}

// parseError reads the forms in which servers word an error: an object or a
// string under "error", a bare object, a list of those, or plain text.
func parseError(data []byte) *serverError {
	var v any
	if json.Unmarshal(data, &v) != nil {
		return &serverError{message: string(data)}
	}
	if list, ok := v.([]any); ok && len(list) > 0 {
		v = list[0]
	}
	object, _ := v.(map[string]any)
	switch inner := object["error"].(type) {
	case string:
		return &serverError{message: inner}
	case map[string]any:
		object = inner
	}
	message, _ := object["message"].(string)
	param, _ := object["param"].(string)
	code, _ := object["code"].(float64)
	return &serverError{status: int(code), message: cmp.Or(message, string(data)), param: param}
}

func retryAfter(header http.Header) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(ms * float64(time.Millisecond))
	}
	if s, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		return time.Duration(s * float64(time.Second))
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

// networkError takes a server that never answered to be absent, and one that
// did, or that dropped the connection, to be restarting.
func (m *Model) networkError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	m.mu.Lock()
	reached := m.reached
	m.mu.Unlock()
	op, _ := errors.AsType[*net.OpError](err)
	dropped := op != nil && (op.Op == "read" || op.Op == "write") ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	err = fmt.Errorf("%w at %s: %w", ErrUnreachable, m.address(), err)
	if !dropped && !reached {
		return err
	}
	return &model.TransientError{Err: err}
}

func (m *Model) notTheAPI(data []byte) error {
	return fmt.Errorf("%w: what answers at %s does not speak OpenAI's API: %s", ErrUnreachable, m.address(), m.excerpt(string(data)))
}

// address returns the base URL without any password.
func (m *Model) address() string {
	u, err := url.Parse(m.opts.BaseURL)
	if err != nil {
		return "its base URL"
	}
	return u.Redacted()
}

// excerpt makes one short line of a server's text, without the key.
func (m *Model) excerpt(text string) string {
	if len(m.opts.APIKey) >= 4 { // a shorter one is a placeholder, and would match inside words
		text = strings.ReplaceAll(text, m.opts.APIKey, "[key]")
	}
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > 400 {
		return string(runes[:400]) + "…"
	}
	return string(runes)
}
