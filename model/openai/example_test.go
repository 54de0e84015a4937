package openai_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
	"github.com/ramify/ramify/model/openai"
)

func Example() {
	// This stands in for any compatible server.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"message": {"content": "Paris"}}]}`)
	}))
	defer server.Close()

	client, err := openai.New(openai.Options{BaseURL: server.URL + "/v1", APIKey: "your-key", Model: "your-model"})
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
