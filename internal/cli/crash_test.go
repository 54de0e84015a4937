//go:build unix

package cli

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/build"
	"github.com/ramify/ramify/internal/show/view"
)

const killed = -1 // as an exit status

// oneAtATime lists the strategies that never have two requests in flight.
var oneAtATime = []string{"io", "cot", "revise", "act", "react", "react-im"}

// A crash is one run, taken to its end through whatever befalls it.
type crash struct {
	*bench
	current atomic.Pointer[process]

	landed  bool     // it was killed before its end
	before  int      // requests that came up to then
	kept    []string // those whose replies were in the store
	unknown int      // calls whose outcome it left unknown
	denied  string   // the node of one that had taken effect
}

// finish runs a command, and then those that the run needs to reach its end.
func (c *crash) finish(args ...string) *ramify.Tree {
	c.t.Helper()
	for range 20 {
		p, wait := c.launch(nil, args...)
		c.current.Store(p)
		status := wait()
		if status != killed {
			p.exits(0, 1, 4)
		}
		tree, kept := c.stored()
		// A child that was forked just before the kill holds the run's lock until it has started or ended.
		for limit := time.Now().Add(10 * time.Second); status == killed && tree.Status == ramify.Running && time.Now().Before(limit); {
			time.Sleep(10 * time.Millisecond)
			tree, kept = c.stored()
		}
		switch {
		case tree.Status == ramify.Answered || tree.Status == ramify.Unsolved:
			return tree
		case status == killed && tree.Status == ramify.Interrupted:
			c.landed, c.before, c.kept, args = true, len(c.sent()), kept, []string{"resume", "last"}
		case tree.Status != ramify.Waiting || status != 4 && status != killed:
			c.t.Fatalf("%v left the run %s: %s", args, tree.Status, &p.stderr)
		default:
			args = c.settle(tree.Pending)
		}
	}
	c.t.Fatal("the run does not end")
	return nil
}

// settle decides on a waiting call as a person would: by looking whether it took effect.
func (c *crash) settle(p *ramify.Pending) []string {
	if p.Again {
		c.unknown++
		if slices.Contains(strings.Fields(c.read("notes")), p.Action.Input) {
			c.denied = p.Node
			return []string{"approve", "last", "--deny", "It was done."}
		}
	}
	return []string{"approve", "last"}
}

