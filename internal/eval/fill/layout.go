package fill

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ramify/ramify/internal/base/jsonx"
	"github.com/ramify/ramify/internal/eval/dataset"
	"github.com/ramify/ramify/internal/eval/spool"
)

// A layout says what the output looks like.
type layout struct {
	*dataset.Table
	format    string   // the extension of a file in it
	separator rune     // of CSV
	names     []string // of the input's columns, with "" for the cells that a row has beyond them
	keys      []string // the same for JSON: none is blank, padded or repeated
	added     []string // the names of our columns
	fields    []string // of an answer, for the last of those
}

func newLayout(t *dataset.Table, width int, opts Options) (layout, error) {
	l := layout{Table: t, format: strings.ToLower(filepath.Ext(opts.Out)), separator: cmp.Or(t.Separator, ',')}
	switch l.format {
	case ".tsv", ".tab":
		l.separator = '\t'
	case ".csv":
		if l.separator == '\t' && !strings.EqualFold(filepath.Ext(opts.Data), ".csv") {
			l.separator = ','
		}
	case ".jsonl", ".ndjson", ".json", ".xlsx":
	default:
		return l, fmt.Errorf("the name %q tells no format; end --out in .csv, .tsv, .jsonl, .json or .xlsx", opts.Out)
	}

	l.added = []string{"ramify_answer", "ramify_status", "ramify_reason", "ramify_run"}
	if opts.SchemaColumns {
		for field := range gjson.Get(opts.Spec.Schema, "properties").ForEach {
			l.fields, l.added = append(l.fields, field.Str), append(l.added, "ramify_answer."+field.Str)
		}
		if l.fields == nil {
			return l, errors.New("--schema-columns needs a --schema with properties at its top")
		}
	}
	l.names = make([]string, width)
	copy(l.names, t.Header())
	taken := map[string]bool{}
	for i, name := range l.names {
		l.names[i] = l.ownName(name)
		name = strings.TrimSpace(l.names[i])
		key := cmp.Or(name, fmt.Sprint("column_", i+1))
		for n := 2; taken[key]; n++ {
			key = fmt.Sprint(name, "_", n)
		}
		l.keys, taken[key] = append(l.keys, key), true
	}
	return l, nil
}

// ownName returns the name of an input's column in the output. One that an earlier batch added gives way to ours.
func (l layout) ownName(name string) string {
	if !slices.ContainsFunc(l.added, func(ours string) bool { return strings.EqualFold(ours, strings.TrimSpace(name)) }) {
		return name
	}
	for slices.Contains(l.Header(), name) {
		name = "previous_" + name
	}
	return name
}

// cells returns the input's cells of a record, one for each of names.
func (l layout) cells(r dataset.Record) []string {
	texts := l.Texts(r)
	return append(texts, make([]string, len(l.names)-len(texts))...)
}

// An addedCell is one of ours, as text and as JSON.
type addedCell struct{ text, json string }

// rows yields each record with our cells for it.
func (l layout) rows(results *spool.List[result]) iter.Seq2[dataset.Record, []addedCell] {
	return func(yield func(dataset.Record, []addedCell) bool) {
		index := 0
		for record := range l.Records {
			r, ok := results.At(index)
			if index++; !ok {
				r = result{Status: pending, Reason: "not done yet"}
			}
			var cells []addedCell
			for _, text := range []string{r.Answer, string(r.Status), r.Reason, r.Run} {
				cells = append(cells, addedCell{text, jsonx.Encode(text)})
			}
			var answer map[string]json.RawMessage
			if l.fields != nil {
				_ = json.Unmarshal([]byte(r.Answer), &answer) // a row without an answer has no fields
			}
			for _, field := range l.fields {
				value := cmp.Or(jsonx.Compact(string(answer[field])), "null")
				cells = append(cells, addedCell{jsonx.Text(value), value})
			}
			if !yield(record, cells) {
				return
			}
		}
	}
}

