package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/store"
)

const (
	fetchCooldown = 10 * time.Millisecond
	leaving       = 5 * time.Second // for a worker's last words to the server
)

// A Job is a run that a worker has taken. It is the journal to run it with.
type Job struct {
	ramify.Journal
	Run   ramify.Run
	Order store.Order

	store *Store
	lease *lease
	ended bool
}

// Save is [ramify.Journal.Save] under the job's lease. A run that is interrupted
// stays running for all who wait for it, since it goes back to the queue.
func (j *Job) Save(ctx context.Context, run ramify.Run, nodes []ramify.Node) error {
	if run.Status == ramify.Interrupted {
		run.Status, run.Reason = ramify.Running, ""
	}
	err := j.store.save(ctx, j.lease, run, nodes)
	if err == nil {
		j.Run, j.ended = run, run.Status != ramify.Running
	}
	return err
}

// Put is [ramify.Journal.Put] under the job's lease.
func (j *Job) Put(ctx context.Context, _ string, e ramify.Entry) (ramify.Entry, error) {
	return j.store.put(ctx, j.lease, e)
}

// Work calls do with the runs of the queue, at most n at once, and rescues those of
// dead workers. When ctx ends it takes no more, and returns once every do has.
//
// The context of do ends when its run is stopped or taken over, but not with ctx. If
// do has not saved the run's end, the run goes back to the queue.
func (s *Store) Work(ctx context.Context, n int, log *slog.Logger, do func(context.Context, *Job)) error {
	var busy sync.RWMutex // each job holds it for reading
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, t *river.Job[ticket]) error {
		busy.RLock()
		defer busy.RUnlock()
		if err := s.work(ctx, t.Args, do); err != nil {
			log.Warn("left a run to be rescued", "run", string(t.Args.Run), "error", err)
		}
		return nil
	}))
	client, err := river.NewClient(riverpgxv5.New(s.pool), &river.Config{
		Schema: namespace, Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: n}},
		JobTimeout: -1, FetchCooldown: fetchCooldown, Logger: slog.New(quiet{log.Handler()}),
		CompletedJobRetentionPeriod: time.Minute, CancelledJobRetentionPeriod: time.Minute, // the runs are the record
	})
	if err == nil {
		err = persist(ctx, patience, func() error { return client.Start(s.ctx) })
	}
	if err != nil {
		return err
	}
	s.sweepAll(ctx, log)

	stopping, giveUp := context.WithCancel(s.ctx)
	defer giveUp()
	go func() { // River would go on trying to tell a server that is away
		busy.Lock()
		defer busy.Unlock()
		time.AfterFunc(leaving, giveUp)
	}()
	_ = client.Stop(stopping) // what it has not said, the next sweep finds
	return nil
}

// work takes the lease that a ticket is for, unless that is void.
func (s *Store) work(ctx context.Context, t ticket, do func(context.Context, *Job)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	j := &Job{Journal: s, store: s, lease: &lease{run: string(t.Run), epoch: t.Epoch, stop: stop}}
	var record, order []byte
	err := s.scan(ctx, "UPDATE ramify.runs SET lease = now() + $3 WHERE id = $1 AND epoch = $2 AND status = 'running' RETURNING record, request",
		[]any{t.Run, t.Epoch, term}, &record, &order)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err == nil {
		err = errors.Join(json.Unmarshal(record, &j.Run), json.Unmarshal(order, &j.Order))
	}
	if err == nil {
		s.hold(j.lease)
		defer s.drop(j.lease)
		do(ctx, j)
	}
	if j.ended || j.lease.broken != nil || err != nil && ctx.Err() == nil {
		return cmp.Or(err, j.lease.broken)
	}
	last, cancel := context.WithTimeout(s.ctx, leaving)
	defer cancel()
	return s.transact(last, pgx.TxOptions{}, func(ctx context.Context, tx pgx.Tx) error {
		own, err := collect(ctx, tx, pgx.RowToStructByPos[stranded], selectStranded+"WHERE id = $1 AND epoch = $2 AND status = 'running' FOR NO KEY UPDATE", t.Run, t.Epoch)
		if len(own) == 0 {
			return err
		}
		return s.requeue(ctx, tx, own[0])
	})
}

// quiet leaves River's reports on its routine to the level debug.
type quiet struct{ slog.Handler }

func (q quiet) Enabled(ctx context.Context, level slog.Level) bool {
	if level < slog.LevelWarn {
		level -= slog.LevelInfo - slog.LevelDebug
	}
	return q.Handler.Enabled(ctx, level)
}
