package react

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/ask"
	"github.com/ramify/ramify/internal/reply"
)

// read returns the thought and the acts of a reply. Its error is for the model.
func (w *work) read(at *turn, r ramify.Reply) (m move, err error) {
	switch {
	case w.Env != nil:
		m, err = w.readMove(at, r)
	case len(r.Calls) > 0:
		m, err = w.readCalls(r)
	default:
		m, err = w.readText(r)
	}
	if err == nil && len(m.acts) > 0 && m.acts[0].final {
		err = w.among(m.acts[0].Input)
	}
	return m, err
}

func answer(text string) act {
	return act{Action: ramify.Action{Tool: finish, Input: text}, final: true}
}

func (w *work) call(tool, input string) act {
	return act{Action: *w.tools[tool].Spec().Action(input)}
}

// among objects to an answer that holds none of the possible ones.
func (w *work) among(text string) error {
	named := func(answer string) bool { return strings.Contains(reply.Normalize(text), reply.Normalize(answer)) }
	if len(w.Answers) == 0 || w.Paper || slices.ContainsFunc(w.Answers, named) {
		return nil
	}
	return errors.New("the answer must be one of: " + strings.Join(w.Answers, ", "))
}

func (w *work) readText(r ramify.Reply) (move, error) {
	step, err := reply.ReadStep(r.Text, w.names, w.objectTools...)
	var text string
	if w.Native && step.Prose {
		text, _ = reply.Answer(r.Text)
	}
	if w.root.Checked() && (text != "" || step.Final) {
		text = cmp.Or(candidate(r.Text, step), text)
	}
	switch {
	case r.Cut && (err != nil || step.AtEnd):
		return move{}, ask.ErrCut
	case text != "" && !step.Final: // a turn without a call is the answer
		return move{acts: []act{answer(text)}}, nil
	case step.Bare != "" && w.tools[step.Bare].Spec().Optional:
		return move{thought: step.Thought, acts: []act{w.call(step.Bare, "")}}, nil
	case err != nil:
		return move{}, err
	case step.Final:
		return move{thought: step.Thought, acts: []act{answer(cmp.Or(text, step.Answer))}}, nil
	}
	a := w.call(step.Tool, step.Input)
	a.written = w.Native && actionLabel.MatchString(r.Text)
	return move{thought: step.Thought, acts: []act{a}}, nil
}

// candidate returns the answer in a reply as a program has to get it: without
// fences, and with the quotes and brackets that may be code.
func candidate(text string, step reply.Step) string {
	if input, ok := reply.FinishInput(text); ok && step.Final {
		return reply.Candidate(input)
	}
	if _, labelled := reply.Answer(ownPart(text)); step.Final && !labelled {
		return reply.Candidate(step.Answer)
	}
	return reply.Candidate(ownPart(text))
}

// readCalls takes all the native calls of a reply, or none if one is faulty. An
// answer beside other calls was given without their results, and is left out.
func (w *work) readCalls(r ramify.Reply) (move, error) {
	m := move{thought: strings.TrimPrefix(ownPart(r.Text), "Thought: "), opaque: r.Opaque}
	for _, c := range r.Calls {
		a, err := w.readCall(c)
		if r.Cut && (err != nil || strings.TrimSpace(c.Arguments) == "") {
			err = ask.ErrCut
		}
		if err != nil {
			return move{}, err
		}
		a.id = c.ID
		m.acts = append(m.acts, a)
	}
	first := m.acts[0]
	if m.acts = slices.DeleteFunc(m.acts, func(a act) bool { return a.final }); len(m.acts) == 0 {
		m.acts = []act{first}
	}
	return m, nil
}

func (w *work) readCall(c ramify.NativeCall) (act, error) {
	name, err := reply.Tool(c.Tool, w.names)
	if err != nil {
		return act{}, err
	}
	spec := w.specOf(name)
	var input string
	var ok bool
	if spec.TakesObject() {
		input, ok = reply.Object(c.Arguments)
	} else {
		input, ok = reply.Argument(c.Arguments, w.argumentName(spec))
	}
	switch {
	case !ok:
		return act{}, fmt.Errorf("the arguments of %s are not a whole JSON object", name)
	case strings.TrimSpace(input) == "" && !spec.Optional:
		return act{}, fmt.Errorf("the call of %s lacks its argument %q", name, w.argumentName(spec))
	case name == finish && w.root.Checked():
		return answer(cmp.Or(reply.Candidate(input), input)), nil
	case name == finish:
		return answer(strings.TrimSpace(input)), nil
	}
	return w.call(name, input), nil
}

func (w *work) readMove(at *turn, r ramify.Reply) (move, error) {
	valid := at.seen.Actions
	if w.Paper {
		valid = nil
	}
	got, err := reply.ReadMove(r.Text, valid)
	switch {
	case r.Cut && (err != nil || got.AtEnd || got.Command == ""):
		return move{}, ask.ErrCut
	case err != nil:
		return move{}, err
	case got.Command == "" && w.Style == Act:
		return move{}, errors.New("it has no action; write Action: and one command")
	case got.Command == "":
		return move{thought: got.Thought}, nil
	}
	a := act{Action: ramify.Action{Tool: ramify.MoveTool, Input: got.Command}, move: true}
	if name, input, ok := reply.SplitCommand(got.Command); ok && w.tools[name] != nil {
		a = w.call(name, input)
	} else if ok && name != ramify.MoveTool {
		a.Action = ramify.Action{Tool: name, Input: input}
	}
	return move{thought: got.Thought, acts: []act{a}}, nil
}

var (
	observationLabel = regexp.MustCompile(`(?im)^[ \t*_#>\d.)-]*observation ?\d*[*_ ]*(?:[:：]|$)|<(?:observation|tool_response|tool_result)>`)
	actionLabel      = regexp.MustCompile(`(?i)\b(?:action ?\d*|answer)[:：]|^[\pL_]+\[.*\]$`)
)

// ownPart returns the visible text of a reply, up to any observation that the
// model made up.
func ownPart(text string) string {
	text = reply.Visible(text)
	if !strings.Contains(text, "<") && !strings.Contains(strings.ToLower(text), "ervation") { // the pattern is slow
		return text
	}
	return strings.TrimSpace(observationLabel.Split(text, 2)[0])
}

// excerpt returns what is kept, and shown to the model, of an unreadable reply.
func excerpt(r ramify.Reply) string {
	text := ownPart(r.Text)
	for _, c := range r.Calls {
		text += fmt.Sprintf("\n(a call of %s with %s)", c.Tool, cmp.Or(c.Arguments, "no arguments"))
	}
	return strings.TrimSpace(text)
}
