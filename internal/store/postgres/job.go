package postgres

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
)

// mostUnfit is how many workers may decline a run before it fails, however many more there are.
const mostUnfit = 8

// othersLeft holds for a run that some worker has not declined.
const othersLeft = "EXISTS (SELECT " + liveWorkers + " AND name <> ALL(unfit))"

// A Job is a run that a worker has taken. It is the journal to run it with.
type Job struct {
	ramify.Journal
	Run   ramify.Run // as last saved
	Order store.Order

	store  *Store
	worker string
	lease  *lease
	unfit  error
	passed bool // this worker has declined the run before, and another may still take it
}

// Save is [ramify.Journal.Save] under the job's lease. A run that is interrupted or has
// failed stays running for all who wait for it, since it may go on elsewhere: see [Job.Decline].
func (j *Job) Save(ctx context.Context, run ramify.Run, nodes []ramify.Node) error {
	if run.Status == ramify.Interrupted || run.Status == ramify.Failed {
		run.Status, run.Reason = ramify.Running, ""
	}
	err := j.store.save(ctx, j.lease, run, nodes)
	if err == nil {
		j.Run = run
	}
	return err
}

// Put is [ramify.Journal.Put] under the job's lease.
func (j *Job) Put(ctx context.Context, _ string, e ramify.Entry) (ramify.Entry, error) {
	return j.store.put(ctx, j.lease, e)
}

// Decline says why this worker cannot carry out the run. It goes to the others, and
// fails with that reason once none is left who may. Otherwise a worker with a wrong
// key, being the first to have room again, would fail the whole queue.
func (j *Job) Decline(cause error) { j.unfit = cause }

// carryOut takes the job's lease, unless its ticket is void, and gives it up after do.
func (j *Job) carryOut(ctx context.Context, do func(context.Context, *Job)) error {
	s, key := j.store, []any{[]byte(j.lease.run), j.lease.epoch}
	var record, order []byte
	err := s.scan(ctx, "UPDATE ramify.runs SET lease = now() + $3 WHERE id = $1 AND epoch = $2 AND "+running+" RETURNING record, request, $4 = ANY(unfit) AND "+othersLeft,
		append(key, term, j.worker), &record, &order, &j.passed)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil: // the lease may be taken all the same
	case j.passed:
		_ = json.Unmarshal(order, &j.Order) // whoever takes the run reports that
	default:
		if j.unfit = errors.Join(json.Unmarshal(record, &j.Run), json.Unmarshal(order, &j.Order)); j.unfit == nil {
			s.hold(j.lease)
			do(ctx, j)
			s.drop(j.lease)
			if j.Run.Status != ramify.Running || j.lease.broken != nil {
				return j.lease.broken
			}
		}
	}

	last, cancel := context.WithTimeout(s.ctx, leaving)
	defer cancel()
	return s.transact(last, pgx.TxOptions{}, func(ctx context.Context, tx pgx.Tx) error {
		own, err := collect(ctx, tx, pgx.RowToStructByPos[stranded], selectStranded+"WHERE id = $1 AND epoch = $2 AND "+running+" FOR NO KEY UPDATE", key...)
		if len(own) == 0 {
			return err
		}
		hope, priority := true, rescued
		if j.unfit != nil || j.passed {
			priority = priorityOf(j.Order) // behind the runs that this worker may be fit for
		}
		if j.unfit != nil {
			err = tx.QueryRow(ctx, `UPDATE ramify.runs SET unfit = array_remove(unfit, $2) || $2::text WHERE id = $1
				RETURNING cardinality(unfit) < $3 AND `+othersLeft, own[0].ID, j.worker, mostUnfit).Scan(&hope)
		}
		switch {
		case err != nil:
			return err
		case !hope:
			return end(ctx, tx, own[0].ID, ramify.Failed, "on the worker "+j.worker+": "+j.unfit.Error())
		}
		return s.requeue(ctx, tx, own[0], priority)
	})
}
