package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/ramify/ramify"
)

// misled adds where it should multiply, unless it is told, or is the model "wise".
func misled(c chat) string {
	switch prompt := c.whole(); {
	case strings.Contains(c.last(), "denied"):
		return "Action: finish[" + c.last() + "]"
	case c.last() == "Observation: 13", c.last() == "Observation: 42":
		return "Thought: Done.\nAction: finish[" + strings.TrimPrefix(c.last(), "Observation: ") + "]"
	case strings.Contains(prompt, "Multiply."), c.Model == "wise":
		return "Action: calculator[6 * 7]"
	case c.last() == "Observation: 6":
		return "Thought: Add.\nAction: calculator[6 + 7]"
	}
	return "Thought: First the six.\nAction: calculator[2 * 3]"
}

var sixSevens = []string{"solve", "--protocol", "text", "--tool", "calculator", "Six sevens?"}

func TestFork(t *testing.T) {
	u := shellUser(t, misled)
	first := u.json(0, sixSevens...)
	before := u.run(0, "show", first.Run).stdout.String()
	for _, flags := range [][]string{{"--thought", "Multiply."}, {"--insert", "Multiply."}, {"--model", "openai:wise"}} {
		fork := u.json(0, with([]string{"fork", first.Run, "--at", "0.0.0"}, flags...)...)
		if fork.Answer != "42" || fork.Usage.Requests != 2 || fork.Run == first.Run || fork.Path[0].Thought != "First the six." {
			t.Errorf("%v: %+v", flags, fork)
		}
		if again := u.json(0, "replay", fork.Run); again.Answer != "42" || again.Usage.Requests != 0 {
			t.Errorf("%v, replayed: %+v", flags, again)
		}
	}
	contains(t, u.run(0, "show", "last").stdout.String(), "fork of: "+first.Run+" at 0.0.0", "openai:wise")
	if after := u.run(0, "show", first.Run).stdout.String(); after != before || first.Answer != "13" {
		t.Errorf("the first run changed from\n%s\nto\n%s", before, after)
	}
	if fork := u.json(0, "fork", first.Run, "--check", "grep -q 13"); !fork.Verified || fork.Usage.Requests != 0 {
		t.Errorf("a fork that only adds a check: %+v", fork)
	}

	if diff := u.run(0, "diff", first.Run, u.json(0, "fork", first.Run).Run).stdout.String(); strings.Contains(diff, "budget") || strings.Contains(diff, "kits") {
		t.Errorf("a fork without flags has other settings:\n%s", diff)
	}

	contains(t, u.json(2, "fork", first.Run, "--at", "0.9").Reason, "no node", "ramify show")
	contains(t, u.json(2, "fork", first.Run, "--thought", "x").Reason, "--at")
	contains(t, u.json(2, "fork", first.Run, "--at", "0.0", "--thought", "x", "--drop").Reason, "one edit")
	contains(t, u.json(2, "fork", first.Run, "--at", "0.0", "--thought", "").Reason, "needs a thought")
}

func TestAnAgentOutOfStepsGoesOnAsItsMessageSays(t *testing.T) {
	u := newUser(t, misled)
	said := u.run(1, with(sixSevens, "--max-steps", "2")...).stderr.String()
	_, next, _ := strings.Cut(said, "give them to: ramify ")
	next, _, _ = strings.Cut(next, "\n")
	if fork := u.json(0, with(strings.Fields(next), "--max-steps", "5")...); fork.Answer != "13" {
		t.Errorf("after %q: %+v", said, fork)
	}
}

func TestARunOutOfBudgetGoesOnAsItsMessageSays(t *testing.T) {
	u := newUser(t, misled)
	said := u.run(1, with(sixSevens, "--max-requests", "1")...).stderr.String()
	_, next, _ := strings.Cut(said, "give a larger ")
	next, _, _ = strings.Cut(next, "\n")
	flag, command, _ := strings.Cut(next, " to: ramify ")
	if resumed := u.json(0, with(strings.Fields(command), flag, "9")...); resumed.Answer != "13" {
		t.Errorf("after %q: %+v", said, resumed)
	}
}

func TestApprove(t *testing.T) {
	u := newUser(t, misled)
	p := u.run(4, with(sixSevens, "--approve", "calculator")...)
	contains(t, p.stderr.String(), "calculator[2 * 3]", "ramify approve ")
	u.json(4, "resume", "last")
	if run := u.json(4, "approve", "last"); run.Status != ramify.Waiting || run.Pending.Action.Input != "6 + 7" {
		t.Errorf("after one approval: %+v", run)
	}
	contains(t, u.json(0, "approve", "last", "--deny", "never add").Answer, "denied", "never add")
	contains(t, u.json(2, "approve", "last").Reason, "no call of it waits")
	u.json(4, "fork", "last", "--at", "0.0")
}

