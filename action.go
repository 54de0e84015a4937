package ramify

import (
	"bytes"
	"encoding/json"
	"strings"
)

// An Action is a call to a tool, or a move in an environment.
type Action struct {
	Tool   string
	Input  string
	Object bool // Input is a JSON object, and is encoded as one, not as a string
}

type actionJSON struct {
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input"`
}

// Action returns the action of calling the tool.
func (s ToolSpec) Action(input string) *Action {
	var object bytes.Buffer
	if s.TakesObject() && json.Compact(&object, []byte(input)) == nil && object.Bytes()[0] == '{' {
		return &Action{Tool: s.Name, Input: unescape.Replace(object.String()), Object: true}
	}
	return &Action{Tool: s.Name, Input: input}
}

// unescape undoes what [json.Marshal] does to an object, so that it reads the same when stored.
var unescape = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&", `\u2028`, "\u2028", `\u2029`, "\u2029")

// String returns the action as a model writes it.
func (a Action) String() string {
	if a.Tool == MoveTool {
		return a.Input
	}
	return a.Tool + "[" + a.Input + "]"
}

// MarshalJSON implements [json.Marshaler].
func (a Action) MarshalJSON() ([]byte, error) {
	if a.Object {
		return json.Marshal(actionJSON{a.Tool, json.RawMessage(a.Input)})
	}
	return json.Marshal(struct {
		Tool  string `json:"tool"`
		Input string `json:"input"`
	}{a.Tool, a.Input})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (a *Action) UnmarshalJSON(data []byte) error {
	var raw actionJSON
	if err := json.Unmarshal(data, &raw); err != nil {
		return err
	}
	if bytes.HasPrefix(raw.Input, []byte("{")) {
		*a = *ToolSpec{Name: raw.Tool, Schema: raw.Input}.Action(string(raw.Input))
		return nil
	}
	*a = Action{Tool: raw.Tool}
	return json.Unmarshal(raw.Input, &a.Input)
}
