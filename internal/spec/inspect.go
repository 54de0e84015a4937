package spec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ramify/ramify/model/local"
	"github.com/ramify/ramify/model/openai"
)

// A Finding is the state of one thing that a run needs.
type Finding struct {
	Name   string   `json:"name"`
	Detail string   `json:"detail,omitempty"`
	Notes  []string `json:"notes,omitempty"` // what could be better
	Err    error    `json:"-"`               // why a run would fail
}

// Inspect checks the models and tools of a resolved spec. It downloads nothing,
// and asks a server only for its list of models.
func Inspect(ctx context.Context, s Spec) []Finding {
	var findings []Finding
	for _, name := range slices.Compact(s.models()) {
		findings = append(findings, s.inspectModel(ctx, name)...)
	}
	for _, name := range s.Tools {
		f := Finding{Name: "tool", Detail: name}
		b := Builder{Notify: func(note string) { f.Notes = append(f.Notes, note) }}
		_, err := b.openTools(ctx, Spec{Tools: []string{name}, Dir: s.Dir})
		f.Err = errors.Join(err, b.Close())
		findings = append(findings, f)
	}
	return findings
}

func (s Spec) inspectModel(ctx context.Context, name string) []Finding {
	f := Finding{Name: "model", Detail: name}
	switch provider, arg, _ := s.parseModel(name); provider {
	case "local":
		report := local.Inspect(ctx, local.Options{Model: arg, Many: s.many()})
		return []Finding{fromLocal("cache", report.Cache), fromLocal("runtime", report.Runtime), fromLocal("model", report.Weights)}
	case "recorded":
		_, f.Err = openRecording(arg)
	case "openai":
		f.Notes, f.Err = s.inspectServer(ctx, arg)
	}
	return []Finding{f}
}

func fromLocal(name string, from local.Finding) Finding {
	f := Finding{Name: name, Detail: from.Detail, Notes: from.Notes}
	if from.Problem != "" {
		f.Err = errors.New(from.Problem)
	}
	return f
}

func (s Spec) inspectServer(ctx context.Context, name string) (notes []string, err error) {
	client, err := s.openAI(name, nil)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	switch names, err := client.Models(ctx); {
	case errors.Is(err, openai.ErrNotFound):
		return []string{"The server lists no models. If a run fails, check that OPENAI_BASE_URL ends as the server expects, usually in /v1."}, nil
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("%w: it gave no answer in 15 seconds", openai.ErrUnreachable)
	case err != nil:
		return nil, err
	case !slices.Contains(names, name):
		return []string{fmt.Sprintf("The server does not list %q, though it may accept it. It lists: %s.", name, strings.Join(names[:min(len(names), 10)], ", "))}, nil
	}
	return nil, nil
}
