package docs

import (
	"context"
	"database/sql"
	"strings"

	_ "modernc.org/sqlite" // the driver, with FTS5
)

// An index ranks passages by BM25.
type index struct {
	db   *sql.DB
	rows []hit // by rowid
}

// A hit is a passage of a page.
type hit struct {
	page    *page
	passage passage
}

// Text arrives as terms with spaces between them, so SQLite only adds stemming.
// A page's first passage has its title in the title column; the others have it
// in topic, which weighs less, so that a search for the title finds the start.
const (
	createIndex = `CREATE VIRTUAL TABLE passages USING fts5(title, topic, body, content='', tokenize='porter ascii')`
	insertRow   = `INSERT INTO passages(rowid, title, topic, body) VALUES (?, ?, ?, ?)`
	selectBest  = `SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 8.0, 2.0, 1.0), rowid LIMIT 100`
)

func newIndex(ctx context.Context, pages []*page) (*index, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	x := &index{db: db}
	if err := x.fill(ctx, pages); err != nil {
		db.Close()
		return nil, err
	}
	return x, nil
}

func (x *index) fill(ctx context.Context, pages []*page) error {
	tx, err := x.db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit
	if _, err := tx.Exec(createIndex); err != nil {
		return err
	}
	insert, err := tx.Prepare(insertRow)
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, p := range pages {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, part := range p.passages {
			title, topic := p.title, part.heading
			if i > 0 {
				title, topic = "", title+" "+topic
			}
			if _, err := insert.Exec(len(x.rows), indexed(title), indexed(topic), indexed(p.text(part))); err != nil {
				return err
			}
			x.rows = append(x.rows, hit{p, part})
		}
	}
	return tx.Commit()
}

func indexed(text string) string { return strings.Join(terms(text, true), " ") }

// search returns the best passage of each of at most limit pages, best first.
func (x *index) search(ctx context.Context, query string, limit int) ([]hit, error) {
	words := keywords(query)
	if err := ctx.Err(); err != nil || len(words) == 0 {
		return nil, err
	}
	// Terms hold no quotes, so quoting them leaves nothing that is FTS5 syntax.
	// The query runs without ctx: an interrupted connection is discarded, and
	// the database would go with it.
	rows, err := x.db.Query(selectBest, `"`+strings.Join(words, `" OR "`)+`"`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var hits []hit
	seen := map[*page]bool{}
	for len(hits) < limit && rows.Next() {
		var rowid int
		if err := rows.Scan(&rowid); err != nil {
			return nil, err
		}
		if h := x.rows[rowid]; !seen[h.page] {
			hits, seen[h.page] = append(hits, h), true
		}
	}
	return hits, rows.Err()
}

func (x *index) close() error { return x.db.Close() }
