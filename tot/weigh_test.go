package tot_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
)

func TestWeigh(t *testing.T) {
	type odds = map[string][]float64
	for _, tt := range []struct {
		name          string
		odds          odds
		nodes, judged string
	}{
		{"the odds rank equal verdicts", odds{"a": {0.1, 0.6, 0.3}, "b": {0.3, 0.6, 0.1}, "c": {0, 0.6, 0.4}}, "a=0.4:dropped b=0.6 c=0.3:dropped", "a*1 b*1 c*1"},
		{"near certainty counts as certainty, and a tie is not sampled again", odds{"a": {0.01, 0.02, 0.97}, "b": {0.97, 0.02, 0.01}, "c": {0.99, 0, 0.01}}, "a=0:dropped b=1 c=1:dropped", "a*1 b*1 c*1"},
		{"a model without odds is sampled", nil, "a=0.5 b=0.5:dropped c=0.5:dropped", "a*1 a*2 b*1 b*2 c*1 c*2"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			fake := world{next: abc}.model()
			m := modeltest.Func(func(ctx context.Context, req *ramify.Request) (*ramify.Response, error) {
				resp, err := fake.Generate(ctx, req)
				if slices.Equal(req.Labels, []string{"sure", "likely", "impossible"}) {
					resp.Replies[0].Odds = tt.odds[req.State]
				}
				return resp, err
			})
			equal(t, "nodes", outline(solve(t, m, judged(value{Weigh: true}, 1), nil)), tt.nodes)
			equal(t, "judged", asked(fake, "value"), tt.judged)
			req := requests(fake, "value")[0]
			equal(t, "asks for more than the label", strings.Contains(req.Messages[0].Content+req.Grammar, "Verdict:"), false)
		})
	}
}
