package sqlite

import (
	"context"
	"database/sql"
	"fmt"
)

// A write is a change that waits to be committed.
type write struct {
	apply func(context.Context, *sql.Tx) error
	err   error
}

// write commits a change, together with those of other goroutines that came
// while the last commit was under way. The change may be applied twice, of
// which the first is rolled back.
func (s *Store) write(ctx context.Context, apply func(context.Context, *sql.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &write{apply: apply}
	s.mu.Lock()
	s.waiting = append(s.waiting, w)
	s.mu.Unlock()

	s.commit.Lock()
	defer s.commit.Unlock()
	s.mu.Lock()
	group := s.waiting // empty, or without w, if another goroutine committed w
	s.waiting = nil
	s.mu.Unlock()

	ctx = context.WithoutCancel(ctx) // the group holds the changes of others
	if len(group) > 0 && s.commitAll(ctx, group) != nil && len(group) > 1 {
		for i := range group { // one bad change must not fail the rest
			_ = s.commitAll(ctx, group[i:i+1])
		}
	}
	if w.err != nil {
		return fmt.Errorf("write to store %s: %w", s.path, w.err)
	}
	return nil
}

func (s *Store) commitAll(ctx context.Context, group []*write) error {
	err := transact(ctx, s.db, nil, func(tx *sql.Tx) error {
		for _, w := range group {
			if err := w.apply(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
	for _, w := range group {
		w.err = err
	}
	return err
}

func transact(ctx context.Context, db *sql.DB, opts *sql.TxOptions, f func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := f(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// each calls scan for every row of a query.
func each(ctx context.Context, q querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
