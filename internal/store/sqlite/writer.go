package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// A writer is the one connection through which a Store changes the file. It
// prepares each statement once, and remembers what it wrote for the runs that go on.
type writer struct {
	mu         sync.Mutex // held for a transaction
	conn       *sql.Conn  // nil until the first
	statements map[string]*sql.Stmt

	version int64               // changes when another connection commits
	runs    map[string]*claimed // by ID; true of the file at that version
}

// transact calls f in an immediate transaction.
func (w *writer) transact(ctx context.Context, db *sql.DB, f func() error) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.conn == nil {
		if w.conn, err = db.Conn(ctx); err != nil {
			return err
		}
		w.statements, w.runs = map[string]*sql.Stmt{}, map[string]*claimed{}
	}
	if _, err := w.ExecContext(ctx, "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			clear(w.runs)
			_, _ = w.ExecContext(ctx, "ROLLBACK") // after some errors SQLite has done so
		}
	}()
	seen := w.version
	if err := w.QueryRowContext(ctx, "PRAGMA data_version").Scan(&w.version); err != nil {
		return err
	} else if w.version != seen {
		clear(w.runs)
	}
	if err := f(); err != nil {
		return err
	}
	_, err = w.ExecContext(ctx, "COMMIT")
	committed = err == nil
	return err
}

func (w *writer) prepare(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if statement = w.statements[query]; statement == nil {
		if statement, err = w.conn.PrepareContext(ctx, query); err == nil {
			w.statements[query] = statement
		}
	}
	return statement, err
}

func (w *writer) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := w.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (w *writer) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := w.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (w *writer) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	statement, err := w.prepare(ctx, query)
	if err != nil {
		return w.conn.QueryRowContext(ctx, query, args...) // only so can a Row hold the error
	}
	return statement.QueryRowContext(ctx, args...)
}

// insert runs an INSERT that does nothing on a conflict, and returns the number of any new row.
func (w *writer) insert(ctx context.Context, query string, args ...any) (seq int64, added bool, err error) {
	result, err := w.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, false, err
	}
	if count, err := result.RowsAffected(); err != nil || count == 0 {
		return 0, false, err
	}
	seq, err = result.LastInsertId()
	return seq, true, err
}

func (w *writer) close() (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.conn == nil {
		return nil
	}
	for _, statement := range w.statements {
		err = errors.Join(err, statement.Close())
	}
	err = errors.Join(err, w.conn.Close())
	w.conn, w.statements, w.runs = nil, nil, nil
	return err
}
