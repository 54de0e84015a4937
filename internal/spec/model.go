package spec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/control"
	"github.com/ramify/ramify/model"
	"github.com/ramify/ramify/model/local"
	"github.com/ramify/ramify/model/openai"
	"github.com/ramify/ramify/model/recorded"
)

// An openModel is a model that runs can share.
type openModel struct {
	model     ramify.Model
	recording *recorded.Model
	price     *ramify.Price
	weights   string
	brief     bool
	parallel  int

	// native reports whether the model has native tool calls. It is never nil,
	// and asks a server at most once.
	native func(context.Context) bool
}

func (m *openModel) forRun(s Spec) ramify.Model {
	if m.recording != nil {
		return m.recording.For(s.Row, s.Repeat)
	}
	return m.model
}

// Hosted returns the models of s that may charge.
func (s Spec) Hosted() []string {
	return slices.DeleteFunc(s.models(), func(name string) bool { return !strings.HasPrefix(name, "openai:") })
}

// checkPrices refuses a limit in dollars that could not be kept.
func (s Spec) checkPrices() error {
	if s.Budget.Cost > 0 && s.Price == nil && len(s.Hosted()) > 0 {
		return Invalid("--max-cost needs the model's price: add --price IN,OUT, in dollars for a million tokens")
	}
	return nil
}

// An announcer tells the user of a passing failure, at most every half minute,
// so that a run which waits to retry does not look hung.
type announcer struct {
	ramify.Model
	notify func(string)
	last   atomic.Int64 // Unix time
}

func (a *announcer) Generate(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
	resp, err := a.Model.Generate(ctx, req)
	last, now := a.last.Load(), time.Now().Unix()
	if e, ok := errors.AsType[*model.TransientError](err); ok && now-last >= 30 && a.last.CompareAndSwap(last, now) {
		a.notify(fmt.Sprintf("Trying again in %v: %v", max(e.After, time.Second).Round(time.Second), err))
	}
	return resp, err
}

// parseModel splits a model's name into its provider and what follows.
func (s Spec) parseModel(name string) (provider, arg string, err error) {
	provider, arg, _ = strings.Cut(name, ":")
	switch {
	case provider == "local":
		if _, err := os.Stat(s.path(arg)); arg != "" && err == nil {
			arg = s.path(arg)
		}
	case provider == "recorded" && arg != "":
		arg = s.path(arg)
	case provider == "openai" && arg != "":
	case name == "random":
		if s.Task != "game24" || s.Paper || s.UsesTools() {
			err = Invalid("the random model is a control for the chains and searches of --task game24, without --paper: choose another model")
		}
	default:
		err = Invalid("unknown model %q: give local, local:REPO_OR_FILE, openai:NAME (any compatible server, with OPENAI_BASE_URL), recorded:FILE or random", name)
	}
	return provider, arg, err
}

func (b *Builder) openModel(ctx context.Context, s Spec, name string) (*openModel, error) {
	if m := b.models[name]; m != nil {
		return m, nil
	}
	if b.models == nil {
		b.models, b.limit = map[string]*openModel{}, model.NewLimit(cmp.Or(b.Parallel, DefaultParallel))
	}
	provider, arg, err := s.parseModel(name)
	if err != nil {
		return nil, err
	}
	m := &openModel{price: &ramify.Price{}, parallel: cmp.Or(b.Parallel, DefaultParallel)}
	m.native = func(context.Context) bool { return provider == "openai" }
	switch provider {
	case "random":
		m.model, m.brief = control.Random{}, true
	case "recorded":
		m.recording, err = openRecording(arg)
	case "openai":
		var client *openai.Model
		client, err = s.openAI(arg, b.Notify)
		m.model, m.price = b.limit.Wrap(model.Retry(&announcer{Model: client, notify: b.notify})), s.Price
	case "local":
		err = b.startLocal(ctx, local.Options{Model: arg, Many: s.many()}, m)
	}
	if err != nil {
		return nil, err
	}
	b.models[name] = m
	return m, nil
}

func (b *Builder) startLocal(ctx context.Context, opts local.Options, m *openModel) error {
	opts.Confirm, opts.Progress, opts.Notify = b.Confirm, b.Progress, b.Notify
	server, err := local.Start(ctx, opts)
	if errors.Is(err, local.ErrInvalid) {
		return Invalid("%w", err)
	} else if err != nil {
		return err
	}
	b.closers = append(b.closers, server)
	m.parallel = cmp.Or(b.Parallel, server.Parallel())
	m.model = model.NewLimit(m.parallel).Wrap(b.limit.Wrap(model.Retry(server)))
	m.weights, m.brief = server.Name(), server.Parallel() == 1
	return nil
}

func openRecording(path string) (*recorded.Model, error) {
	m, err := recorded.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Invalid("the recording %s does not exist: check the path after recorded:", path)
	} else if err != nil {
		return nil, Invalid("cannot read the recording: %w", err)
	}
	return m, nil
}

func (s Spec) openAI(name string, notify func(string)) (*openai.Model, error) {
	opts := openai.Options{
		BaseURL: strings.TrimSpace(os.Getenv("OPENAI_BASE_URL")),
		APIKey:  strings.TrimSpace(os.Getenv("OPENAI_API_KEY")),
		Model:   name,
		Notify:  notify,
	}
	if s.Reasoning != "" {
		opts.Extra = map[string]any{"reasoning_effort": s.Reasoning}
	}
	u, err := url.Parse(opts.BaseURL)
	switch {
	case opts.BaseURL == "" && opts.APIKey == "":
		return nil, Invalid("openai:%s has no server: set OPENAI_API_KEY for OpenAI, or OPENAI_BASE_URL for a compatible server", name)
	case opts.BaseURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https"):
		return nil, Invalid("OPENAI_BASE_URL is not a web address: give one such as http://localhost:8000/v1")
	}
	return openai.New(opts), nil
}

// Holds reports whether the model of s can answer a problem, which only a
// recording may not.
func (b *Builder) Holds(ctx context.Context, s Spec, problem string) (bool, error) {
	if !strings.HasPrefix(s.Model, "recorded:") {
		return true, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	m, err := b.openModel(ctx, s, s.Model)
	return err == nil && m.recording.For(s.Row, 0).Holds(s.Task, problem), err
}
