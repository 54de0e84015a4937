package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ramify/ramify"
)

var _ ramify.Journal = (*Store)(nil)

// ErrRunning is wrapped by the error for writing to a run that is going on in
// another live process, or through another Store, and for deleting any that goes on.
var ErrRunning = errors.New("is still going on")

// Save implements [ramify.Journal]. To save a run as running is to claim it: until
// it is saved with another status, or this Store is closed or its process dies,
// writes to it through any other Store fail with [ErrRunning].
func (s *Store) Save(ctx context.Context, run ramify.Run, nodes []ramify.Node) error {
	record, err := json.Marshal(run)
	if err != nil {
		return err
	}
	list, err := json.Marshal(append([]ramify.Node{}, nodes...))
	if err != nil {
		return err
	}
	var spec struct{ Strategy string }
	_ = json.Unmarshal(run.Spec, &spec) // a spec may be any JSON, or none
	words := strings.ToLower(run.ID + "\n" + run.Problem + "\n" + run.Answer)
	if err := s.owner.claim(); err != nil {
		return s.writeError(err)
	}
	return s.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if _, err := s.writable(ctx, tx, run.ID); err != nil && !errors.Is(err, ramify.ErrNoRun) {
			return err
		}
		var seq int64
		err := tx.QueryRowContext(ctx, `INSERT INTO runs (id, owner, record) VALUES (?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, record = excluded.record
			RETURNING seq`, run.ID, s.owner.name, string(record)).Scan(&seq)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO listing VALUES (?1, ?2, ?3, ?4, ?5, ?6)
			ON CONFLICT (run) DO UPDATE SET (created, status, task, strategy, words) = (?2, ?3, ?4, ?5, ?6)
			WHERE (created, status, task, strategy, words) != (?2, ?3, ?4, ?5, ?6)`,
			seq, run.Created.UnixMilli(), string(run.Status), run.Task, spec.Strategy, words)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO nodes (run, id, record)
			SELECT ?, value ->> 'id', value FROM json_each(?) WHERE true ORDER BY key
			ON CONFLICT (run, id) DO UPDATE SET record = excluded.record WHERE record != excluded.record`, seq, string(list))
		return err
	})
}

// A standing is what decides who may change a run.
type standing struct {
	seq    int64
	owner  string
	status ramify.Status // as it was saved
}

func standingOf(ctx context.Context, q querier, id string) (st standing, err error) {
	err = q.QueryRowContext(ctx, "SELECT seq, owner, status FROM runs JOIN listing ON run = seq WHERE id = ?", id).Scan(&st.seq, &st.owner, &st.status)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("%w: %q", ramify.ErrNoRun, id)
	}
	return st, err
}

func (s *Store) goesOn(st standing) bool {
	return st.status == ramify.Running && s.owner.alive(st.owner)
}

// writable returns the number of a run that nobody else is running.
func (s *Store) writable(ctx context.Context, tx *sql.Tx, id string) (int64, error) {
	st, err := standingOf(ctx, tx, id)
	if err == nil && st.owner != s.owner.name && s.goesOn(st) {
		err = fmt.Errorf("run %s %w in another process", id, ErrRunning)
	}
	return st.seq, err
}

// read calls f with the number of a run, and a view of the store that does not change.
func (s *Store) read(ctx context.Context, id string, f func(tx *sql.Tx, seq int64) error) error {
	return transact(ctx, s.db, &sql.TxOptions{ReadOnly: true}, func(tx *sql.Tx) error {
		st, err := standingOf(ctx, tx, id)
		if err != nil {
			return err
		}
		return f(tx, st.seq)
	})
}

// Load implements [ramify.Journal].
func (s *Store) Load(ctx context.Context, id string) (*ramify.Tree, error) {
	var tree ramify.Tree
	err := s.read(ctx, id, func(tx *sql.Tx, seq int64) error {
		runs, err := s.records(ctx, tx, "WHERE seq = ?", seq)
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

// Record returns a run without its nodes.
func (s *Store) Record(ctx context.Context, id string) (ramify.Run, error) {
	runs, err := s.records(ctx, s.db, "WHERE id = ?", id)
	if err != nil {
		return ramify.Run{}, err
	} else if len(runs) == 0 {
		return ramify.Run{}, fmt.Errorf("%w: %q", ramify.ErrNoRun, id)
	}
	return runs[0], nil
}

func (s *Store) records(ctx context.Context, q querier, clause string, args ...any) ([]ramify.Run, error) {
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
	}, "SELECT owner, record FROM runs "+clause, args...)
	return runs, err
}
