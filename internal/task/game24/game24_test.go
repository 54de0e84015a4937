package game24

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/task"
	"github.com/ramify/ramify/model/modeltest"
)

func TestClean(t *testing.T) {
	for input, want := range map[string]string{
		"6 4 3 2":        "2 3 4 6",
		"[10, 4, 5,6]\n": "4 5 6 10",
		"1 2 3":          "needs four numbers and got 3",
		"1 2 3 4 5":      "got 5",
		"1 2 3 x":        `cannot use "x"`,
		"1 2 3 1.5":      `cannot use "1.5"`,
		"1 2 3 -4":       `cannot use "-4"`,
	} {
		got, err := clean(input)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("clean(%q) = %q, want %q", input, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for _, tt := range []struct{ name, problem, answer, complaint string }{
		{"exact where floats fail", "3 3 8 8", "8 / (3 - 8 / 3) = 24", ""},
		{"without the result", "2 3 4 6", "(6 - 3) * 4 * 2", ""},
		{"result first", "2 3 4 6", "24 = (6 - 3) × 4 × 2", ""},
		{"worked out in words", "4 5 6 10", "4 * 5 + 10 - 6 = 20 + 4 equals 24.", ""},
		{"a false statement is not verified", "4 5 6 10", "4 * 5 + 10 - 6 = 99", "another result"},
		{"a claim is not a proof", "2 3 4 6", "2 + 3 + 4 + 6 = 24", "makes 15"},
		{"a number left out", "2 3 4 6", "4 * 6 = 24", "uses 4 6,"},
		{"a number twice", "2 3 4 6", "4 * 6 * (3 - 2) * (3 - 2)", "uses 2 2 3 3 4 6"},
		{"digits joined", "1 1 2 4", "24 * 1 * 1", "uses 1 1 24"},
		{"a power", "1 2 3 3", "2 ^ 3 * 3 * 1", "not an expression"},
		{"division by zero", "2 2 4 6", "4 * 6 / (2 - 2)", "not an expression"},
		{"words", "2 3 4 6", "None", "not an expression"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := check(tt.problem, tt.answer); (got == "") != (tt.complaint == "") || !strings.Contains(got, tt.complaint) {
				t.Errorf("complaint %q, want %q", got, tt.complaint)
			}
		})
	}
}

func TestPlay(t *testing.T) {
	for _, tt := range []struct {
		name, problem string
		steps         []string
		want          string // the last step in its standard form, or the complaint
	}{
		{"the numbers left are recomputed", "4 5 6 10", []string{"4 * 5 = 20 (left: 24)"}, "4 * 5 = 20 (left: 6 10 20)"},
		{"no spaces", "4 5 6 10", []string{"10/5=2"}, "10 / 5 = 2 (left: 2 4 6)"},
		{"other signs, in a sentence", "4 5 6 10", []string{"Step 1: next take 4 × 6 = 24."}, "4 * 6 = 24 (left: 5 10 24)"},
		{"a rounded result stays exact", "3 3 8 8", []string{"8 / 3 ≈ 2.67"}, "8 / 3 = 8/3 (left: 8/3 3 8)"},
		{"a rounded operand means the fraction", "3 3 8 8", []string{"8 / 3 = 2.67", "3 - 2.67 = 0.33", "8 / 0.33 = 24.24"}, "8 / 1/3 = 24 (left: 24)"},
		{"a fraction as operand", "3 3 8 8", []string{"8 / 3 = 8/3", "3-(8/3) = 1/3"}, "3 - 8/3 = 1/3 (left: 1/3 8)"},
		{"a negative operand", "4 5 6 10", []string{"4 - 5 = -1", "6 - (-1) = 7"}, "6 - -1 = 7 (left: 7 10)"},
		{"wrong arithmetic", "4 5 6 10", []string{"4 * 5 = 24"}, "its result is not 24"},
		{"a fraction rounded to a whole number", "4 5 6 10", []string{"10 / 4 = 2"}, "its result is not 2"},
		{"a number not in hand", "4 5 6 10", []string{"3 * 8 = 24"}, "does not use two of the numbers left, 4 5 6 10"},
		{"one number twice", "4 5 6 10", []string{"4 * 4 = 16"}, "does not use two"},
		{"three numbers at once", "4 5 6 10", []string{"4 + 10 + 6 = 20"}, "joins two numbers"},
		{"division by zero", "4 4 6 10", []string{"4 - 4 = 0", "6 / 0 = 0"}, "divides by zero"},
		{"chatter", "4 5 6 10", []string{"Here you go"}, "has the form"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			h, err := deal(tt.problem)
			var got string
			for _, step := range tt.steps {
				if err != nil {
					t.Fatal(err)
				}
				if h, got, err = h.play(step); err != nil {
					got = err.Error()
				}
			}
			if !strings.Contains(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

// Whatever legal steps are played, their standard form means the same, and the
// check accepts the answer exactly when they made 24.
func TestStepsAgreeWithCheck(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("24")
	}
	property := func(t *rapid.T) {
		problem, _ := clean(fmt.Sprint(rapid.SliceOfN(rapid.IntRange(1, 13), 4, 4).Draw(t, "numbers")))
		h, _ := deal(problem)
		for len(h) > 1 {
			order := rapid.Permutation(h).Draw(t, "order")
			a, op, b := order[0].value, rapid.SampledFrom([]byte("+-*/")).Draw(t, "op"), order[1].value
			if b.Sign() == 0 {
				op = '+'
			}
			next, standard, err := h.play(fmt.Sprintf("%s %c %s = %s", a.RatString(), op, b.RatString(), Calculate(a, op, b).RatString()))
			again, _, errAgain := h.play(standard)
			if err != nil || errAgain != nil || again.String() != next.String() {
				t.Fatalf("%s from %s: %v, %v", standard, h, err, errAgain)
			}
			h = next
		}
		answer, _ := h.answer()
		want := ""
		if h.String() != "24" {
			want = fmt.Sprintf("it makes %s, not 24", h)
		}
		if got := check(problem, answer); got != want {
			t.Fatalf("%s: complaint %q, want %q", answer, got, want)
		}
	}
	rapid.Check(t, property)
}

func TestReadStepsDropsChatterAndKeepsBadSteps(t *testing.T) {
	h, _ := deal("4 5 6 10")
	got := readSteps(h, "Here are some next steps:\n1. **4 + 5 = 9** (left: 9)\n2. 6 * 4 = 25\nI hope that 1 of them helps!")
	if want := []string{"4 + 5 = 9 (left: 6 9 10)", "6 * 4 = 25"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A grammar that named an operator or a result would be doing the model's work.
func TestGrammarHoldsOnlyTheOperands(t *testing.T) {
	grammar := proposeRequest([]string{"4", "4", "6"}, nil, task.Settings{Brief: true}).Grammar
	want := `step ::= (("4") op ("4" | "6") | ("6") op ("4")) " = " number`
	if !strings.Contains(grammar, want) || strings.Contains(grammar, "24") {
		t.Errorf("grammar:\n%s\nwant the rule %s", grammar, want)
	}
}

func TestPaperStateIsWhatTheModelSays(t *testing.T) {
	for line, want := range map[string]string{
		"4 * 5 = 21 (left: 21 10 6)":        "6 10 21",
		"8 / 3 = ~2.67 (left: 8 ~2.67 -1)":  "-1 2.67 8",
		"Answer: (4 * 5) + (10 - 6) = 24":   "answer: (4 * 5) + (10 - 6) = 24",
		"7 / 8 (Not A Whole Number, sorry)": "answer: 7 / 8 (not a whole number, sorry)",
	} {
		if l, _ := (lines{puzzle: "4 5 6 10"}).next(line); l.String() != want {
			t.Errorf("%q gives %q, want %q", line, l, want)
		}
	}
}

func TestAPuzzleIsNotShownItsOwnSolution(t *testing.T) {
	for _, role := range []string{"io", "cot"} {
		ask := chainPrompt(role, task.Settings{}).Ask
		for problem, shown := range map[string]bool{"1 3 5 9": false, "2 3 4 6": true} {
			if got := strings.Contains(fmt.Sprint(ask(problem).Messages), "(3 * 5) + (9 * 1)"); got != shown {
				t.Errorf("%s on %s: the example of 1 3 5 9 is shown: %t", role, problem, got)
			}
		}
	}
}

func TestATunedModelGuessesOnlyTheFirstStep(t *testing.T) {
	steps := map[string]string{"2 3 4 6": "6 - 3 = 3", "2 3 4": "4 * 2 = 8", "3 8": "8 * 3 = 24"}
	var temperatures []float64
	runner := ramify.Runner{Model: modeltest.Func(func(_ context.Context, req *ramify.Request) (*ramify.Response, error) {
		text := "sure"
		if req.Role == "propose" {
			text, temperatures = steps[req.State], append(temperatures, *req.Temperature)
		}
		return &ramify.Response{Replies: []ramify.Reply{{Text: text}}, Final: true}, nil
	})}
	result, err := runner.Run(t.Context(), tree(task.Settings{Short: true}, task.BestFirst), ramify.Job{Problem: "2 3 4 6"})
	if err != nil || check("2 3 4 6", result.Answer) != "" || !slices.Equal(temperatures, []float64{1, 0.3, 0.3}) {
		t.Errorf("got %+v at the temperatures %v, and the error %v", result, temperatures, err)
	}
}
