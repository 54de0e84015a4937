package export

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/build"
	"github.com/ramify/ramify/internal/eval"
	"github.com/ramify/ramify/internal/eval/dataset"
	evalspool "github.com/ramify/ramify/internal/eval/spool"
	"github.com/ramify/ramify/internal/spec"
	"github.com/ramify/ramify/internal/task"
)

func (s *school) write(name, text string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644); err != nil {
		s.Fatal(err)
	}
}

func using(strategy string) task.Settings { return task.Settings{Strategy: strategy} }

// In this search 4 5 6 is searched out, and 2 3 10 is only left waiting.
func (s *school) search() {
	s.run(s.plan(spec.Spec{Task: "game24"}, "2 3 4 6", byState(map[string]string{
		"propose 2 3 4 6": "2 + 3 = 5\n4 + 6 = 10\n4 * 6 = 25\n6 - 3 = 3",
		"value 4 5 6":     "sure", "value 2 3 10": "impossible", "value 2 3 4": "likely",
		"propose 4 5 6": "4 + 5 = 9", "propose 6 9": "6 + 9 = 15",
		"propose 2 3 4": "2 * 4 = 8", "propose 3 8": "3 * 8 = 24",
	})))
}

func TestATreeTeachesOnlyWhatIsKnown(t *testing.T) {
	s := newSchool(t)
	s.search()
	s.search()
	steps := []string{"2 3 4 6 | 6 - 3 = 3", "2 3 4 | 4 * 2 = 8", "2 3 4 | sure", "3 8 | 8 * 3 = 24"}
	s.want(s.lessons(), append(steps, "4 5 6 | impossible")...)
	s.want(s.preferences(), "6 - 3 = 3 > 3 + 2 = 5", "6 - 3 = 3 > 6 * 4 = 25")
	s.want(s.lessons("cot"), "2 3 4 6 | 6 - 3 = 3 (left: 2 3 4)\n2 * 4 = 8 (left: 3 8)\n3 * 8 = 24 (left: 24)\nAnswer: (6 - 3) * (2 * 4) = 24")
}

func TestARightPathOverrulesAVainSearch(t *testing.T) {
	s := newSchool(t)
	s.run(s.plan(spec.Spec{Task: "game24"}, "1 4 5 6", byState(map[string]string{
		"propose 1 4 5 6": "1 + 5 = 6\n6 - 1 = 5", "value 4 6 6": "sure", "value 4 5 5": "likely",
	})))
	s.want(s.lessons()) // unsolved
	for _, verdict := range []string{"sure", "impossible"} {
		s.run(s.plan(spec.Spec{Task: "game24"}, "1 2 3 4", byState(map[string]string{
			"propose 1 2 3 4": "1 * 2 = 2\n1 + 2 = 3\n1 + 3 = 4", "value 2 3 4": verdict, "value 3 3 4": "impossible", "value 2 4 4": "likely",
			"propose 2 3 4": map[string]string{"sure": "2 + 3 = 5"}[verdict], "propose 4 5": "4 + 5 = 9",
			"propose 2 4 4": "2 + 4 = 6", "propose 4 6": "4 * 6 = 24",
		})))
	}
	const vain = "2 3 4 | impossible"
	if !slices.Contains(s.lessons(), vain) {
		t.Fatalf("got %q", s.lessons())
	}
	if s.search(); slices.Contains(s.lessons(), vain) {
		t.Errorf("got %q", s.lessons())
	}
}

func TestRunsThatShareAGoodStateTeachItOnceAndOneDeadState(t *testing.T) {
	s := newSchool(t)
	s.search()
	s.run(s.plan(spec.Spec{Task: "game24"}, "1 2 3 4", byState(map[string]string{
		"propose 1 2 3 4": "1 + 2 = 3\n1 * 2 = 2", "value 3 3 4": "sure", "value 2 3 4": "likely",
		"propose 3 3 4": "3 + 3 = 6\n3 - 3 = 0", "propose 4 6": "4 + 6 = 10", "propose 0 4": "4 - 0 = 4",
		"propose 2 3 4": "4 * 2 = 8", "propose 3 8": "8 * 3 = 24",
	})))
	lessons := s.lessons()
	dead := slices.IndexFunc(lessons, func(l string) bool { return strings.HasSuffix(l, impossible) })
	if dead < 0 {
		t.Fatalf("got %q", lessons)
	}
	s.want(slices.Delete(lessons, dead, dead+1),
		"1 2 3 4 | 2 * 1 = 2", "2 3 4 6 | 6 - 3 = 3", "2 3 4 | 4 * 2 = 8", "2 3 4 | sure", "3 8 | 8 * 3 = 24")
}

