package mcp

import (
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ramify/ramify/internal/limit"
)

func TestALongResultLosesItsMiddle(t *testing.T) {
	for size, cut := range map[int]bool{limit.ToolOutput: false, limit.ToolOutput + 1: true, 10 * limit.ToolOutput: true} {
		text := "<" + strings.Repeat("a", size-2) + ">"
		got, err := observe(&sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}})
		if err != nil || strings.Contains(got.Text, "bytes left out") != cut || len(got.Text) > limit.ToolOutput+100 || !strings.HasSuffix(got.Text, ">") {
			t.Errorf("%d bytes become %d, %v", size, len(got.Text), err)
		}
	}
}