// killAfter has the process killed some time after the nth request has come.
func (c *crash) killAfter(nth int, delay time.Duration) {
	kill := func() {
		if p := c.current.Load(); p != nil {
			_ = p.Process.Kill() // it may have ended
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onCall = func(n int) {
		if n == nth && delay == 0 {
			kill()
		} else if n == nth {
			time.AfterFunc(delay, kill)
		}
	}
}

// equals requires the outcome, tree and side effects of the run that nothing disturbed.
func (c *crash) equals(got, want *ramify.Tree, notes string) {
	c.t.Helper()
	if i := slices.IndexFunc(got.Nodes, func(n ramify.Node) bool { return n.ID == c.denied }); i >= 0 {
		contains(c.t, got.Nodes[i].Observation, "interrupted", "It was done.")
		got.Nodes[i].Observation = "noted"
	}
	if diff := cmp.Diff(want.Nodes, got.Nodes, cmpopts.IgnoreUnexported(ramify.Node{})); diff != "" {
		c.t.Errorf("the tree differs (-want +got):\n%s", diff)
	}
	if got.Status != want.Status || got.Answer != want.Answer || got.AnswerNode != want.AnswerNode || c.read("notes") != notes {
		c.t.Errorf("%s with %q and the notes %q; want %s with %q and %q", got.Status, got.Answer, c.read("notes"), want.Status, want.Answer, notes)
	}
}

// repeatsOnlyWhatWasInFlight requires that no reply that the store held was asked for again.
func (c *crash) repeatsOnlyWhatWasInFlight(strategy string) {
	c.t.Helper()
	sent, repeats := c.sent(), 0
	for _, seed := range sent[c.before:] {
		if slices.Contains(c.kept, seed) {
			c.t.Errorf("the request with %s was sent again, though its reply was kept", seed)
		}
		if slices.Contains(sent[:c.before], seed) {
			repeats++
		}
	}
	if repeats > 1 && slices.Contains(oneAtATime, strategy) {
		c.t.Errorf("%d requests were sent again, and at most one was in flight", repeats)
	}
}

func TestKilledOnceUnderEachStrategy(t *testing.T) { killAtRandom(t, len(build.Strategies)) }

// killAtRandom kills at least so many runs before their end, spread over all
// strategies. It also replays each strategy's run once its server is gone.
func killAtRandom(t *testing.T, kills int) {
	each := (kills + len(build.Strategies) - 1) / len(build.Strategies)
	for i, strategy := range build.Strategies {
		t.Run(strategy, func(t *testing.T) {
			t.Parallel()
			calm := &crash{bench: newBench(t)}
			want := calm.finish(solveWith(strategy)...)
			requests, notes := len(calm.sent()), calm.read("notes")
			if len(want.Nodes) < 2 || notes == "" && slices.Contains(solveWith(strategy), "agent.yaml") {
				t.Fatalf("the run is too plain to test anything: %+v", want)
			}

			random := rand.New(rand.NewPCG(5, uint64(i)))
			landed, unknown := 0, 0
			for try := 0; landed < each; try++ {
				if try == 50*each {
					t.Fatalf("only %d of %d kills came before the run's end", landed, try)
				}
				// Short delays fall among the writes of a step, and long ones within a command.
				nth, delay := 1+random.IntN(requests), time.Duration(random.Int64N(int64([]time.Duration{1, 3e6, 10e6, 30e6}[random.IntN(4)])))
				t.Run(fmt.Sprintf("%v after request %d", delay, nth), func(t *testing.T) {
					c := &crash{bench: newBench(t)}
					c.killAfter(nth, delay)
					c.equals(c.finish(solveWith(strategy)...), want, notes)
					c.repeatsOnlyWhatWasInFlight(strategy)
					if unknown += c.unknown; c.landed {
						landed++
					}
				})
				if t.Failed() {
					return
				}
			}
			t.Logf("%d nodes from %d requests; %d kills, %d of them during a tool's call", len(want.Nodes), requests, landed, unknown)

			calm.model.Close()
			calm.write("run.json", calm.run(0, "pack", "last").stdout.String())
			for _, run := range []string{"last", "run.json"} {
				got := decode[view.Run](calm.start("replay", run, "--json").exits(0, 1))
				if got.Status != want.Status || got.Answer != want.Answer || got.Usage.Requests != 0 || calm.read("notes") != notes {
					t.Errorf("replay %s gives %+v", run, got)
				}
			}
		})
	}
}

// The tool's command kills ramify, so these kills are sure to fall within the call.
// The command dies with ramify, so it can do nothing for certain after the kill.
func TestKilledDuringATool(t *testing.T) {
	for name, effect := range map[string]string{"before its effect": "", "after its effect": `echo "$text" >> notes;`} {
		t.Run(name, func(t *testing.T) {
			calm, c := &crash{bench: newBench(t)}, &crash{bench: newBench(t)}
			want := calm.finish(solveWith("react")...)
			c.write("agent.yaml", crashTask+strings.Replace(crashTool, "sleep 0.005;", "mkdir once 2>&- && { "+effect+" kill -9 $PPID; exit; };", 1))
			c.equals(c.finish(solveWith("react")...), want, calm.read("notes"))
			if !c.landed || c.unknown != 1 || (c.denied != "") != (effect != "") || len(c.sent()) != len(calm.sent()) {
				t.Errorf("%d unknown outcomes, %q denied, %d requests", c.unknown, c.denied, len(c.sent()))
			}
		})
	}
}
