package anthropic_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
	"github.com/ramify/ramify/model/anthropic"
)

func Example() {
	// This stands in for Anthropic.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"content": [{"type": "text", "text": "Paris"}]}`)
	}))
	defer server.Close()

	client, err := anthropic.New(anthropic.Options{BaseURL: server.URL, APIKey: "your-key", Model: "your-model"})
	if err != nil {
		panic(err)
	}
	m := model.Retry(client)
	resp, err := m.Generate(context.Background(), new(ramify.Prompt("What is the capital of France?")))
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(resp.Replies[0].Text)
	// Output: Paris
}
