-- Text from users, models and tools is bytea: the type text takes no NUL and no broken UTF-8.

CREATE TABLE ramify.state (
    format integer NOT NULL,
    swept  timestamptz NOT NULL, -- when a worker last looked for stranded runs
    awake  timestamptz NOT NULL  -- since when they have done so without a break
);
INSERT INTO ramify.state VALUES (0, '-infinity', '-infinity');

CREATE UNLOGGED TABLE ramify.workers (
    name text PRIMARY KEY,
    seen timestamptz NOT NULL
);

-- Each claim of a run has an epoch of its own, which all its writes name.
CREATE SEQUENCE ramify.epochs;

CREATE TABLE ramify.runs (
    seq      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id       bytea NOT NULL UNIQUE,
    record   bytea NOT NULL,            -- ramify.Run as JSON
    status   text NOT NULL,             -- overrides the record's
    reason   bytea NOT NULL DEFAULT '', -- overrides the record's, if set

    -- What runs are filtered by.
    created  bigint NOT NULL,           -- Unix milliseconds
    task     bytea NOT NULL,
    strategy bytea NOT NULL,
    words    bytea NOT NULL,            -- the ID, problem and answer, in lower case

    epoch    bigint NOT NULL,
    lease    timestamptz,               -- until when its process is taken to be alive

    -- While it is in the queue or with a worker.
    job      bigint,                    -- in river_job
    stop     boolean NOT NULL DEFAULT false,
    rescues  integer NOT NULL DEFAULT 0, -- in a row, with no new entry between them
    progress bigint NOT NULL DEFAULT 0,  -- its entries at the last of those
    unfit    text[] NOT NULL DEFAULT '{}', -- the workers that could not begin it
    request  bytea                       -- store.Order as JSON
) WITH (fillfactor = 70);

CREATE INDEX runs_by_status ON ramify.runs (status, seq);

-- Nobody could renew a lease while the server was down, so none lapses just after its start.
CREATE FUNCTION ramify.lapsed(lease timestamptz) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT lease IS NULL OR lease < now() AND pg_postmaster_start_time() < now() - interval '10 seconds'
$$;

-- A worker's run goes on whatever becomes of the worker.
CREATE FUNCTION ramify.goes_on(status text, job bigint, lease timestamptz) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT status = 'running' AND (job IS NOT NULL OR NOT ramify.lapsed(lease))
$$;

CREATE TABLE ramify.nodes (
    run    bigint NOT NULL REFERENCES ramify.runs ON DELETE CASCADE,
    id     bytea NOT NULL,
    seq    bigint GENERATED ALWAYS AS IDENTITY,
    record bytea NOT NULL,              -- ramify.Node as JSON
    PRIMARY KEY (run, id)
);

CREATE TABLE ramify.entries (
    run        bigint NOT NULL REFERENCES ramify.runs ON DELETE CASCADE,
    key        bytea NOT NULL,
    seq        bigint GENERATED ALWAYS AS IDENTITY,
    digest     bytea NOT NULL,
    messages   bytea NOT NULL,          -- their hashes, one after another
    input      bytea,
    output     bytea,
    usage      bytea NOT NULL,
    elapsed_ns bigint NOT NULL,
    reused     boolean NOT NULL,
    cache_key  bytea,
    PRIMARY KEY (run, key)
);

CREATE INDEX cache ON ramify.entries (cache_key, seq) WHERE cache_key IS NOT NULL;

-- A run's prompts repeat most of their messages. Runs share none, so no two workers wait for one row.
CREATE TABLE ramify.messages (
    run     bigint NOT NULL REFERENCES ramify.runs ON DELETE CASCADE,
    hash    bytea NOT NULL,
    role    bytea NOT NULL,
    content bytea NOT NULL,
    calls   bytea NOT NULL,             -- JSON
    call_id bytea NOT NULL,
    opaque  bytea NOT NULL,
    PRIMARY KEY (run, hash)
);

CREATE TABLE ramify.batches (
    id          bytea PRIMARY KEY,
    fingerprint bytea NOT NULL,
    created     timestamptz NOT NULL DEFAULT clock_timestamp(),
    about       bytea,
    result      bytea,
    finished    boolean NOT NULL DEFAULT false
);

CREATE UNIQUE INDEX open_batches ON ramify.batches (fingerprint) WHERE NOT finished;

-- When each model may next be asked. A crash may empty it at no loss.
CREATE UNLOGGED TABLE ramify.timetable (
    name text PRIMARY KEY,
    free timestamptz NOT NULL
);
