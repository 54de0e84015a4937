package alfworld

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ramify/ramify"
)

// nothingHappens is the engine's answer to any command that is not admissible.
const nothingHappens = "Nothing happens."

var (
	placing = regexp.MustCompile(`^(?:put|move) (.+?) (?:in/on|in|on|into|onto|to) (.+)$`)
	opening = regexp.MustCompile(`^(?:-= .* =-\s*|You arrive at loc \d+\. )`)
)

// standard returns a command in lower case and in the grammar of the paper's
// games, where newer ones say "move X to Y".
func standard(command string) string {
	command = strings.Join(strings.Fields(strings.ToLower(command)), " ")
	return placing.ReplaceAllString(strings.TrimRight(command, ". "), "put $1 in/on $2")
}

// present cleans the engine's text as ReAct does, and puts its commands in the
// standard form, which the examples teach. commands leads back to the engine's.
func present(raw ramify.Observation) (shown ramify.Observation, commands map[string]string) {
	shown = ramify.Observation{Reward: raw.Reward, Done: raw.Done}
	shown.Text = strings.ReplaceAll(opening.ReplaceAllString(strings.TrimSpace(raw.Text), ""), "\n\n", "\n")
	commands = map[string]string{}
	for _, command := range raw.Actions {
		form := standard(command)
		commands[form], shown.Actions = command, append(shown.Actions, form)
	}
	slices.Sort(shown.Actions)
	return shown, commands
}
