package cli

import (
	"errors"

	"github.com/ramify/ramify"
)

// mends holds what a user can do about the errors that a library only names.
var mends = []struct {
	cause error
	mend  string
}{
	{ramify.ErrContextFull, "shorten the problem, or choose a model with a larger context"},
	{ramify.ErrDiverged, "if it was cut short, resume it; if its prompts or tools have changed, ramify fork RUN goes on from the first step that differs"},
	{ramify.ErrNoRun, "list the runs of this store with: ramify runs"},
}

// explain returns the message of an error with its mend.
func explain(err error) string {
	for _, m := range mends {
		if errors.Is(err, m.cause) {
			return err.Error() + "; " + m.mend
		}
	}
	return err.Error()
}
