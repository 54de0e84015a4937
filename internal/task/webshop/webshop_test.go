package webshop

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/task"
	"github.com/ramify/ramify/model/modeltest"
)

const smallShop = "catalog/testdata/shop"

func mustOpen(t *testing.T, s task.Setup) ramify.Environment {
	t.Helper()
	env, err := Task.Open(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	if c, ok := env.(io.Closer); ok {
		t.Cleanup(func() { c.Close() })
	}
	return env
}

// try returns the first observation and one for each action, up to any error.
func try(t *testing.T, env ramify.Environment, problem string, actions ...string) ([]ramify.Observation, error) {
	e, o, err := env.Reset(t.Context(), problem, 0)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	seen := []ramify.Observation{o}
	for _, action := range actions {
		if o, err = e.Step(t.Context(), action); err != nil {
			return seen, err
		}
		seen = append(seen, o)
	}
	return seen, nil
}

func play(t *testing.T, env ramify.Environment, problem string, actions ...string) []ramify.Observation {
	t.Helper()
	seen, err := try(t, env, problem, actions...)
	if err != nil {
		t.Fatal(err)
	}
	return seen
}

func holds(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %q, want it to hold %q", fmt.Sprint(got), want)
	}
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnEpisode(t *testing.T) {
	const (
		found = "[Back to Search]\nPage 1 (Total results: 2)\n[K1]\nHarbour Steel Kettle\n$21.5 to $29.0\n[T1]\nHarbour Tea Tin\n$100.0"
		top   = "[Back to Search]\n[< Prev]\n"
		rest  = "\nHarbour Steel Kettle\nPrice: $21.5 to $29.0\nRating: N.A.\n[Description]\n[Features]\n[Reviews]\n[Buy Now]"
		fresh = top + "color [dark red #2][blue | white]\ncups [2][4]\nlids/spouts [2][cook's [spare]]" + rest
	)
	script := [][2]string{
		{"click[Search]", "Invalid action! This page has nothing to click: write search[keywords]."},
		{"search[ ../ ]", "Invalid action! A search needs some keywords."},
		{" SEARCH [steel/kettles] ", found},
		{"search[tin]", "Invalid action! This page has no search box: first click[Back to Search]."},
		{"click[S1]", "Invalid action! This page has no [S1] to click."},
		{"click[Buy Now]", "Invalid action! This page has no [Buy Now] to click."},
		{"click[k1]", fresh},
		{"click[Blue/White]", "You have clicked blue | white."},
		{"click[2]", "You have clicked 2."},
		{"click[2]", "You have clicked 2."},
		{"click[description]", top + "Boils fast. Safe & <quiet>."},
		{"click[prev]", top + "color [dark red #2][[blue | white]]\ncups [[2]][4]\nlids/spouts [[2]][cook's [spare]]" + rest},
		{"click[< Prev]", found},
		{"click[K1]", fresh},
		{"click[Features]", top + "Dishwasher safe\nCordless"},
		{"click[<Prev]", fresh},
		{"click[4]", "You have clicked 4."},
		{"click[2]", "You have clicked 2."},
		{"click[cook's [spare]]", "You have clicked cook's [spare]."},
		{"click[buy  now]", "You have bought K1: Harbour Steel Kettle; cups: 2; lids/spouts: cook's [spare]"},
	}
	var actions []string
	for _, step := range script {
		actions = append(actions, step[0])
	}
	env := mustOpen(t, task.Setup{Dir: "catalog", Env: "testdata/shop"})
	var players sync.WaitGroup
	for range 4 {
		players.Go(func() {
			seen, err := try(t, env, "fixed_0", actions...)
			if err != nil {
				t.Error(err)
				return
			}
			for i, o := range seen[1:] {
				if last := i == len(script)-1; o.Text != script[i][1] || o.Done != last || (o.Reward == 2.0/3) != last {
					t.Errorf("%s shows %+v, want %q", actions[i], o, script[i][1])
				}
			}
			holds(t, seen[0], "WebShop\nInstruction:\ni want a red kettle")
			holds(t, seen[1].Actions, "[search[…]]")
			holds(t, seen[3].Actions, "[click[Back to Search] click[K1] click[T1]]")
		})
	}
	players.Wait()
}

func TestEveryResultCanBeReached(t *testing.T) {
	var products, want, got []string
	for i := range 23 {
		products, want = append(products, fmt.Sprintf(`{"asin":"P%d","name":"Tin"}`, i)), append(want, fmt.Sprintf("click[P%d]", i))
	}
	var told string
	env := mustOpen(t, task.Setup{Env: write(t, "p.jsonl", strings.Join(products, "\n")), Notify: func(m string) { told = m }})
	holds(t, told, "approximate")
	seen := play(t, env, "a tin", append([]string{"search[tin]"}, slices.Repeat([]string{"click[Next >]"}, 8)...)...)
	for _, o := range seen[1:9] {
		got = append(got, slices.DeleteFunc(o.Actions, func(a string) bool { return !strings.HasPrefix(a, "click[P") })...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the screens hold %v", got)
	}
	holds(t, seen[9].Text, "Invalid action!")
}

func TestProblems(t *testing.T) {
	env := mustOpen(t, task.Setup{Env: smallShop})
	buySofa := []string{"search[sofa]", "click[S1]", "click[Buy Now]"}
	if seen := play(t, env, "find me soft sofas", buySofa...); seen[3].Reward != 1 || seen[0].Warning != "" {
		t.Errorf("a goal in words: %+v", seen)
	}
	if seen := play(t, env, "somewhere to sit", buySofa...); seen[3].Reward != 0 || !seen[3].Done || seen[0].Warning != unscored {
		t.Errorf("a user's own instruction: %+v", seen)
	}
	_, err := try(t, env, "fixed_10")
	holds(t, err, "the catalogue has 10")

	for input, want := range map[string]string{"12": "fixed_12", " Fixed_012 ": "fixed_12", "12.0": "fixed_12", "fixed  shelf": "fixed shelf", "": "", "-1": "", "fixed_x": ""} {
		if got, err := Task.Clean(input); got != want || (err != nil) != (want == "") {
			t.Errorf("Clean(%q) = %q, %v, want %q", input, got, err, want)
		}
	}
}

func TestAGuessedRewardWarns(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(smallShop)); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(dir, "title-nouns.jsonl")); err != nil {
		t.Fatal(err)
	}
	holds(t, play(t, mustOpen(t, task.Setup{Env: dir}), "fixed_0")[0].Warning, "approximate")
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	for env, want := range map[string]string{"": "needs a shop", "nowhere": "does not exist", "ws://127.0.0.1": "not the root", "examples": "no products file"} {
		_, err := Task.Open(t.Context(), task.Setup{Env: env})
		holds(t, err, want)
	}
}