func TestInteractive(t *testing.T) {
	u := newUser(t, misled)
	u.stdin = "\n/what\nMultiply.\n"
	p := u.run(0, with(sixSevens, "--interactive")...)
	contains(t, p.stderr.String(), "0.0.0  Thought: Add.", "Action: calculator[6 + 7]", "Enter accepts")
	contains(t, p.stdout.String(), "42")
	contains(t, u.json(0, "replay", "last").Answer, "42")
}

func TestAForkFromAnotherFolderKeepsItsCommandsFolder(t *testing.T) {
	u := shellUser(t, always("Answer: 42"))
	u.write("right", "42")
	u.write("elsewhere/here", "")
	first := u.json(0, "solve", "--check", "cmp - right", "x")
	u.dir += "/elsewhere"
	if fork := u.json(0, "fork", first.Run, "--at", "0", "--final-check", "test -e here"); !fork.Verified {
		t.Errorf("fork = %+v", fork)
	}
}

// payer pays, looks, and answers with what it saw.
func payer(c chat) string {
	switch strings.Count(c.whole(), "Observation: ") {
	case 0:
		return "Action: pay[]"
	case 1:
		return "Thought: Look.\nAction: look[file]"
	}
	return "Action: finish[" + strings.TrimPrefix(c.last(), "Observation: ") + "]"
}

func newPayer(t *testing.T) (u *user, solve []string) {
	u = shellUser(t, payer)
	u.write("pay.sh", "echo paid >> ledger; echo done")
	u.write("file", "old")
	u.write("t.yaml", "goal: Pay.\ntools:\n- {name: pay, description: Pays., run: 'test -e pay.sh || exit 127; sh pay.sh'}\n"+
		"- {name: look, description: Reads., run: 'cat \"$(cat)\"', read_only: true}\n")
	return u, []string{"solve", "--protocol", "text", "--task", "t.yaml", "x"}
}

func TestAForkDoesNotRepeatWhatCameBeforeItsNode(t *testing.T) {
	u, solve := newPayer(t)
	first := u.json(0, solve...)
	for _, flags := range [][]string{{"--approve", "pay"}, {"--strategy", "react-im"}, {"--check", "true"}} {
		fork := u.json(0, with([]string{"fork", first.Run, "--at", "0.0.0", "--thought", "look[file]"}, flags...)...)
		if fork.Usage.Requests != 1 || u.read("ledger") != "paid\n" {
			t.Errorf("%v: %d requests, and the ledger holds %q", flags, fork.Usage.Requests, u.read("ledger"))
		}
		u.json(0, "replay", fork.Run)
	}
}

func TestAWaitingForkDoesNotTakeItsParentsLaterApproval(t *testing.T) {
	u, solve := newPayer(t)
	first := u.json(4, with(solve, "--approve", "pay")...)
	fork := u.json(4, "fork", first.Run)
	u.json(0, "approve", first.Run)
	u.json(4, "resume", fork.Run)
	contains(t, u.json(0, "approve", fork.Run, "--deny", "no way").Path[0].Observation, "no way")
}

func TestAToolThatNeverBeganIsTriedAgainUnasked(t *testing.T) {
	u, solve := newPayer(t)
	if err := os.Remove(u.dir + "/pay.sh"); err != nil {
		t.Fatal(err)
	}
	u.json(3, solve...)
	u.json(3, "resume", "last")
	u.write("pay.sh", "echo paid >> ledger")
	contains(t, u.json(0, "resume", "last").Answer, "old")
	contains(t, u.json(0, "resume", "last", "--max-requests", "1").Answer, "old")
	contains(t, u.json(0, "replay", "last").Answer, "old")
}

func TestAForkWithOtherDocumentsReadsThem(t *testing.T) {
	u := newUser(t, func(c chat) string {
		if text, seen := strings.CutPrefix(c.last(), "Observation: "); seen {
			return "Action: finish[" + text + "]"
		}
		return "Action: search[Rule]"
	})
	u.write("old/Rule.txt", "Old.")
	u.write("new/Rule.txt", "New.")
	first := u.json(0, "solve", "--tool", "docs:old", "x")
	contains(t, u.json(0, "fork", first.Run, "--tool", "docs:new").Answer, "New.")
	contains(t, u.run(0, "fork", first.Run, "--model", "openai:other").stderr.String(), "no request differed")
}

func TestAKeyThatACommandPrintsIsNotKept(t *testing.T) {
	u, solve := newPayer(t)
	u.write("file", "KEY="+testKey)
	u.start(with(solve, "--max-steps", "3", "--check", "cat file; false")...).exits(1)
	if pack := u.run(0, "pack", "last").stdout.String(); strings.Contains(pack, testKey) || !strings.Contains(pack, "KEY=[hidden]") {
		t.Errorf("pack:\n%s", pack)
	}
	contains(t, u.json(2, "solve", "--tool", "wiki:"+u.server.URL+"/api.php?api_key=x", "x").Reason, "a key")
}