// blankRows returns a function that takes each record in turn, and counts the rows that were passed over
// since the one before. They stay as blank rows, so that a column can be pasted beside the input.
func (l layout) blankRows() func(dataset.Record) int {
	next := l.Line + 1 // the line after the last record
	if l.Sheet == "" {
		next += strings.Count(strings.Join(l.Names, ""), "\n")
	}
	return func(r dataset.Record) (count int) {
		if !l.IsJSON {
			count = r.Line - next
		}
		if next = r.Line + 1; l.Sheet == "" {
			next += strings.Count(strings.TrimSuffix(r.Raw, "\n"), "\n")
		}
		return count
	}
}

func (l layout) write(w io.Writer, results *spool.List[result]) error {
	out := bufio.NewWriter(w) // Flush reports any failure
	end := "\n"
	if l.CRLF {
		end = "\r\n"
	}
	switch l.format {
	case ".xlsx":
		return l.writeWorkbook(w, results)
	case ".jsonl", ".ndjson":
		for record, added := range l.rows(results) {
			_, _ = out.WriteString(l.object(record, added) + end)
		}
	case ".json":
		before := "["
		for record, added := range l.rows(results) {
			_, _ = out.WriteString(before + end + l.object(record, added))
			before = ","
		}
		_, _ = out.WriteString(end + "]" + end)
	default:
		l.writeCSV(out, end, results)
	}
	return out.Flush()
}

func (l layout) writeCSV(out *bufio.Writer, end string, results *spool.List[result]) {
	if l.BOM {
		_, _ = out.WriteString("\uFEFF")
	}
	var line bytes.Buffer
	encoder := csv.NewWriter(&line)
	encoder.Comma = l.separator
	// Its UseCRLF would change the line breaks inside cells too.
	write := func(cells []string) {
		for i, cell := range cells {
			cells[i] = guarded(cell)
		}
		_ = encoder.WriteAll([][]string{cells})
		_, _ = out.WriteString(strings.TrimSuffix(line.String(), "\n") + end)
		line.Reset()
	}
	write(slices.Concat(l.names, l.added))
	blankRows := l.blankRows()
	for record, added := range l.rows(results) {
		_, _ = out.WriteString(strings.Repeat(end, blankRows(record)))
		cells := l.cells(record)
		for _, cell := range added {
			cells = append(cells, cell.text)
		}
		write(cells)
	}
}

var (
	formulaStart = regexp.MustCompile(`^[\s\p{Z}]*[=+\-@＝＋－＠]`)

	// noFormula matches dashes alone, a signed number with any currency or unit, coordinates, and a phone number.
	noFormula = regexp.MustCompile(`^[\s\p{Z}]*(?:[-+]+|` +
		`[-+] ?\p{Sc}?[.,]?\d[\d.,'\p{Zs}]*(?:[eE][-+]?\d+|, ?-[\d.]+)?(?:%|\p{Sc}|°?\pL*)|` +
		`\+[\d\p{Zs}(][\d\p{Zs}()./-]*(?i:(?:x|ext\.?) ?\d+)?)[\s\p{Z}]*$`)
)

// guarded puts an apostrophe before a cell that a spreadsheet would run as a formula.
func guarded(cell string) string {
	if formulaStart.MatchString(cell) && !noFormula.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

// object returns a record as a JSON object, with any cells of ours. That of a JSON file keeps its keys,
// their order and its values as they are spelled.
func (l layout) object(r dataset.Record, added []addedCell) string {
	var members []string
	switch {
	case l.IsJSON && r.Fault == nil && r.Raw[0] == '{':
		for key, member := range r.Members() {
			members = append(members, jsonx.Encode(l.ownName(key))+":"+jsonx.Compact(member.Raw))
		}
	case l.IsJSON:
		members = append(members, `"input":`+cmp.Or(jsonx.Compact(r.Raw), jsonx.Encode(r.Raw)))
	default:
		for i, text := range l.cells(r) {
			if text != "" || l.names[i] != "" {
				members = append(members, jsonx.Encode(l.keys[i])+":"+jsonx.Encode(text))
			}
		}
	}
	for i, cell := range added {
		members = append(members, jsonx.Encode(l.added[i])+":"+cell.json)
	}
	return "{" + strings.Join(members, ",") + "}"
}
