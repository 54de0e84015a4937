package spec

import (
	"slices"
	"testing"

	"github.com/ramify/ramify/internal/taskfile"
)

func TestATaskFileTakesEveryStrategy(t *testing.T) {
	if !slices.Equal(taskfile.Strategies, Strategies) {
		t.Errorf("a task file takes %q, want %q", taskfile.Strategies, Strategies)
	}
}
