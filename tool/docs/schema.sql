CREATE TABLE files (
	id      INTEGER PRIMARY KEY,
	path    TEXT NOT NULL UNIQUE,
	stamp   TEXT NOT NULL DEFAULT '', -- size and times; '' makes the next look read the file
	digest  TEXT NOT NULL DEFAULT '', -- of its bytes
	problem TEXT NOT NULL DEFAULT '',
	broken  INTEGER NOT NULL DEFAULT 0 -- the problem is a line of JSON Lines
);

-- A page's passages have the rowids from its id up to, but not including, id + size.
CREATE TABLE pages (
	id     INTEGER PRIMARY KEY,
	size   INTEGER NOT NULL,
	file   INTEGER NOT NULL,
	line   INTEGER NOT NULL,
	digest TEXT NOT NULL,
	title  TEXT NOT NULL,
	name   TEXT NOT NULL, -- the title, folded
	alias  TEXT,
	body   TEXT NOT NULL
);
CREATE INDEX pages_by_file ON pages (file, digest, line);
CREATE INDEX pages_by_digest ON pages (digest);
CREATE INDEX pages_by_name ON pages (name, title);
CREATE INDEX pages_by_alias ON pages (alias) WHERE alias IS NOT NULL;

-- Text arrives as terms with spaces between them, so SQLite only adds stemming.
-- A page's first passage has its title in the title column; the others have it
-- in topic, which weighs less, so that a search for the title finds the start.
CREATE VIRTUAL TABLE passages USING fts5 (title, topic, body, content = '', tokenize = 'porter ascii');