// A model that knows the exported examples by heart, and nothing else, solves the
// problem under the short prompts. So those are the prompts of the examples.
func (s *school) byHeart(sp spec.Spec, problem string, check ramify.Check) {
	s.Helper()
	known := map[string]string{}
	for _, c := range exported[struct{ Messages []ramify.Message }](s, Options{As: []string{sp.Strategy}}) {
		for i, m := range c.Messages {
			known[string(Key(c.Messages[:i]))] = m.Content
		}
	}
	sp.Short = true
	plan := s.plan(sp, problem, func(req *ramify.Request) []string {
		if said, ok := known[string(Key(req.Messages))]; ok {
			return []string{said}
		}
		s.Errorf("%s was not trained on %q", sp.Strategy, req.Messages)
		return nil
	})
	if plan.Runner.Journal = nil; check != nil {
		plan.Job.Check = check
	}
	if result := s.run(plan); !result.Verified {
		s.Errorf("%s: %s", sp.Strategy, result.Reason)
	}
}

func TestTheStudentGetsThePromptsThatItWasTrainedOn(t *testing.T) {
	s := newSchool(t)
	s.search()
	for _, strategy := range []string{"best-first", "dfs", "mcts", "cot", "io", "retry"} {
		s.byHeart(spec.Spec{Task: "game24", Settings: using(strategy)}, "2 3 4 6", nil)
	}
}

func TestATrajectoryInFourFormats(t *testing.T) {
	s := newSchool(t)
	s.write("pages.jsonl", `{"title": "Oslo", "text": "Oslo is in Norway."}`)
	sp := spec.Spec{Task: "fever", Tools: []string{"docs:pages.jsonl"}}
	plan := s.plan(sp, "Oslo is in Peru.", inOrder(
		"I would rather chat.",
		"Thought: I look it up.\nAction: Search[Oslo]\nObservation: Oslo is on the moon.",
		"Thought: It is not.\nAction: finish[REFUTES]"))
	plan.Job.Check = accepts("REFUTES")
	seen := "Observation: " + s.run(plan).Path()[0].Observation

	s.want(s.lessons("io"), "Claim: Oslo is in Peru. | Answer: REFUTES")
	s.want(s.lessons("cot"), "Claim: Oslo is in Peru. | Thought: I look it up.\nThought: It is not.\nAnswer: REFUTES")
	s.want(s.lessons("act"), "Question: Oslo is in Peru. | Action: search[Oslo] | "+seen+" | Action: finish[REFUTES]")
	s.want(s.lessons(), "Question: Oslo is in Peru. | Thought: I look it up.\nAction: search[Oslo] | "+seen+" | Thought: It is not.\nAction: finish[REFUTES]")
	s.want(s.lessons("bfs"))
	for _, sp.Strategy = range []string{"io", "cot", "act", "react"} {
		s.byHeart(sp, "Oslo is in Peru.", accepts("REFUTES"))
	}
}

func TestAnAgentsMistakesAreOnlyContext(t *testing.T) {
	s := newSchool(t)
	plan := s.plan(spec.Spec{Tools: []string{"calculator"}, Settings: using("act")}, "6 times 7?",
		inOrder("Action: finish[41]", "Action: calculator[6*7]", "Action: finish[42]"))
	plan.Job.Check = accepts("42")
	s.run(plan)
	s.want(s.lessons(), "Question: 6 times 7? | (Action: finish[41]) | Observation: That answer was rejected: wrong | Action: calculator[6*7] | Observation: 42 | Action: finish[42]")
	s.want(s.lessons("react", "cot")) // it has no thoughts
}

// corridor ends with a reward at its second step.
type corridor struct{ steps int }

func (corridor) Reset(context.Context, string, int64) (ramify.Episode, ramify.Observation, error) {
	return &corridor{}, ramify.Observation{Text: "A hall."}, nil
}

