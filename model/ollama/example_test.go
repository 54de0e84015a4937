package ollama_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
	"github.com/ramify/ramify/model/ollama"
)

func Example() {
	// This stands in for Ollama.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"message": {"content": "Paris"}}`)
	}))
	defer server.Close()

	m, err := ollama.New(ollama.Options{Host: server.URL, Model: "your-model"})
	if err != nil {
		log.Panic(err)
	}
	resp, err := model.Retry(m).Generate(context.Background(), new(ramify.Prompt("What is the capital of France?")))
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(resp.Replies[0].Text)
	// Output: Paris
}
