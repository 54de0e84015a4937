package host

import (
	"context"
	"fmt"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/spec"
)

// Controls say what a Host can do with a run as it stands, so that a caller offers nothing else.
type Controls struct {
	Stop     bool   `json:"stop"`                // it is running, in this process or through its queue
	NoResume string `json:"no_resume,omitempty"` // why a run that stopped early cannot go on here
	Spent    string `json:"spent,omitempty"`     // the key in Limits of the limit that ended it, if that is known
	Limits   Limits `json:"limits"`              // the run's
	Ceiling  Limits `json:"ceiling"`             // the most that a resume may ask for
}

// Controls returns those of a run.
func (h *Host) Controls(ctx context.Context, run ramify.Run) Controls {
	c := Controls{Limits: limitsOf(run.Budget)}
	if run.Status == ramify.Running {
		c.Stop = h.live(run.ID) != nil || h.Queue != nil && h.Queue.Holds(ctx, run.ID)
		return c
	}
	ceiling, err := h.ceiling(run)
	if err != nil {
		c.NoResume = err.Error()
		return c
	}
	c.Ceiling = limitsOf(ceiling)
	if run.Status != ramify.Unsolved || !run.OutOfBudget {
		return c
	}
	for _, limit := range []struct {
		name, key string
		had, most float64
	}{
		{"requests", "requests", float64(c.Limits.Requests), float64(c.Ceiling.Requests)},
		{"tokens", "tokens", float64(c.Limits.Tokens), float64(c.Ceiling.Tokens)},
		{"cost", "cost_usd", c.Limits.Cost, c.Ceiling.Cost},
	} {
		if run.Exhausted != limit.name {
			continue
		}
		if c.Spent = limit.key; limit.most > 0 && limit.had >= limit.most {
			c.NoResume = fmt.Sprintf("it has used all that this server allows: run ramify resume %s with a larger %s",
				run.ID, spec.LimitFlags[limit.name])
		}
	}
	if run.TimedOut { // each resume gets the time anew
		c.Spent = "seconds"
	}
	return c
}
