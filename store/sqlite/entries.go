package sqlite

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/ramify/ramify"
)

// Put implements [ramify.Journal].
func (s *Store) Put(ctx context.Context, run string, e ramify.Entry) (kept ramify.Entry, err error) {
	usage, err := json.Marshal(e.Usage)
	if err != nil {
		return kept, err
	}
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		seq, err := runSeq(ctx, tx, run)
		if err != nil {
			return err
		}
		messages, err := putMessages(ctx, tx, e.Messages)
		if err != nil {
			return err
		}
		result, err := tx.ExecContext(ctx, `INSERT INTO entries (run, key, digest, messages, input, output, usage, elapsed_ns)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
			seq, e.Key, e.Digest, string(messages), string(e.Input), string(e.Output), string(usage), int64(e.Elapsed))
		if err != nil {
			return err
		}
		if added, err := result.RowsAffected(); err != nil || added == 1 {
			kept = e
			return err
		}
		earlier, err := entries(ctx, tx, "run = ? AND key = ?", seq, e.Key)
		if err == nil {
			kept = earlier[0]
		}
		return err
	})
	return kept, err
}

// putMessages stores the messages that are new, and returns the numbers of
// all as a JSON array.
func putMessages(ctx context.Context, tx *sql.Tx, messages []ramify.Message) ([]byte, error) {
	seqs := make([]int64, len(messages))
	for i, m := range messages {
		hash := sha256.Sum256([]byte(m.Role + "\n" + m.Content))
		err := tx.QueryRowContext(ctx, "SELECT seq FROM messages WHERE hash = ?", hash[:]).Scan(&seqs[i])
		if errors.Is(err, sql.ErrNoRows) {
			err = tx.QueryRowContext(ctx, "INSERT INTO messages (hash, role, content) VALUES (?, ?, ?) RETURNING seq",
				hash[:], m.Role, m.Content).Scan(&seqs[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(seqs)
}

// Entries implements [ramify.Journal].
func (s *Store) Entries(ctx context.Context, run string) ([]ramify.Entry, error) {
	seq, err := runSeq(ctx, s.db, run)
	if err != nil {
		return nil, err
	}
	return entries(ctx, s.db, "run = ?", seq)
}

func entries(ctx context.Context, q querier, where string, args ...any) ([]ramify.Entry, error) {
	var list []ramify.Entry
	err := each(ctx, q, func(rows *sql.Rows) error {
		var e ramify.Entry
		err := rows.Scan(&e.Key, &e.Digest, (*[]byte)(&e.Input), (*[]byte)(&e.Output), fromJSON{&e.Usage}, &e.Elapsed, fromJSON{&e.Messages})
		list = append(list, e)
		return err
	}, `SELECT key, digest, input, output, usage, elapsed_ns,
			(SELECT json_group_array(json_object('role', m.role, 'content', m.content) ORDER BY j.key)
			 FROM json_each(entries.messages) j JOIN messages m ON m.seq = j.value)
		FROM entries WHERE `+where+" ORDER BY seq", args...)
	return list, err
}