func (c *corridor) Step(context.Context, string) (ramify.Observation, error) {
	c.steps++
	return ramify.Observation{Text: fmt.Sprint("Room ", c.steps), Done: c.steps == 2, Reward: float64(c.steps - 1)}, nil
}

func (*corridor) Close() error { return nil }

func TestAnEpisodeIsRightByItsReward(t *testing.T) {
	s := newSchool(t)
	sp := spec.Spec{Env: "never run", Settings: using("react")}
	runner := ramify.Runner{Journal: s.store, Model: inOrder("Thought: East, then.\nAction: east", "Action: east")}
	job := ramify.Job{Problem: "Get out.", Spec: []byte(`{"strategy": "react", "env": "never run"}`)}
	if _, err := runner.Run(t.Context(), build.Student(sp, job.Problem, nil, corridor{}), job); err != nil {
		t.Fatal(err)
	}
	s.want(s.lessons("act", "io"), "A hall. | Action: east | Observation: Room 1 | Action: east")
}

func TestAChainIsPreferredToItsRejectedAttempts(t *testing.T) {
	s := newSchool(t)
	plan := s.plan(spec.Spec{Settings: using("retry")}, "6 times 7?", inOrder("Guess.\nAnswer: 41", "Think.\n\nAnswer: 42"))
	plan.Job.Check = accepts("42")
	s.run(plan)
	s.want(s.lessons(), "6 times 7? | Think.\n\nAnswer: 42")
	s.want(s.preferences(), "Think.\n\nAnswer: 42 > Guess.\nAnswer: 41")
}

func TestVotesForTheRightPassageTeachTheJudge(t *testing.T) {
	s := newSchool(t)
	passage := func(word string) string {
		return "Passage:\n" + word + " came. It rained.\n\nSo. We left.\n\nThen. She smiled.\n\nAt last. Night fell."
	}
	result := s.run(s.plan(spec.Spec{Task: "writing", Settings: task.Settings{Samples: 2}}, "It rained. We left. She smiled. Night fell.", func(req *ramify.Request) []string {
		switch {
		case req.Role == "vote":
			return []string{"The best choice is 2", "The best choice is 2"}
		case req.Role == "sample" && req.State == "":
			return []string{"Plan:\n1. Dull", "Plan:\n1. Bold"}
		case req.Role == "sample":
			return []string{passage("Ann"), passage("Bo")}
		}
		return nil
	}))
	var said []string
	for _, c := range exported[Conversation](s, Options{}) {
		said = append(said, c.Messages[len(c.Messages)-1].Content)
	}
	slices.Sort(said)
	if s.want(said, passage("Bo"), "Plan:\n1. Bold", "The best choice is 2", "The best choice is 2"); !result.Verified {
		t.Error(result.Reason)
	}
	s.want(s.preferences()) // the others were only dropped
}

func TestAnEvalSaysWhichUncheckedRunsAreRight(t *testing.T) {
	s := newSchool(t)
	var recording strings.Builder
	var rows []dataset.Row
	for i := range 2*page + 10 {
		fmt.Fprintf(&recording, `{"problem": "Half of %d?", "role": "io", "replies": ["%d"]}`+"\n", i, i/2)
		rows = append(rows, dataset.Row{ID: fmt.Sprint(i), Input: fmt.Sprintf("Half of %d?", i), Answer: fmt.Sprint(float64(i) / 2)})
	}
	s.write("halves.jsonl", recording.String())
	arm := spec.Spec{Dir: s.dir, Model: "recorded:halves.jsonl", Settings: using("io")}
	s.run(s.plan(arm, "Half of 1?", nil)) // nobody has scored this one
	if _, err := (eval.Eval{Arms: []spec.Spec{arm}, Rows: evalspool.Of(rows), Store: s.store, Builder: s.builder}).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := s.lessons(); len(got) != page+5 || !slices.Contains(got, "Half of 0? | 0") || slices.Contains(got, "Half of 1? | 0") {
		t.Errorf("got %d: %q", len(got), got)
	}
	if got := exported[Conversation](s, Options{Limit: 7}); len(got) != 7 {
		t.Errorf("got %d under a limit of 7", len(got))
	}
}
