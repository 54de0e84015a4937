package openai

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/wire"
)

type completion struct {
	Choices []struct {
		FinishReason string              `json:"finish_reason"`
		Message      wire.Whole[message] `json:"message"`
		Logprobs     json.RawMessage     `json:"logprobs"`
	} `json:"choices"`
	Usage struct {
		Input    int          `json:"prompt_tokens"`
		Output   int          `json:"completion_tokens"`
		Total    int          `json:"total_tokens"`
		Details  inputDetails `json:"prompt_tokens_details"`
		CacheHit int          `json:"prompt_cache_hit_tokens"` // DeepSeek's
		Cost     any          `json:"cost"`                    // a number at OpenRouter
	} `json:"usage"`
	Timings any `json:"timings"` // only llama.cpp sends it
}

type inputDetails struct {
	Cached  int `json:"cached_tokens"`
	Written int `json:"cache_write_tokens"`
}

type message struct {
	Content          content                `json:"content"`
	Refusal          string                 `json:"refusal"`
	Reasoning        content                `json:"reasoning"`
	ReasoningContent content                `json:"reasoning_content"`
	Calls            []wire.Whole[toolCall] `json:"tool_calls"`
}

type toolCall struct {
	ID       string
	Function struct {
		Name      string
		Arguments wire.Arguments
	}
}

// content is a string, or a list of parts whose texts are joined.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text, Refusal string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, p := range parts {
		*c += content(p.Text + p.Refusal)
	}
	return nil
}

// failures are how OpenRouter, DeepSeek and vLLM end a reply that the server gave up on.
var failures = []string{"error", "insufficient_system_resource", "abort"}

// readCompletion keeps the fields that it does not know in Opaque where tools
// were offered. Only then does a provider want any back.
func (m *Model) readCompletion(c *completion, req *ramify.Request, grammar bool) *ramify.Response {
	u := c.Usage
	resp := &ramify.Response{
		InputTokens: u.Input, OutputTokens: max(u.Output, u.Total-u.Input), // Gemini counts reasoning in the total only
		CachedTokens: cmp.Or(u.Details.Cached, u.CacheHit), CacheWriteTokens: u.Details.Written, Cost: dollars(u.Cost),
	}
	for _, choice := range c.Choices {
		if slices.Contains(failures, choice.FinishReason) {
			continue
		}
		msg := choice.Message.Value
		reply := ramify.Reply{
			Text:      cmp.Or(string(msg.Content), msg.Refusal),
			Reasoning: string(cmp.Or(msg.ReasoningContent, msg.Reasoning)),
			Cut:       choice.FinishReason == "length" || choice.FinishReason == "content_filter",
		}
		parts := []wire.Part{{Kind: wire.Signed, Fields: choice.Message.Fields.Except("role", "content", "refusal", "annotations", "tool_calls")}}
		for _, call := range msg.Calls {
			f := call.Value.Function
			reply.Calls = append(reply.Calls, ramify.NativeCall{ID: call.Value.ID, Tool: f.Name, Arguments: string(f.Arguments)})
			parts = append(parts, wire.Part{Kind: wire.Call, Fields: call.Fields.Except("id", "type", "index", "function")})
		}
		if len(req.Labels) > 0 {
			var l logprobs
			_ = json.Unmarshal(choice.Logprobs, &l) // without them the text is the verdict
			m.weigh(&reply, l, req.Labels, grammar)
		}
		if len(req.Tools) > 0 {
			reply.Opaque = m.client.Seal(chatAPI, parts)
		}
		resp.Replies = append(resp.Replies, reply)
	}
	return resp
}

func dollars(stated any) *float64 {
	if cost, ok := stated.(float64); ok && cost >= 0 {
		return &cost
	}
	return nil
}
