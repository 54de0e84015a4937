CREATE TABLE runs (
    seq    INTEGER PRIMARY KEY,
    id     TEXT NOT NULL UNIQUE,
    owner  TEXT NOT NULL,    -- names the lock file of whoever saved the run last
    record TEXT NOT NULL     -- ramify.Run as JSON
) STRICT;

CREATE TABLE nodes (
    seq    INTEGER PRIMARY KEY,
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    id     TEXT NOT NULL,
    record TEXT NOT NULL,    -- ramify.Node as JSON
    UNIQUE (run, id)
) STRICT;

CREATE TABLE entries (
    seq        INTEGER PRIMARY KEY,
    run        INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    key        TEXT NOT NULL,
    digest     TEXT NOT NULL,
    messages   TEXT NOT NULL, -- a JSON array of messages.seq
    input      TEXT NOT NULL,
    output     TEXT NOT NULL,
    usage      TEXT NOT NULL,
    elapsed_ns INTEGER NOT NULL,
    UNIQUE (run, key)
) STRICT;

-- Prompts repeat most of their messages, so each is stored once.
CREATE TABLE messages (
    seq     INTEGER PRIMARY KEY,
    hash    BLOB NOT NULL UNIQUE,
    role    TEXT NOT NULL,
    content TEXT NOT NULL
) STRICT;

CREATE TABLE batches (
    id          TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    created     TEXT NOT NULL,
    result      TEXT          -- NULL until the batch is finished
) STRICT;

CREATE UNIQUE INDEX open_batches ON batches (fingerprint) WHERE result IS NULL;
