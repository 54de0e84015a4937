// Package alfworld is ALFWorld (Shridhar and others, 2021): household tasks as
// text games, played on TextWorld's own engine in child processes.
package alfworld

import (
	"embed"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/task"
	"github.com/ramify/ramify/react"
)

// Task is ALFWorld. A problem is the path of a game.
var Task = &task.Task{
	Name:     "alfworld",
	Strategy: "react",
	Paper:    "react",
	Goal:     goal,
	Clean:    clean,
	Agent:    agent,
	Open:     open,
	Grade:    grade,
	Data:     task.Data{InputAliases: []string{"game"}, Rows: rows},
}

const goal = `Do the household task in this text game, one command at a time. It ends by itself once the task is done.
With X for an object and R for a receptacle, each with its number, the commands are:
go to R, open R, close R, take X from R, put X in/on R, clean X with R (a sinkbasin), heat X with R (a microwave), cool X with R (a fridge), use X (a lamp), examine X, inventory, look.
Go to a receptacle before you do anything with it. You can hold one object. "Nothing happens." means that the command is not possible now.
First search one receptacle after another for the object that the task names, and take it as soon as you see it.`

// A kind is one of the paper's six types of task.
type kind struct {
	name   string
	folder string         // how the name of a task's folder starts
	goal   *regexp.Regexp // matches its goals, and none of a later kind
}

var kinds = []kind{
	{"look", "look_at_obj", regexp.MustCompile(`^(look at|examine) `)},
	{"pick two", "pick_two_obj", regexp.MustCompile(`\btwo\b`)},
	{"clean", "pick_clean_then_place", regexp.MustCompile(`\bclean\b`)},
	{"heat", "pick_heat_then_place", regexp.MustCompile(`\b(heat|hot)\b`)},
	{"cool", "pick_cool_then_place", regexp.MustCompile(`\bcool\b`)},
	{"pick", "pick_and_place", regexp.MustCompile(``)},
}

var statedGoal = regexp.MustCompile(`Your task is to: ([^"]*)`)

// kindOf goes by the folder where it can, so that a replay needs no game file.
func kindOf(problem string) string {
	folder := filepath.Base(filepath.Dir(filepath.Dir(problem)))
	for _, k := range kinds {
		if strings.HasPrefix(folder, k.folder) {
			return k.name
		}
	}
	_, g, _ := readGame(problem) // Clean has reported any error
	for _, k := range kinds {
		if stated := statedGoal.FindStringSubmatch(g.Grammar); stated != nil && k.goal.MatchString(stated[1]) {
			return k.name
		}
	}
	return "pick"
}

// Each file holds two transcripts, the shorter first, with a blank line between. The first thinks at
// every step, since a small model, which is shown no other, has to.
//
//go:embed examples
var exampleFiles embed.FS

func examples(kind string) []string {
	text, _ := exampleFiles.ReadFile("examples/" + strings.ReplaceAll(kind, " ", "-") + ".txt") // each kind has one
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n\n")
}

func agent(problem string, s task.Settings) react.Agent {
	shown := examples(kindOf(problem))
	if s.Brief && !s.Paper {
		shown = shown[:1]
	}
	return react.Agent{Goal: goal, Examples: shown, MaxSteps: 49}
}

func grade(run *ramify.Tree, _ string) task.Grade {
	reward := run.Metrics["reward"]
	return task.Grade{
		Correct: reward >= 1, AnyCorrect: reward >= 1, Group: kindOf(run.Problem),
		Metrics: map[string]float64{"reward": reward},
	}
}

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
