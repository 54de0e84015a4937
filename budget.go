package ramify

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// ErrBudget is wrapped by the error of a call that the budget does not cover.
var ErrBudget = errors.New("budget spent")

// A Budget bounds what one run may spend. The most that a request could use
// is reserved before it is sent, so calls in flight together never overshoot.
type Budget struct {
	Requests int           `json:"requests,omitempty"` // 0 means 1000
	Tokens   int           `json:"tokens,omitempty"`   // input and output together; 0 means no limit
	Cost     float64       `json:"cost_usd,omitempty"` // dollars; 0 means no limit; needs a Price
	Time     time.Duration `json:"time_ns,omitempty"`  // for each invocation; 0 means no limit
}

// A Price is what a model charges, in dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// of returns the cost of some tokens, or nil if the price is unknown.
func (p *Price) of(input, output int) *float64 {
	if p == nil {
		return nil
	}
	return new((float64(input)*p.Input + float64(output)*p.Output) / 1e6)
}

// Usage counts what was sent to models.
type Usage struct {
	Requests     int      `json:"requests"`
	Samples      int      `json:"samples"` // replies; a missed request counts as one
	InputTokens  int      `json:"input_tokens"`
	OutputTokens int      `json:"output_tokens"`
	Cost         *float64 `json:"cost_usd"`         // nil where a price is unknown
	Missed       int      `json:"missed,omitempty"` // requests that a recording had no answer to
}

// Tokens returns the input and output tokens together.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }

// Plus returns the sum of u and v. Its cost is unknown if either made
// requests of unknown cost.
func (u Usage) Plus(v Usage) Usage {
	sum := Usage{
		Requests:     u.Requests + v.Requests,
		Samples:      u.Samples + v.Samples,
		InputTokens:  u.InputTokens + v.InputTokens,
		OutputTokens: u.OutputTokens + v.OutputTokens,
		Missed:       u.Missed + v.Missed,
	}
	unknown := u.Cost == nil && u.Requests > 0 || v.Cost == nil && v.Requests > 0
	if !unknown && (u.Cost != nil || v.Cost != nil) {
		sum.Cost = new(u.dollars() + v.dollars())
	}
	return sum
}

func (u Usage) dollars() float64 {
	if u.Cost == nil {
		return 0
	}
	return *u.Cost
}

// An amount is usage in the units of a Budget.
type amount struct {
	requests, tokens int
	cost             float64
}

func (u Usage) amount() amount { return amount{u.Requests, u.Tokens(), u.dollars()} }

func (a amount) plus(b amount) amount {
	return amount{a.requests + b.requests, a.tokens + b.tokens, a.cost + b.cost}
}

func (a amount) minus(b amount) amount { return a.plus(amount{-b.requests, -b.tokens, -b.cost}) }

// Tokens that a chat template may add to a prompt, and to each message.
const promptOverhead, messageOverhead = 64, 8

// worstCase returns the most that req could use. No tokenizer is at hand, so
// it relies on a token being at least one byte.
func worstCase(req *Request, price *Price) amount {
	input := promptOverhead
	for _, m := range req.Messages {
		input += len(m.Content) + messageOverhead
	}
	output := req.N * req.MaxTokens
	return Usage{Requests: 1, InputTokens: input, OutputTokens: output, Cost: price.of(input, output)}.amount()
}

// A ledger holds a run to its budget.
type ledger struct {
	budget   Budget
	spent    amount
	reserved amount // by the requests in flight
}

// refuse says why the budget does not cover need on top of used, or returns nil.
func (l *ledger) refuse(used, need amount) error {
	b, total := l.budget, used.plus(need)
	switch limit := cmp.Or(b.Requests, 1000); {
	case total.requests > limit:
		return fmt.Errorf("%w: %d of %d requests are used", ErrBudget, used.requests, limit)
	case b.Tokens > 0 && total.tokens > b.Tokens:
		return fmt.Errorf("%w: %d of %d tokens are used, and the next request could take %d", ErrBudget, used.tokens, b.Tokens, need.tokens)
	case b.Cost > 0 && total.cost > b.Cost:
		return fmt.Errorf("%w: $%.4f of a cost of $%.4g is used, and the next request could take $%.4f", ErrBudget, used.cost, b.Cost, need.cost)
	}
	return nil
}

// reserve sets need aside. Calls in flight may still leave room, or bring the
// answer, so it looks again for as long as wait reports that there were some.
func (l *ledger) reserve(need amount, wait func() bool) error {
	for {
		err := l.refuse(l.spent.plus(l.reserved), need)
		if err == nil {
			l.reserved = l.reserved.plus(need)
			return nil
		}
		if !wait() {
			return err
		}
	}
}

// settle replaces a reservation with what was really used.
func (l *ledger) settle(reserved, used amount) {
	l.reserved = l.reserved.minus(reserved)
	l.spent = l.spent.plus(used)
}
