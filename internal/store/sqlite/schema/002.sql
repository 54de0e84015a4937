ALTER TABLE entries ADD COLUMN reused INTEGER NOT NULL DEFAULT 0;

ALTER TABLE messages ADD COLUMN calls   TEXT NOT NULL DEFAULT 'null'; -- []ramify.Call as JSON
ALTER TABLE messages ADD COLUMN call_id TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD COLUMN opaque  TEXT NOT NULL DEFAULT '';

-- A message goes with the last run that uses it, so deleting a run reads no other run's entries.
CREATE TABLE uses (
    run     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    message INTEGER NOT NULL,
    PRIMARY KEY (run, message)
) STRICT, WITHOUT ROWID;

INSERT OR IGNORE INTO uses SELECT run, value FROM entries, json_each(entries.messages);
DELETE FROM messages WHERE seq NOT IN (SELECT message FROM uses);
CREATE INDEX uses_by_message ON uses (message);

CREATE TRIGGER free_message AFTER DELETE ON uses
WHEN NOT EXISTS (SELECT 1 FROM uses WHERE message = old.message)
BEGIN
    DELETE FROM messages WHERE seq = old.message;
END;

-- What runs are filtered by, apart from their records so that a search reads little.
CREATE TABLE listing (
    run      INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    created  INTEGER NOT NULL, -- Unix milliseconds
    status   TEXT NOT NULL,    -- as saved: 'running' may outlive its process
    task     TEXT NOT NULL,
    strategy TEXT NOT NULL,
    words    TEXT NOT NULL     -- the ID, problem and answer, in lower case
) STRICT;

INSERT INTO listing
SELECT seq, CAST(unixepoch(record ->> 'created', 'subsec') * 1000 AS INTEGER), record ->> 'status', record ->> 'task',
       CAST(coalesce(record ->> '$.spec.strategy', '') AS TEXT),
       lower(id || char(10) || (record ->> 'problem') || char(10) || (record ->> 'answer'))
FROM runs;

CREATE INDEX listing_by_status ON listing (status);

ALTER TABLE batches ADD COLUMN about    TEXT; -- JSON
ALTER TABLE batches ADD COLUMN finished INTEGER NOT NULL DEFAULT 0; -- an unfinished batch may have a result too

UPDATE batches SET finished = result IS NOT NULL;
DROP INDEX open_batches;
CREATE UNIQUE INDEX open_batches ON batches (fingerprint) WHERE NOT finished;
