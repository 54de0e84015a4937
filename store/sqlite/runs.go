package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ramify/ramify"
)

var _ ramify.Journal = (*Store)(nil)

// Save implements [ramify.Journal].
func (s *Store) Save(ctx context.Context, run ramify.Run, nodes []ramify.Node) error {
	record, err := json.Marshal(run)
	if err != nil {
		return err
	}
	list, err := json.Marshal(append([]ramify.Node{}, nodes...))
	if err != nil {
		return err
	}
	if err := s.owner.claim(); err != nil {
		return fmt.Errorf("write to store %s: %w", s.path, err)
	}
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		var seq int64
		err := tx.QueryRowContext(ctx, `INSERT INTO runs (id, owner, record) VALUES (?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, record = excluded.record
			RETURNING seq`, run.ID, s.owner.name, string(record)).Scan(&seq)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO nodes (run, id, record)
			SELECT ?, value ->> 'id', value FROM json_each(?) WHERE true ORDER BY key
			ON CONFLICT (run, id) DO UPDATE SET record = excluded.record WHERE record != excluded.record`, seq, string(list))
		return err
	})
}

// Load implements [ramify.Journal].
func (s *Store) Load(ctx context.Context, id string) (*ramify.Tree, error) {
	var tree ramify.Tree
	err := transact(ctx, s.db, &sql.TxOptions{ReadOnly: true}, func(tx *sql.Tx) error {
		seq, err := runSeq(ctx, tx, id)
		if err != nil {
			return err
		}
		runs, err := s.runs(ctx, tx, "WHERE seq = ?", seq)
		if err != nil {
			return err
		}
		tree.Run = runs[0]
		return each(ctx, tx, func(rows *sql.Rows) error {
			var n ramify.Node
			err := rows.Scan(fromJSON{&n})
			tree.Nodes = append(tree.Nodes, n)
			return err
		}, "SELECT record FROM nodes WHERE run = ? ORDER BY seq", seq)
	})
	if err != nil {
		return nil, err
	}
	return &tree, nil
}

// Runs returns the newest runs, newest first: limit of them, or all if it is 0.
func (s *Store) Runs(ctx context.Context, limit int) ([]ramify.Run, error) {
	if limit <= 0 {
		limit = -1
	}
	return s.runs(ctx, s.db, "ORDER BY seq DESC LIMIT ?", limit)
}

func (s *Store) runs(ctx context.Context, q querier, clause string, arg any) ([]ramify.Run, error) {
	var runs []ramify.Run
	err := each(ctx, q, func(rows *sql.Rows) error {
		var run ramify.Run
		var owner string
		err := rows.Scan(&owner, fromJSON{&run})
		if run.Status == ramify.Running && !s.owner.alive(owner) {
			run.Status, run.Reason = ramify.Interrupted, "its process ended without warning"
		}
		runs = append(runs, run)
		return err
	}, "SELECT owner, record FROM runs "+clause, arg)
	return runs, err
}

func runSeq(ctx context.Context, q querier, id string) (seq int64, err error) {
	err = q.QueryRowContext(ctx, "SELECT seq FROM runs WHERE id = ?", id).Scan(&seq)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("%w: %q", ramify.ErrNoRun, id)
	}
	return seq, err
}

// fromJSON scans a column of JSON text into a value.
type fromJSON struct{ into any }

func (f fromJSON) Scan(column any) error {
	text, _ := column.(string)
	return json.Unmarshal([]byte(text), f.into)
}
