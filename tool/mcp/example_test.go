package mcp_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tool/mcp"
)

func ExampleOpen() {
	server := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return newServer() }, nil))
	defer server.Close()

	// A command line or the path of an mcpServers file would do as well.
	ctx := context.Background()
	client, err := mcp.Open(ctx, server.URL, mcp.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer client.Close()

	add := client.Tools()[0]
	result, err := add.Call(ctx, ramify.ToolCall{Input: `{"A": 2, "B": 3}`})
	fmt.Println(add.Spec().Name, result.Text, err)
	// Output: add 5 <nil>
}
