package sqlite

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// ErrNoBatch is wrapped by the error for a batch that the store does not hold.
var ErrNoBatch = errors.New("no such batch")

// A Batch is a set of runs that belong together, such as those of one strategy
// in an evaluation. Their IDs are the batch's, a hyphen and a number.
type Batch struct {
	ID       string          `json:"batch"`
	Created  time.Time       `json:"created"`
	About    json.RawMessage `json:"about,omitempty"`  // as given to BeginBatch
	Result   json.RawMessage `json:"result,omitempty"` // the last one saved, if any
	Finished bool            `json:"finished"`
	Runs     int             `json:"runs"` // that the store holds now, ended or not
}

// BeginBatch returns the ID of a new batch. If one with this fingerprint was begun
// and not finished, it returns that one's ID, so that its runs can be found again.
func (s *Store) BeginBatch(ctx context.Context, fingerprint string, about json.RawMessage) (id string, err error) {
	err = s.write(ctx, func(ctx context.Context, tx *writer) error {
		return tx.QueryRowContext(ctx, `INSERT INTO batches (id, fingerprint, about, created) VALUES (?, ?, nullif(?, ''), datetime())
			ON CONFLICT (fingerprint) WHERE NOT finished DO UPDATE SET about = excluded.about
			RETURNING id`, strings.ToLower(rand.Text()[:8]), fingerprint, string(about)).Scan(&id)
	})
	return id, err
}

// UpdateBatch keeps the result that a batch has so far.
func (s *Store) UpdateBatch(ctx context.Context, id string, result json.RawMessage) error {
	return s.saveBatch(ctx, id, result, false)
}

// FinishBatch keeps the result of a batch and closes it.
func (s *Store) FinishBatch(ctx context.Context, id string, result json.RawMessage) error {
	return s.saveBatch(ctx, id, result, true)
}

func (s *Store) saveBatch(ctx context.Context, id string, result json.RawMessage, finish bool) error {
	return s.write(ctx, func(ctx context.Context, tx *writer) error {
		err := tx.QueryRowContext(ctx, `UPDATE batches SET result = iif(finished AND NOT ?1, result, nullif(?2, '')), finished = finished OR ?1
			WHERE id = ?3 RETURNING id`, finish, string(result), id).Scan(new(string))
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("%w: %q", ErrNoBatch, id)
		}
		return err
	})
}

// Batches returns all batches, finished or not, newest first.
func (s *Store) Batches(ctx context.Context) ([]Batch, error) {
	return s.batches(ctx, "ORDER BY created DESC, rowid DESC")
}

// Batch returns one batch.
func (s *Store) Batch(ctx context.Context, id string) (Batch, error) {
	found, err := s.batches(ctx, "WHERE id = ?", id)
	if err != nil {
		return Batch{}, err
	} else if len(found) == 0 {
		return Batch{}, fmt.Errorf("%w: %q", ErrNoBatch, id)
	}
	return found[0], nil
}

// runsOfBatch finds the runs of a row of batches. A full stop is the character after a hyphen.
const runsOfBatch = "FROM runs WHERE runs.id > batches.id || '-' AND runs.id < batches.id || '.'"

func (s *Store) batches(ctx context.Context, clause string, args ...any) ([]Batch, error) {
	var list []Batch
	err := each(ctx, s.db, func(rows *sql.Rows) error {
		var b Batch
		var created int64
		err := rows.Scan(&b.ID, &created, (*[]byte)(&b.About), (*[]byte)(&b.Result), &b.Finished, &b.Runs)
		b.Created = time.Unix(created, 0).UTC()
		list = append(list, b)
		return err
	}, "SELECT id, unixepoch(created), about, result, finished, (SELECT count(*) "+runsOfBatch+") FROM batches "+clause, args...)
	return list, err
}
