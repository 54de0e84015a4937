// Command openaigo drives ramify serve with OpenAI's client for Go, at
// OPENAI_BASE_URL. It is a module of its own, since that client is slow to compile.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/openai/openai-go/v3"
)

func main() {
	ctx, client := context.Background(), openai.NewClient()
	ask := func(model, question string) openai.ChatCompletionNewParams {
		return openai.ChatCompletionNewParams{
			Model:       model,
			Messages:    []openai.ChatCompletionMessageParamUnion{openai.SystemMessage("Be brief."), openai.UserMessage(question)},
			Temperature: openai.Float(0.2),
		}
	}

	models, err := client.Models.List(ctx)
	must(err)
	for _, m := range models.Data {
		fmt.Println("model:", m.ID)
	}

	whole, err := client.Chat.Completions.New(ctx, ask("cot", "What is 6 times 7?"))
	must(err)
	fmt.Println("whole:", whole.Choices[0].Message.Content, whole.Choices[0].FinishReason, whole.Usage.TotalTokens)

	params := ask("cot", "What is 6 times 7?")
	params.StreamOptions.IncludeUsage = openai.Bool(true)
	var sum openai.ChatCompletionAccumulator
	stream := client.Chat.Completions.NewStreaming(ctx, params)
	for stream.Next() {
		if !sum.AddChunk(stream.Current()) {
			log.Fatalf("a chunk does not fit the others: %s", stream.Current().RawJSON())
		}
	}
	must(stream.Err())
	fmt.Println("stream:", sum.Choices[0].Message.Content, sum.Choices[0].FinishReason, sum.Usage.TotalTokens)

	for _, params := range []openai.ChatCompletionNewParams{ask("gpt-4", "Hello"), ask("game24/io", "1 1 1 8"), ask("cot", "Please fail.")} {
		_, err = client.Chat.Completions.New(ctx, params)
		var refusal *openai.Error
		if !errors.As(err, &refusal) {
			log.Fatalf("%s: got %v, want an error of the API", params.Model, err)
		}
		fmt.Println("error:", refusal.StatusCode, refusal.Code)
	}

	stream = client.Chat.Completions.NewStreaming(ctx, ask("game24/io", "1 1 1 8"))
	for stream.Next() {
	}
	fmt.Println("stream failed:", stream.Err() != nil)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
