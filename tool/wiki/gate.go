package wiki

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Wikimedia's limits for one client, over all of its sites.
const (
	anonymousPerMinute  = 10
	identifiedPerMinute = 200
	wikimediaAtOnce     = 3
)

const (
	longestWait = 5 * time.Minute // for a call without a deadline
	timeToReply = 2 * time.Second // what a wait must leave of a deadline
)

var wikimediaDomains = strings.Fields(`wikipedia.org wiktionary.org wikibooks.org wikinews.org wikiquote.org wikisource.org
	wikiversity.org wikivoyage.org wikimedia.org wikidata.org wikifunctions.org mediawiki.org`)

func isWikimedia(host string) bool {
	host = "." + strings.ToLower(strings.TrimSuffix(host, "."))
	return slices.ContainsFunc(wikimediaDomains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
}

// A gate paces requests. The zero gate only keeps the pauses that a site asks for.
type gate struct {
	limiter *rate.Limiter
	slots   chan struct{}
	advice  string // on how to wait less

	mu     sync.Mutex
	resume time.Time // no request leaves before it
}

var wikimediaGates sync.Map // by contact

// wikimediaGate returns the gate that all of this process's Wikis with that contact share.
func wikimediaGate(contact string) *gate {
	perMinute, burst, advice := identifiedPerMinute, 10, ""
	if contact == "" {
		perMinute, burst = anonymousPerMinute, 2
		advice = fmt.Sprintf("; Wikimedia allows %d requests a minute, or %d if the operator gives a contact", anonymousPerMinute, identifiedPerMinute)
	}
	g, _ := wikimediaGates.LoadOrStore(contact, &gate{
		limiter: rate.NewLimiter(rate.Limit(perMinute-burst)/60, burst), // the burst counts towards its minute
		slots:   make(chan struct{}, wikimediaAtOnce),
		advice:  advice,
	})
	return g.(*gate)
}

// pause holds back every request for d.
func (g *gate) pause(d time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if until := time.Now().Add(d); until.After(g.resume) {
		g.resume = until
	}
}

func (g *gate) paused() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return time.Until(g.resume)
}

// enter waits until a request may leave. After a nil error the caller must leave.
func (g *gate) enter(ctx context.Context) error {
	for {
		if err := g.sleep(ctx, g.paused()); err != nil {
			return err
		}
		if g.limiter != nil {
			turn := g.limiter.Reserve()
			if err := g.sleep(ctx, turn.Delay()); err != nil {
				turn.Cancel()
				return err
			}
			select {
			case g.slots <- struct{}{}:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if g.paused() <= 0 {
			return nil
		}
		g.leave() // another request was told to wait meanwhile
	}
}

func (g *gate) leave() {
	if g.slots != nil {
		<-g.slots
	}
}

// sleep refuses a wait that the call would not outlive.
func (g *gate) sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	if deadline, ok := ctx.Deadline(); d > longestWait || ok && time.Until(deadline) < d+timeToReply {
		return &limitError{d, g.advice}
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

type limitError struct {
	wait   time.Duration
	advice string
}

func (e *limitError) Error() string {
	return fmt.Sprintf("the wiki's rate limit allows no request for another %v%s", max(e.wait.Round(time.Second), time.Second), e.advice)
}
