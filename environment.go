package ramify

import "context"

// An Environment is a world in text that an agent acts in, such as a game or a
// shop. Reset must be safe for concurrent use: a run keeps one episode open, and
// an evaluation has many runs.
//
// The same problem, seed and actions should give the same observations, because
// a resume, a fork and a search all rebuild an episode by playing it again.
type Environment interface {
	// Reset begins an episode and returns its first observation. The context
	// bounds the call, not the episode.
	Reset(ctx context.Context, problem string, seed int64) (Episode, Observation, error)
}

// An Episode is one play of an environment. One goroutine uses it at a time.
type Episode interface {
	// Step takes an action. One that makes no sense is answered by an observation
	// that says so. An error means that the environment broke: it fails the run,
	// and the episode is only closed after it.
	Step(ctx context.Context, action string) (Observation, error)

	Close() error
}

// An Observation is what an environment shows.
type Observation struct {
	Text   string  `json:"text"`
	Reward float64 `json:"reward,omitempty"` // of this step; an episode's is the sum, and 1 is success
	Done   bool    `json:"done,omitempty"`

	// Actions lists what can be done next, if the environment knows. In one of
	// them, "…" stands for any words.
	Actions []string `json:"actions,omitempty"`

	// Warning, if set, is passed on to the person who reads the run's result.
	Warning string `json:"warning,omitempty"`
}

// MoveTool is the Tool of an [Action] in an environment that is not written as name[input].
const MoveTool = "move"
