package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
)

// Cached implements [ramify.Cache], over the entries of all runs in the store.
func (s *Store) Cached(ctx context.Context, key string) (json.RawMessage, error) {
	var output []byte
	err := s.db.QueryRowContext(ctx, `SELECT output FROM entries INDEXED BY cache
		WHERE substr(output, 1, 14) = '{"cache_key":"' AND substr(output, 15, 32) = ? ORDER BY seq DESC LIMIT 1`, key).Scan(&output)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("read the cache of store %s: %w", s.path, err)
	}
	return output, nil
}
