package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ramify/ramify"
)

// A Filter selects the runs that match all of its fields that are set.
type Filter struct {
	Text     string // occurs in the problem, answer or ID, whatever the case
	Status   ramify.Status
	Task     string
	Strategy string    // the field "strategy" of the run's Spec
	Batch    string    // the ID of a [Batch]
	Since    time.Time // created then or later, to the millisecond

	// Before is the ID of a run, for paging: only older ones are listed. If the
	// store does not hold it, the error wraps [ramify.ErrNoRun].
	Before string
	Limit  int // most runs to list; 0 means all
}

// Runs returns the runs that match f, newest first.
func (s *Store) Runs(ctx context.Context, f Filter) ([]ramify.Run, error) {
	where, err := s.conditions(ctx, f)
	if err != nil {
		return nil, err
	}
	if f.Limit <= 0 {
		f.Limit = -1
	}
	return s.records(ctx, s.db, "WHERE seq IN (SELECT run FROM listing WHERE "+where.text+" ORDER BY run DESC LIMIT ?) ORDER BY seq DESC",
		append(where.args, f.Limit)...)
}

// A condition is on the table listing.
type condition struct {
	text string
	args []any
}

func (c *condition) and(text string, args ...any) {
	c.text, c.args = c.text+" AND "+text, append(c.args, args...)
}

func (s *Store) conditions(ctx context.Context, f Filter) (condition, error) {
	c := condition{text: "true"}
	if f.Task != "" {
		c.and("task = ?", f.Task)
	}
	if f.Strategy != "" {
		c.and("strategy = ?", f.Strategy)
	}
	if !f.Since.IsZero() {
		c.and("created >= ?", f.Since.UnixMilli())
	}
	if f.Text != "" {
		c.and("instr(CAST(words AS BLOB), ?)", []byte(strings.ToLower(f.Text)))
	}
	if f.Batch != "" {
		c.and("run IN (SELECT seq FROM runs WHERE id > ? AND id < ?)", f.Batch+"-", f.Batch+".")
	}
	if f.Before != "" {
		st, err := standingOf(ctx, s.db, f.Before)
		if err != nil {
			return c, err
		}
		c.and("run < ?", st.seq)
	}
	switch f.Status {
	case "":
	case ramify.Running, ramify.Interrupted:
		orphans, err := s.orphans(ctx)
		if err != nil {
			return c, err
		}
		if f.Status == ramify.Running {
			c.and("status = 'running' AND run NOT IN (SELECT value FROM json_each(?))", jsonArray(orphans))
		} else {
			c.and("status IN ('interrupted', 'running') AND (status = 'interrupted' OR run IN (SELECT value FROM json_each(?)))", jsonArray(orphans))
		}
	default:
		c.and("status = ?", string(f.Status))
	}
	return c, nil
}

// orphans returns the numbers of the runs whose process died while they were running.
func (s *Store) orphans(ctx context.Context) (seqs []int64, err error) {
	err = each(ctx, s.db, func(rows *sql.Rows) error {
		var seq int64
		var owner string
		err := rows.Scan(&seq, &owner)
		if err == nil && !s.owner.alive(owner) {
			seqs = append(seqs, seq)
		}
		return err
	}, "SELECT seq, owner FROM listing JOIN runs ON seq = run WHERE status = 'running'")
	return seqs, err
}

// ErrAmbiguous is wrapped by the error of [Store.Find] when several runs match.
var ErrAmbiguous = errors.New("begins the IDs of several runs")

// Find returns the ID of the run that has this ID, or else of the only one whose
// ID begins so. If there is none, the error wraps [ramify.ErrNoRun].
func (s *Store) Find(ctx context.Context, prefix string) (string, error) {
	var ids []string
	err := each(ctx, s.db, func(rows *sql.Rows) error {
		var id string
		err := rows.Scan(&id)
		if id == prefix || prefix != "" && strings.HasPrefix(id, prefix) {
			ids = append(ids, id)
		}
		return err
	}, "SELECT id FROM runs WHERE id >= ? ORDER BY id LIMIT 3", prefix)
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", fmt.Errorf("%w: %q", ramify.ErrNoRun, prefix)
	case len(ids) > 1 && ids[0] != prefix:
		return "", fmt.Errorf("%q %w, such as %s", prefix, ErrAmbiguous, strings.Join(ids, ", "))
	}
	return ids[0], nil
}
