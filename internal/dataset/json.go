package dataset

import (
	"encoding/json"
	"slices"

	"github.com/ramify/ramify/internal/limit"
)

// listKeys are the names, besides those of the input, under which an object
// with other members may hold a list of bare inputs.
var listKeys = []string{"data", "rows", "items", "records", "examples"}

// parseJSON reads JSON and JSON Lines alike. oneALine matters only for a file
// of one value, which may be a single record or hold them all.
func parseJSON(text string, oneALine bool, opts Options) ([]Row, error) {
	records, err := topValues(withoutComments(text))
	if err != nil {
		return nil, err
	}
	rs := newRoles(opts)
	if len(records) == 1 && (!oneALine || !isRecord(records[0], rs, opts)) {
		if records, err = unwrap(records[0], rs, opts); err != nil {
			return nil, err
		}
	}
	if len(records) == 0 {
		return nil, errNoRows
	}

	if len(records) > limit.DataRows {
		return nil, errTooManyRows
	}
	names, err := columnNames(records, rs, opts)
	if err != nil {
		return nil, err
	}
	rows := make([]Row, len(records))
	for i, record := range records {
		switch {
		case record.isObject():
			rows[i], err = objectRow(record.line, record.children(), names)
		case record.isArray():
			rows[i], err = tupleRow(record, opts)
		default:
			rows[i] = Row{Line: record.line, Input: record.text()}
		}
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// isRecord reports whether v can be read as an object with an input or a tuple.
func isRecord(v value, rs roles, opts Options) bool {
	if v.isArray() {
		_, err := tupleRow(v, opts)
		return err == nil
	}
	return slices.ContainsFunc(v.children(), func(m value) bool { return !m.isArray() && rs[inputRole].among(m.key) })
}

// unwrap returns the records in the only value of a file.
func unwrap(v value, rs roles, opts Options) ([]value, error) {
	if v.isArray() {
		return v.children(), nil
	}
	members, single := v.children(), isRecord(v, rs, opts)
	if len(members) > limit.Columns {
		return nil, errorAt(v.line, "%w", errTooWide)
	}
	var likely, possible []value
	for _, m := range members {
		if !m.isArray() {
			continue
		}
		switch items := m.children(); {
		case len(items) > 0 && isRecord(items[0], rs, opts):
			likely = append(likely, m)
		case !single:
			possible = append(possible, m)
		}
	}
	if likely == nil {
		likely = possible
	}
	if len(likely) > 1 {
		return nil, errorAt(likely[1].line, "both %s and %s are lists that may hold the rows; save one list, with an object for each problem",
			quote(likely[0].key), quote(likely[1].key))
	}
	if len(likely) == 1 {
		key, items := likely[0].key, likely[0].children()
		// A list of bare values beside other members may be one record's choices.
		bare := len(items) > 0 && !items[0].isObject() && !items[0].isArray()
		if !bare || len(members) == 1 || slices.Contains(listKeys, fold(key)) || rs[inputRole].among(key) {
			return items, nil
		}
	}
	return []value{v}, nil
}

// columnNames returns the folded key of each role, or "" for none. It takes
// the keys of all records together, so that a key means the same in each.
func columnNames(records []value, rs roles, opts Options) (names [3]string, err error) {
	first := slices.IndexFunc(records, value.isObject)
	if first < 0 {
		return names, opts.refuseChosen(records[0].line)
	}
	var keys []string
	seen := map[string]bool{"": true}
	for _, record := range records {
		members := record.children()
		for _, m := range members {
			if folded := fold(m.key); !seen[folded] {
				seen[folded] = true
				keys = append(keys, m.key)
			}
		}
		if len(members) > limit.Columns || len(keys) > limit.Columns {
			return names, errorAt(record.line, "%w", errTooWide)
		}
	}
	columns, err := rs.locate(keys)
	if err != nil {
		return names, errorAt(records[first].line, "%w", err)
	}
	for role, at := range columns {
		if at >= 0 {
			names[role] = fold(keys[at])
		}
	}
	return names, nil
}

func objectRow(line int, members []value, names [3]string) (Row, error) {
	var texts [3]string
	var found [3]bool
	for _, m := range members {
		key := fold(m.key)
		for role, name := range names {
			if name == "" || name != key {
				continue
			}
			if found[role] {
				return Row{}, errorAt(m.line, "the record has the key %s twice; rename or delete one", quote(m.key))
			}
			text, single := m.single()
			if role == inputRole {
				text = m.text()
			} else if !single {
				return Row{}, errorAt(m.line, "%s holds a list or an object, not one value; make it a single text", quote(m.key))
			}
			texts[role], found[role] = text, true
		}
	}
	if !found[inputRole] {
		return Row{}, errorAt(line, "the record lacks the key %q, which other records have; add it or delete the record", names[inputRole])
	}
	return Row{Line: line, ID: texts[idRole], Input: texts[inputRole], Answer: texts[answerRole]}, nil
}

func tupleRow(v value, opts Options) (Row, error) {
	if opts.Tuple == nil {
		return Row{}, errorAt(v.line, `the record is an array, which this task does not read; write it as {"input": …, "answer": …}, or choose the file's task with --task`)
	}
	var items []json.RawMessage
	for _, item := range v.children() {
		items = append(items, item.raw)
	}
	input, answer, err := opts.Tuple(items)
	if err != nil {
		return Row{}, errorAt(v.line, "%w; correct the record or delete it", err)
	}
	return Row{Line: v.line, Input: input, Answer: answer}, nil
}
