//go:build unix

package cli

import (
	"strings"
	"testing"
)

func TestShowListsAttemptsAndPrintsOne(t *testing.T) {
	u, flags := newProgrammer(t, reviseBoth)
	patch := u.solveIn(flags, 0).stdout.String()
	listed := strings.Join(strings.Fields(u.run(0, "show", "last").stdout.String()), " ")
	contains(t, listed, "1 * 0.0 a.txt +1 -1 a.txt rejected: ", "fault in b", "2 * 0.0.0 b.txt +1 -1 b.txt verified")

	verdict, changes, _ := strings.Cut(u.run(0, "show", "last", "--attempt", "1").stdout.String(), "Changes to the original")
	contains(t, verdict, "rejected", "fault in b")
	contains(t, changes, "+right", `\x1b[1m`)
	second := u.run(0, "show", "last", "--attempt", "2").stdout.String()
	if contains(t, second, "Changes since attempt 1", "+++ b/b.txt"); strings.Contains(second, "a.txt") {
		t.Errorf("it repeats the changes of its parent:\n%s", second)
	}

	first := u.run(0, "show", "last", "--attempt", "1", "--format", "answer").stdout.String()
	if whole := u.run(0, "show", "last", "--format", "answer").stdout.String(); whole != patch ||
		!strings.HasPrefix(patch, first) || !strings.HasSuffix(first, " \x1b[1m\r\n-wrong\r\n+right\r\n") {
		t.Errorf("solve printed %q, and show %q and %q", patch, whole, first)
	}
	contains(t, u.run(2, "show", "last", "--attempt", "3").stderr.String(), "has 2 attempts")
}

func TestShowCreditsAPersonsThoughtToThem(t *testing.T) {
	u, flags := newProgrammer(t, reviseBoth)
	u.solveIn(flags, 0)
	contains(t, u.run(0, "show", "last", "--attempt", "1").stdout.String(), "model: ", "The model wrote:")
	u.run(0, "fork", "last", "--at", "0.0", "--thought", "Look at b.txt too.")
	shown := u.run(0, "show", "last", "--attempt", "1").stdout.String()
	if contains(t, shown, "A person wrote:\nLook at b.txt too."); strings.Contains(shown, "model") {
		t.Errorf("it names a model:\n%s", shown)
	}
}
