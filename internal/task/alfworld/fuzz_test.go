package alfworld

import (
	"slices"
	"strings"
	"testing"

	"github.com/ramify/ramify"
)

// Each command that the model is shown leads back to one of the engine's.
func FuzzPresent(f *testing.F) {
	f.Add("-= Welcome =-\n\nYou arrive at loc 3. A mug.", "move mug 1 to shelf 2\nGo to  desk 1.\nput pen in/on desk")
	f.Fuzz(func(t *testing.T, text, list string) {
		raw := ramify.Observation{Text: text, Actions: strings.Split(list, "\n")}
		shown, commands := present(raw)
		if len(shown.Actions) != len(raw.Actions) || len(shown.Text) > len(text) {
			t.Fatalf("%+v is shown as %+v", raw, shown)
		}
		for _, action := range shown.Actions {
			if command, ok := commands[standard(action)]; !ok || !slices.Contains(raw.Actions, command) {
				t.Errorf("%q is shown, and leads to %q", action, command)
			}
		}
	})
}