func TestRows(t *testing.T) {
	for _, path := range []string{smallShop, smallShop + "/items_shuffle.json"} {
		rows, env, err := Task.Data.Rows(path)
		if err != nil || len(rows) != 10 || rows[9].Input != "fixed_9" || !filepath.IsAbs(env) {
			t.Errorf("%s: got %v, %q, %v", path, rows, env, err)
		}
	}
	for _, path := range []string{"nowhere", write(t, "a.csv", "input\n3\n"), write(t, "a.jsonl", `{"input":3,"asin":"K1","name":"x"}`)} {
		if rows, env, err := Task.Data.Rows(path); rows != nil || env != "" || err != nil {
			t.Errorf("%s: got %v, %q, %v", path, rows, env, err)
		}
	}
	_, _, err := Task.Data.Rows(write(t, "p.json", `[{"asin":"A","name":"Tin"}]`))
	holds(t, err, "has no goals")
}

func TestGrade(t *testing.T) {
	for want, metrics := range map[string]map[string]float64{"true map[reward:1]": {"reward": 1}, "false map[reward:0.75]": {"reward": 0.75}, "false map[reward:0]": nil} {
		g := Task.Grade(&ramify.Tree{Run: ramify.Run{Metrics: metrics}}, "")
		holds(t, fmt.Sprint(g.Correct, g.Metrics), want)
	}
}

func TestAnAgentShops(t *testing.T) {
	for _, brief := range []bool{false, true} {
		agent := Task.Agent("", task.Settings{Brief: brief})
		agent.Env = mustOpen(t, task.Setup{Env: smallShop})
		m := modeltest.Script("Action: search[sofa]", "Thought: S1 fits.\nAction: click[S1]", "Action: click[Buy Now]")
		r, err := (&ramify.Runner{Model: m}).Run(t.Context(), agent, ramify.Job{Problem: "Find me soft sofas"})
		if err != nil {
			t.Fatal(err)
		}
		if g := Task.Grade(&ramify.Tree{Run: r.Run}, ""); !g.Correct {
			t.Errorf("the run %+v is graded %+v", r.Run, g)
		}
		holds(t, m.Requests()[0].Messages, "Action: click[B0EXAMPLE")
	}
}
