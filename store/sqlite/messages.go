package sqlite

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ramify/ramify"
)

// putMessages stores the messages that are new, marks all as used by the run,
// and returns their numbers as a JSON array.
func putMessages(ctx context.Context, tx *sql.Tx, run int64, messages []ramify.Message) (string, error) {
	if len(messages) == 0 {
		return "[]", nil
	}
	seqs := make([]int64, len(messages))
	for i, m := range messages {
		var err error
		if seqs[i], err = putMessage(ctx, tx, m); err != nil {
			return "", err
		}
	}
	list := jsonArray(seqs)
	_, err := tx.ExecContext(ctx, "INSERT OR IGNORE INTO uses (run, message) SELECT ?, value FROM json_each(?)", run, list)
	return list, err
}

func putMessage(ctx context.Context, tx *sql.Tx, m ramify.Message) (seq int64, err error) {
	calls, err := json.Marshal(m.Calls)
	if err != nil {
		return 0, err
	}
	digest := sha256.New()
	for _, field := range []string{m.Role, m.Content, string(calls), m.CallID, m.Opaque} {
		fmt.Fprintf(digest, "%d:%s", len(field), field)
	}
	hash := digest.Sum(nil)
	err = tx.QueryRowContext(ctx, "SELECT seq FROM messages WHERE hash = ?", hash).Scan(&seq)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.QueryRowContext(ctx, "INSERT INTO messages (hash, role, content, calls, call_id, opaque) VALUES (?, ?, ?, ?, ?, ?) RETURNING seq",
			hash, m.Role, m.Content, string(calls), m.CallID, m.Opaque).Scan(&seq)
	}
	return seq, err
}

// messages returns the messages with these numbers. Each is read once, so the
// prompts that hold it share its text.
func messages(ctx context.Context, q querier, seqs []int64) (map[int64]ramify.Message, error) {
	found := map[int64]ramify.Message{}
	err := each(ctx, q, func(rows *sql.Rows) error {
		var seq int64
		var m ramify.Message
		err := rows.Scan(&seq, &m.Role, &m.Content, fromJSON{&m.Calls}, &m.CallID, &m.Opaque)
		found[seq] = m
		return err
	}, "SELECT seq, role, content, calls, call_id, opaque FROM messages WHERE seq IN (SELECT value FROM json_each(?))", jsonArray(seqs))
	return found, err
}
