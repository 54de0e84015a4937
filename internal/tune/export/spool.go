package export

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"

	_ "modernc.org/sqlite" // the driver
)

// A spool holds examples until all runs are read, since a later run may repeat or
// refute one. It is SQLite's temporary database, which leaves no file behind.
type spool struct {
	db   *sql.DB
	conn *sql.Conn
}

const spoolSchema = `PRAGMA journal_mode = OFF;
CREATE TABLE examples (apart, key, prompt, unless, label, line, PRIMARY KEY (apart, key));
CREATE INDEX prompts ON examples (prompt, apart);
CREATE TABLE good (key PRIMARY KEY) WITHOUT ROWID;
BEGIN`

func newSpool(ctx context.Context) (*spool, error) {
	db, err := sql.Open("sqlite", "")
	if err != nil {
		return nil, err
	}
	s := &spool{db: db}
	if s.conn, err = db.Conn(ctx); err == nil {
		err = s.exec(ctx, spoolSchema)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *spool) close() {
	if s.conn != nil {
		s.conn.Close()
	}
	s.db.Close()
}

func (s *spool) exec(ctx context.Context, query string, args ...any) error {
	if _, err := s.conn.ExecContext(ctx, query, args...); err != nil {
		return fmt.Errorf("keep examples in the temporary folder: %w", err)
	}
	return nil
}

func (s *spool) add(ctx context.Context, turns []turn, examples []example, apart bool) error {
	for _, t := range turns {
		if t.skip || t.label == impossible {
			continue
		}
		if err := s.exec(ctx, "INSERT OR IGNORE INTO good VALUES (?)", Key(t.with(t.said))); err != nil {
			return err
		}
	}
	for _, e := range examples {
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(e.line); err != nil {
			return err
		}
		key := sha256.Sum256(line.Bytes())
		const insert = "INSERT OR IGNORE INTO examples VALUES (?, ?, ?, ?, ?, ?)"
		if err := s.exec(ctx, insert, apart, key[:16], e.prompt, e.unless, e.label, line.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// write keeps no more dead states than good ones, or the judge would learn to say no. Runs
// share their good states far more often, so a balance within each run is not enough.
func (s *spool) write(ctx context.Context, w io.Writer, apart bool, limit int) (count int, err error) {
	rows, err := s.conn.QueryContext(ctx, `WITH standing AS (
			SELECT rowid AS id, key, label, row_number() OVER (PARTITION BY label ORDER BY key) AS place
			FROM examples e WHERE apart = ?
			AND NOT EXISTS (SELECT 1 FROM good WHERE key = e.unless)
			AND NOT (apart AND EXISTS (SELECT 1 FROM examples WHERE prompt = e.prompt AND apart = 0)))
		SELECT (SELECT line FROM examples WHERE rowid = id) FROM standing
		WHERE label != ? OR place <= (SELECT count(*) FROM standing WHERE label = ?)
		ORDER BY key LIMIT ?`, apart, impossible, sure, cmp.Or(limit, -1))
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	out := bufio.NewWriter(w)
	for ; rows.Next(); count++ {
		var line sql.RawBytes
		if err := rows.Scan(&line); err != nil {
			return count, err
		}
		if _, err := out.Write(line); err != nil {
			return count, err
		}
	}
	return count, cmp.Or(rows.Err(), out.Flush())
}
