package mcp

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// An offer is a server's name and tools.
type offer struct {
	name  string
	tools []*sdk.Tool
}

var notInName = regexp.MustCompile(`[^\pL\pM\pN_-]+`)

// fit returns a name that both a line of text and the providers can carry.
func fit(name string, size int) string {
	runes := []rune(strings.Trim(notInName.ReplaceAllString(name, "_"), "_"))
	return cmp.Or(string(runes[:min(len(runes), size)]), "tool")
}

// spoken is what is left of a name that a model spells loosely.
func spoken(name string) string {
	return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(fit(name, 64)))
}

// nameTools gives each tool a name that a model cannot confuse with another.
func nameTools(offers []offer) map[*sdk.Tool]string {
	uses := map[string]int{"finish": 1}
	for _, o := range offers {
		for _, t := range o.tools {
			uses[spoken(t.Name)]++
		}
	}
	names := map[*sdk.Tool]string{}
	for _, o := range offers {
		for _, t := range o.tools {
			name := fit(t.Name, 64)
			if uses[spoken(name)] > 1 {
				base := fit(fit(o.name, 24)+"_"+name, 58)
				name = base
				for n := 2; uses[spoken(name)] > 0; n++ {
					name = fmt.Sprintf("%s_%d", base, n)
				}
				uses[spoken(name)]++
			}
			names[t] = name
		}
	}
	return names
}
