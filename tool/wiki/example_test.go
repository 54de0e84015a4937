package wiki_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tool/wiki"
)

func Example() {
	// A stand-in for a wiki. For Wikipedia, give a Language in place of an API.
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"query": {"pages": [{"pageid": 1, "title": "Tea", "extract": "Tea is a drink. It is served hot."}]}}`)
	}))
	defer site.Close()

	w, err := wiki.New(wiki.Options{API: site.URL + "/api.php", Contact: "you@example.org"})
	if err != nil {
		log.Print(err)
		return
	}
	search, lookup := w.Tools()[0], w.Tools()[1]

	found, err := search.Call(context.Background(), ramify.ToolCall{Input: "Tea"})
	fmt.Println(found.Text, err)

	// A run carries Memory from one call to the next.
	found, err = lookup.Call(context.Background(), ramify.ToolCall{Input: "hot", Memory: found.Memory})
	fmt.Println(found.Text, err)
	// Output:
	// Tea is a drink. It is served hot. <nil>
	// (Result 1 / 1) It is served hot. <nil>
}
