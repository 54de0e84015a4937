package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ramify/ramify"
)

const (
	sweeping    = 2 * time.Second // between two looks for stranded runs, over all workers
	sweepAtOnce = 200
	mostRescues = 10 // in a row with no new entry, before the run is taken to be what kills its workers
)

// A stranded run has no worker, and no ticket that would bring it one.
type stranded struct {
	ID   []byte
	Stop bool
}

const selectStranded = "SELECT id, stop FROM ramify.runs "

// sweepAll rescues stranded runs until ctx ends. It needs no leader, whose
// death would have to be noticed first.
func (s *Store) sweepAll(ctx context.Context, log *slog.Logger) {
	for ok := true; ok; ok = sleep(ctx, sweeping) {
		var mine bool
		err := s.scan(ctx, `WITH turn AS (UPDATE ramify.state SET swept = now() WHERE swept < now() - $1::interval RETURNING true)
			SELECT EXISTS (SELECT FROM turn)`, []any{sweeping * 3 / 4}, &mine)
		for more := mine; more; {
			var found []stranded
			found, err = s.sweep(ctx)
			for _, run := range found {
				log.Warn("a run lost its worker", "run", string(run.ID))
			}
			more = len(found) == sweepAtOnce
		}
		if err != nil && ctx.Err() == nil {
			log.Error("cannot look for stranded runs", "error", err)
		}
	}
}

func (s *Store) sweep(ctx context.Context) (found []stranded, err error) {
	err = s.transact(ctx, pgx.TxOptions{}, func(ctx context.Context, tx pgx.Tx) error {
		// A run without a lease is stranded too if its worker died between taking the ticket and the lease.
		found, err = collect(ctx, tx, pgx.RowToStructByPos[stranded], selectStranded+"WHERE "+queued+`
			AND (lease IS NOT NULL OR job = ANY(ARRAY(
				SELECT job FROM ramify.runs r WHERE status = 'running' AND job IS NOT NULL AND lease IS NULL AND NOT EXISTS (
					SELECT FROM ramify.river_job j WHERE j.id = r.job AND (j.state = 'available' OR j.state = 'running' AND j.attempted_at > now() - $1::interval)))))
			LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED`, term, sweepAtOnce)
		if err != nil {
			return err
		}
		for _, run := range found {
			if err := s.rescue(ctx, tx, run); err != nil {
				return err
			}
		}
		// River would keep the tickets of dead workers for good.
		_, err = tx.Exec(ctx, `DELETE FROM ramify.river_job WHERE id IN (
			SELECT id FROM ramify.river_job j WHERE state = 'running' AND attempted_at < now() - interval '10 minutes'
			AND NOT EXISTS (SELECT FROM ramify.runs WHERE status = 'running' AND job = j.id) FOR UPDATE SKIP LOCKED)`)
		return err
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

func (s *Store) rescue(ctx context.Context, tx pgx.Tx, run stranded) error {
	var rescues int
	err := tx.QueryRow(ctx, `UPDATE ramify.runs r SET (rescues, progress) = (
			SELECT CASE WHEN count(*) > r.progress THEN 1 ELSE r.rescues + 1 END, count(*) FROM ramify.entries WHERE run = r.seq)
		WHERE id = $1 RETURNING rescues`, run.ID).Scan(&rescues)
	switch {
	case err != nil:
		return err
	case rescues >= mostRescues:
		return end(ctx, tx, run.ID, ramify.Failed, fmt.Sprintf("%d workers in a row died with this run before it got further: read their logs, and then resume it", rescues))
	}
	return s.requeue(ctx, tx, run)
}

// requeue puts a run at the head of the queue, unless someone has stopped it.
func (s *Store) requeue(ctx context.Context, tx pgx.Tx, run stranded) error {
	if run.Stop {
		return end(ctx, tx, run.ID, ramify.Interrupted, stoppedEarly)
	}
	t := ticket{Run: run.ID}
	if err := tx.QueryRow(ctx, "SELECT nextval('ramify.epochs')").Scan(&t.Epoch); err != nil {
		return err
	}
	return s.issue(ctx, tx, t, rescued)
}
