package openai_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/shareddata"
	"github.com/ramify/ramify/model/openai"
)

// TestCaptures replays exchanges that were captured from llama.cpp's server.
func TestCaptures(t *testing.T) {
	type outcome struct {
		Error                     string
		Requests, Replies, Tokens int
		Cut, Reasons              bool
	}
	for name, want := range map[string]outcome{
		"success":            {"none", 1, 1, 6, true, false},
		"n3":                 {"none", 1, 3, 18, true, false},
		"stop":               {"none", 1, 1, 14, false, false},
		"grammar":            {"none", 1, 1, 4, false, false},
		"reasoning":          {"none", 1, 1, 29, false, true},
		"json-schema":        {"none", 1, 1, 31, false, false},
		"json-cut":           {"none", 1, 1, 4, true, false},
		"logprobs":           {"none", 1, 1, 1, true, false},
		"label-probs":        {"none", 1, 1, 1, true, false},
		"loading":            {Error: "retry", Requests: 1},
		"bad-key":            {Error: "unauthorized", Requests: 1},
		"overflow":           {Error: "full", Requests: 1},
		"invalid-utf8":       {Error: "lasting", Requests: 4},
		"n-too-large":        {Error: "lasting", Requests: 2}, // the second without n
		"n-too-large-b11669": {Error: "lasting", Requests: 2},
	} {
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(shareddata.Path(t, "cases/wire/"+name+".json"))
			if err != nil {
				t.Fatal(err)
			}
			var capture struct {
				Request  struct{ Body ramify.Request }
				Response struct {
					Status int
					Body   json.RawMessage
				}
			}
			if err := json.Unmarshal(data, &capture); err != nil {
				t.Fatal(err)
			}
			s := serve(t, always(capture.Response.Status, string(capture.Response.Body)))
			resp, err := s.model(openai.Options{}).Generate(t.Context(), &capture.Request.Body)
			got := outcome{Error: kind(err), Requests: len(s.bodies)}
			if err == nil {
				got.Replies, got.Tokens = len(resp.Replies), resp.OutputTokens
				got.Cut, got.Reasons = resp.Replies[0].Cut, resp.Replies[0].Reasoning != ""
			}
			equal(t, "outcome", got, want)
		})
	}
}
