package spec

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"

	"github.com/ramify/ramify"
)

// DefaultHedge is the share of a default budget that a search sets aside for stalled requests.
const DefaultHedge = 0.05

// hedge returns the share of the budget that is set aside for stalled requests.
// By default a limit of the user's is all the strategy's, and only a search hedges:
// elsewhere too few requests are alike to tell a stall from a long reply.
func (s Spec) hedge() float64 {
	switch {
	case len(s.Hosted()) == 0:
		return 0
	case s.Hedge != nil:
		return *s.Hedge
	case s.Limited || !slices.Contains([]string{"bfs", "dfs", "best-first", "mcts"}, s.Strategy):
		return 0
	}
	return DefaultHedge
}

// cache returns where a run finds the replies of earlier ones, if it is to.
func (b *Builder) cache(s Spec) (ramify.Cache, error) {
	if !s.Cache {
		return nil, nil
	}
	cache, ok := b.Journal.(ramify.Cache)
	if !ok {
		return nil, Invalid("this store keeps no cache: leave out --cache")
	}
	return cache, nil
}

// idFor tells the model of a run from every other that might answer differently.
func (m *openModel) idFor(s Spec) string {
	if m.recording != nil {
		return fmt.Sprintf("%s %q %d", m.id, s.Row, s.Repeat)
	}
	return m.id
}

// address returns the provider's server, without a user or password.
func (p *provider) address() string {
	address := cmp.Or(getenv(p.variable), p.vendor)
	if u, err := url.Parse(address); err == nil {
		u.User = nil
		return u.String()
	}
	return address
}

// stamp names a file as it is now.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%q %d %d", path, info.Size(), info.ModTime().UnixNano())
}
