package sqlite

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// BeginBatch returns an ID for a set of runs that belong together, such as
// those of an evaluation. If a batch with this fingerprint was begun and not
// finished, it returns that one's ID, so that its runs can be found again.
func (s *Store) BeginBatch(ctx context.Context, fingerprint string) (id string, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `INSERT INTO batches (id, fingerprint, created) VALUES (?, ?, datetime())
			ON CONFLICT (fingerprint) WHERE result IS NULL DO UPDATE SET id = id
			RETURNING id`, strings.ToLower(rand.Text()[:8]), fingerprint).Scan(&id)
	})
	return id, err
}

// FinishBatch closes a batch and keeps its result. An unknown ID is an error.
func (s *Store) FinishBatch(ctx context.Context, id string, result json.RawMessage) error {
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, "UPDATE batches SET result = ? WHERE id = ? RETURNING id", string(result), id).Scan(new(string))
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("no such batch: %q", id)
		}
		return err
	})
}
