package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
)

type completion struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content          content `json:"content"`
			Refusal          string  `json:"refusal"`
			Reasoning        content `json:"reasoning"`
			ReasoningContent content `json:"reasoning_content"`
		} `json:"message"`
	} `json:"choices"`
	Usage struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
	} `json:"usage"`
	Error   any `json:"error"`
	Timings any `json:"timings"` // only llama.cpp sends it
}

// content is a string, or a list of parts whose texts are joined.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, p := range parts {
		*c += content(p.Text)
	}
	return nil
}

// read turns the body of a 200 into a response, or into the error that it holds.
func (m *Model) read(data []byte, req *ramify.Request) (*ramify.Response, error) {
	// Some servers keep a queued request alive with blank lines or comments.
	for data = bytes.TrimSpace(data); bytes.HasPrefix(data, []byte(":")); data = bytes.TrimSpace(data) {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	var c completion
	if err := json.Unmarshal(data, &c); err != nil {
		if len(data) == 0 || data[0] == '{' {
			return nil, &model.TransientError{Err: errors.New("the server's answer broke off or is malformed")}
		}
		return nil, m.notTheAPI(data)
	}
	if c.Error != nil {
		return nil, m.statusError(http.StatusOK, nil, data)
	}

	resp := &ramify.Response{InputTokens: c.Usage.PromptTokens, OutputTokens: c.Usage.CompletionTokens}
	written, reasons := 0, false
	for _, choice := range c.Choices {
		if choice.FinishReason == "error" {
			continue
		}
		reply := ramify.Reply{
			Text:      cmp.Or(string(choice.Message.Content), choice.Message.Refusal),
			Reasoning: string(cmp.Or(choice.Message.ReasoningContent, choice.Message.Reasoning)),
			Cut:       choice.FinishReason == "length" || choice.FinishReason == "content_filter",
		}
		written += len(reply.Text) + len(reply.Reasoning)
		reasons = reasons || reply.Reasoning != ""
		resp.Replies = append(resp.Replies, stopAt(reply, req.Stop))
	}
	if len(resp.Replies) == 0 {
		return nil, &model.TransientError{Err: errors.New("the server's answer holds no reply")}
	}

	if c.Timings != nil {
		resp.OutputTokens *= len(resp.Replies) // llama.cpp counts one reply only
		if !reasons {                          // a grammar would keep a model from reasoning
			m.mu.Lock()
			m.grammar = true
			m.mu.Unlock()
		}
	}
	if resp.InputTokens == 0 && resp.OutputTokens == 0 {
		// An estimate keeps a budget in tokens meaningful where none are reported.
		for _, msg := range req.Messages {
			resp.InputTokens += (len(msg.Content) + 3) / 4
		}
		resp.OutputTokens = (written + 3) / 4
	}
	return resp, nil
}

// stopAt applies stop strings that the server ignored, outside of reasoning.
func stopAt(reply ramify.Reply, stops []string) ramify.Reply {
	if strings.LastIndex(reply.Text, "<think>") > strings.LastIndex(reply.Text, "</think>") {
		return reply // it ended while reasoning
	}
	from := max(strings.LastIndex(reply.Text, "</think>"), 0)
	for _, stop := range stops {
		if i := strings.Index(reply.Text[from:], stop); i >= 0 && stop != "" {
			reply.Text, reply.Cut = reply.Text[:from+i], false
		}
	}
	return reply
}
