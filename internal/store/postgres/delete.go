package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
)

// Delete implements [store.Store]. The server's vacuum reuses the space.
func (s *Store) Delete(ctx context.Context, ids ...string) error {
	return s.transact(ctx, pgx.TxOptions{}, func(ctx context.Context, tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, "DELETE FROM ramify.runs WHERE id = ANY($1) RETURNING id, "+goesOn, raw(ids))
		var id []byte
		var alive bool
		gone := map[string]bool{}
		_, err := pgx.ForEachRow(rows, []any{&id, &alive}, func() error {
			if gone[string(id)] = true; alive {
				return fmt.Errorf("run %s %w", id, ramify.ErrRunning)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(ids, func(id string) bool { return !gone[id] }); i >= 0 {
			return store.NoRun(ids[i])
		}
		return dropEmptyBatches(ctx, tx)
	})
}

func dropEmptyBatches(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, "DELETE FROM ramify.batches WHERE finished AND NOT EXISTS (SELECT FROM ramify.runs WHERE "+ofBatch("batches.id")+")")
	return err
}

// pruneAtOnce is how many runs one transaction removes.
const pruneAtOnce = 100

// Prune implements [store.Store].
func (s *Store) Prune(ctx context.Context, p store.Pruning) (gone []string, err error) {
	const idle = "status <> 'waiting' AND NOT " + goesOn
	where, args := conditions(store.Filter{Status: p.Status})
	args["keep"], args["all"], args["old"] = p.Keep, p.Before.IsZero(), p.Before.UnixMilli()
	ids, err := list(ctx, s, rowToID, `SELECT id FROM (SELECT * FROM ramify.runs WHERE `+where+` ORDER BY seq DESC OFFSET @keep) AS older
		WHERE (@all OR created < @old) AND `+idle+` ORDER BY seq`, args)
	if err != nil || p.DryRun {
		return ids, err
	}
	for chunk := range slices.Chunk(ids, pruneAtOnce) {
		var removed []string
		err := s.transact(ctx, pgx.TxOptions{}, func(ctx context.Context, tx pgx.Tx) (err error) {
			args["ids"] = raw(chunk) // someone may have resumed one meanwhile
			removed, err = collect(ctx, tx, rowToID, `WITH gone AS (DELETE FROM ramify.runs WHERE id = ANY(@ids) AND `+where+` AND `+idle+` RETURNING id, seq)
				SELECT id FROM gone ORDER BY seq`, args)
			if err != nil {
				return err
			}
			return dropEmptyBatches(ctx, tx)
		})
		if err != nil {
			return gone, err
		}
		gone = append(gone, removed...)
	}
	return gone, nil
}
