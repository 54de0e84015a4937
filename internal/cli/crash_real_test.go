//go:build real && unix

package cli

import "testing"

func TestRealKilledAtAHundredRandomMoments(t *testing.T) { killAtRandom(t, 100) }
