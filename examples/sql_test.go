package examples_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

const oslo = "How many customers live in Oslo?"

func TestSQL(t *testing.T) {
	data, err := os.ReadFile("sql/questions.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	u := newUser(t, func(c chat) string {
		for line := range strings.Lines(string(data)) {
			var q struct{ Input, Reference string }
			if json.Unmarshal([]byte(line), &q) == nil && c.has(q.Input) && c.has("no such table: clients") {
				return "Here it is:\n```sql\n" + q.Reference + ";\n```\nI hope that helps."
			}
		}
		return "Answer: SELECT count(*) FROM clients"
	}, "python3")
	steps := u.blocks("sql/README.md", 2)
	u.run(steps[0], 0, "SELECT count(*) FROM customers WHERE city = 'Oslo';\n")
	u.spent(2)
	u.solved(steps[1], "[{retry 0 4} {revise 4 4} {io 0 4}]")
}

func TestSQLFinalCheckCatchesAFittedAnswer(t *testing.T) {
	u := newUser(t, func(c chat) string {
		if c.has("It returns 10, but should return 4.") {
			return "Answer: SELECT 4"
		}
		return "Answer: SELECT count(*) FROM customers"
	}, "python3")
	u.run(shellBlocks(t, u.read("sql/README.md"))[0], 1, "the final check rejected")
	u.spent(2)
}

func TestSQLCheck(t *testing.T) {
	u := newUser(t, nil, "python3")
	for _, tt := range []struct{ question, query, complaint string }{
		{oslo, "DELETE FROM customers", "not authorized"},
		{oslo, "ATTACH 'other.db' AS other", "not authorized"},
		{oslo, "SELECT 4; SELECT 4", "one statement"},
		{oslo, "SELECT count(*) FROM orders a, orders b, orders c, orders d, orders e", "interrupted"},
		{oslo, "SELECT city, count(*) FROM customers", "It selects 2 columns"},
		{"A new question?", "SELECT name FROM customers WHERE age = 0", "no rows"},
		{"A new question?", "SELECT name FROM customers", ""},
	} {
		u.run(`printf %s "`+tt.query+`" | RAMIFY_INPUT='`+tt.question+`' python3 examples/sql/check.py fixture.sql`,
			min(len(tt.complaint), 1), tt.complaint)
	}

	// A question whose reference returns nothing would accept nearly any wrong query.
	u.run(`cd examples/sql; cat *.jsonl | python3 -c '
import check, json, sys
for line in sys.stdin:
    for fixture in "fixture.sql", "final.sql":
        assert check.run(check.load(fixture), json.loads(line)["reference"])[0][0], line
print("all return rows")'`, 0, "all return rows")
}
