-- A store of format 1 with an answered run and a queued one, as pg_dump wrote it.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA ramify;
CREATE TYPE ramify.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION ramify.goes_on(status text, job bigint, lease timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT status = 'running' AND (job IS NOT NULL OR NOT ramify.lapsed(lease))
$$;
CREATE FUNCTION ramify.lapsed(lease timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT lease IS NULL OR lease < now() AND pg_postmaster_start_time() < now() - interval '10 seconds'
$$;
CREATE FUNCTION ramify.river_job_state_in_bitmask(bitmask bit, state ramify.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE ramify.batches (
    id bytea NOT NULL,
    fingerprint bytea NOT NULL,
    created timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    about bytea,
    result bytea,
    finished boolean DEFAULT false NOT NULL
);
CREATE TABLE ramify.entries (
    run bigint NOT NULL,
    key bytea NOT NULL,
    seq bigint NOT NULL,
    digest bytea NOT NULL,
    messages bytea NOT NULL,
    input bytea,
    output bytea,
    usage bytea NOT NULL,
    elapsed_ns bigint NOT NULL,
    reused boolean NOT NULL,
    cache_key bytea
);
ALTER TABLE ramify.entries ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ramify.entries_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE SEQUENCE ramify.epochs
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE ramify.messages (
    run bigint NOT NULL,
    hash bytea NOT NULL,
    role bytea NOT NULL,
    content bytea NOT NULL,
    calls bytea NOT NULL,
    call_id bytea NOT NULL,
    opaque bytea NOT NULL
);
CREATE TABLE ramify.nodes (
    run bigint NOT NULL,
    id bytea NOT NULL,
    seq bigint NOT NULL,
    record bytea NOT NULL
);
ALTER TABLE ramify.nodes ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ramify.nodes_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE ramify.river_job (
    id bigint NOT NULL,
    state ramify.river_job_state DEFAULT 'available'::ramify.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::ramify.river_job_state, 'completed'::ramify.river_job_state, 'discarded'::ramify.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::ramify.river_job_state, 'completed'::ramify.river_job_state, 'discarded'::ramify.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE ramify.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE ramify.river_job_id_seq OWNED BY ramify.river_job.id;
CREATE UNLOGGED TABLE ramify.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE ramify.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE ramify.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE ramify.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE ramify.river_notification_id_seq OWNED BY ramify.river_notification.id;
CREATE TABLE ramify.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE ramify.runs (
    seq bigint NOT NULL,
    id bytea NOT NULL,
    record bytea NOT NULL,
    status text NOT NULL,
    reason bytea DEFAULT '\x'::bytea NOT NULL,
    created bigint NOT NULL,
    task bytea NOT NULL,
    strategy bytea NOT NULL,
    words bytea NOT NULL,
    epoch bigint NOT NULL,
    lease timestamp with time zone,
    job bigint,
    stop boolean DEFAULT false NOT NULL,
    rescues integer DEFAULT 0 NOT NULL,
    progress bigint DEFAULT 0 NOT NULL,
    unfit text[] DEFAULT '{}'::text[] NOT NULL,
    request bytea
)
WITH (fillfactor='70');
ALTER TABLE ramify.runs ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME ramify.runs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE ramify.state (
    format integer NOT NULL,
    swept timestamp with time zone NOT NULL,
    awake timestamp with time zone NOT NULL
);
CREATE UNLOGGED TABLE ramify.timetable (
    name text NOT NULL,
    free timestamp with time zone NOT NULL
);
CREATE UNLOGGED TABLE ramify.workers (
    name text NOT NULL,
    seen timestamp with time zone NOT NULL
);
ALTER TABLE ONLY ramify.river_job ALTER COLUMN id SET DEFAULT nextval('ramify.river_job_id_seq'::regclass);
ALTER TABLE ONLY ramify.river_notification ALTER COLUMN id SET DEFAULT nextval('ramify.river_notification_id_seq'::regclass);
COPY ramify.batches (id, fingerprint, created, about, result, finished) FROM stdin;
\\x74656d7773623269	\\x64646566313534633466373165353265623632633535633033653763323031316265633766393935343362336331366534366231343537326639363833313838	2026-12-25 19:23:07.206618+00	\\x7b227461736b223a22222c227374726174656779223a22696f222c226d6f64656c223a226f70656e61693a6d222c2270726f626c656d73223a317d	\N	f
\.
COPY ramify.entries (run, key, seq, digest, messages, input, output, usage, elapsed_ns, reused, cache_key) FROM stdin;
1	\\x302f696f	1	\\x3534353661353635663833653765623064323231663635333337313735633939	\\x0c0242c75250cf5bc7b33e8fe405117abd52b25c7877e991e72e4c273bed6c1e	\\x7b226e223a312c226d61785f746f6b656e73223a323034382c2274656d7065726174757265223a302e372c22726f6c65223a22696f227d	\\x7b2263616368655f6b6579223a223034323135333139323036313261626462353834396664363636353261626539222c227265706c696573223a5b7b2274657874223a22416e737765723a203432227d5d2c22696e7075745f746f6b656e73223a31302c226f75747075745f746f6b656e73223a337d	\\x7b227265717565737473223a312c2273616d706c6573223a312c22696e7075745f746f6b656e73223a31302c226f75747075745f746f6b656e73223a332c22636f73745f757364223a6e756c6c7d	5240166	f	\\x3034323135333139323036313261626462353834396664363636353261626539
\.
COPY ramify.messages (run, hash, role, content, calls, call_id, opaque) FROM stdin;
1	\\x0c0242c75250cf5bc7b33e8fe405117a	\\x73797374656d	\\x5265706c7920776974682074686520616e7377657220616c6f6e652c20776974686f757420776f726b696e67206f7220636f6d6d656e742e	\\x6e756c6c	\\x	\\x
1	\\xbd52b25c7877e991e72e4c273bed6c1e	\\x75736572	\\x5768617420697320362074696d657320373f	\\x6e756c6c	\\x	\\x
\.
COPY ramify.nodes (run, id, seq, record) FROM stdin;
1	\\x30	1	\\x7b226964223a2230222c22706172656e74223a22222c2274686f75676874223a22222c227374617465223a22222c2276616c7565223a6e756c6c2c227665726469637473223a5b5d7d
1	\\x302e30	3	\\x7b226964223a22302e30222c22706172656e74223a2230222c2274686f75676874223a22416e737765723a203432222c226f726967696e223a22302f696f222c227374617465223a22222c2276616c7565223a6e756c6c2c227665726469637473223a5b5d2c22616e73776572223a223432227d
2	\\x30	4	\\x7b226964223a2230222c22706172656e74223a22222c2274686f75676874223a22222c227374617465223a22222c2276616c7565223a6e756c6c2c227665726469637473223a6e756c6c7d
\.
COPY ramify.river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) FROM stdin;
1	available	0	1	\N	2026-12-25 19:23:07.216359+00	\N	2026-12-25 19:23:07.216359+00	3	{"run": "dGVtd3NiMmktMQ==", "epoch": 2}	\N	\N	ramify_run	{}	default	{}	\N	\N
\.
COPY ramify.river_leader (elected_at, expires_at, leader_id, name) FROM stdin;
\.
COPY ramify.river_migration (line, version, created_at) FROM stdin;
main	1	2026-12-25 19:23:06.920191+00
main	2	2026-12-25 19:23:06.933376+00
main	3	2026-12-25 19:23:06.964555+00
main	4	2026-12-25 19:23:06.967613+00
main	5	2026-12-25 19:23:06.977356+00
main	6	2026-12-25 19:23:07.011776+00
main	7	2026-12-25 19:23:07.018299+00
main	8	2026-12-25 19:23:07.046445+00
\.
COPY ramify.river_notification (id, created_at, payload, topic) FROM stdin;
\.
COPY ramify.river_queue (name, created_at, metadata, paused_at, updated_at) FROM stdin;
\.
COPY ramify.runs (seq, id, record, status, reason, created, task, strategy, words, epoch, lease, job, stop, rescues, progress, unfit, request) FROM stdin;
1	\\x7476376e35617175	\\x7b2272756e223a227476376e35617175222c2263726561746564223a22323032362d31322d32355431393a32333a30372e3039393730353335345a222c227461736b223a22222c2270726f626c656d223a225768617420697320362074696d657320373f222c2273656564223a302c2273706563223a7b227374726174656779223a22696f222c226d6f64656c223a226f70656e61693a6d222c22627564676574223a7b7d2c22646972223a222f227d2c22636865636b6564223a66616c73652c22627564676574223a7b227265717565737473223a3230302c22746f6b656e73223a3430303030307d2c22737461747573223a22616e737765726564222c22616e73776572223a223432222c22616e737765725f6e6f6465223a22302e30222c227665726966696564223a66616c73652c227573616765223a7b227265717565737473223a312c2273616d706c6573223a312c22696e7075745f746f6b656e73223a31302c226f75747075745f746f6b656e73223a332c22636f73745f757364223a6e756c6c7d2c22656c61707365645f6e73223a31313332313238397d	answered	\\x	1798226587099	\\x	\\x696f	\\x7476376e356171750a7768617420697320362074696d657320373f0a3432	1	2026-12-25 19:23:22.120395+00	\N	f	0	0	{}	\N
2	\\x74656d77736232692d31	\\x7b2272756e223a2274656d77736232692d31222c2263726561746564223a22323032362d31322d32355431393a32333a30372e3231303732303830335a222c227461736b223a22222c2270726f626c656d223a225374696c6c20717565756564222c2273656564223a302c2273706563223a7b227374726174656779223a22696f222c226d6f64656c223a226f70656e61693a6d222c22627564676574223a7b7d2c22646972223a222f222c22726f77223a2230222c22756e6275696c74223a747275657d2c22636865636b6564223a66616c73652c22627564676574223a7b7d2c22737461747573223a2272756e6e696e67222c22616e73776572223a22222c227665726966696564223a66616c73652c227573616765223a7b227265717565737473223a302c2273616d706c6573223a302c22696e7075745f746f6b656e73223a302c226f75747075745f746f6b656e73223a302c22636f73745f757364223a6e756c6c7d2c22656c61707365645f6e73223a307d	running	\\x	1798226587210	\\x	\\x696f	\\x74656d77736232692d310a7374696c6c207175657565640a	2	\N	1	f	0	0	{}	\\x7b2262756c6b223a747275657d
\.
COPY ramify.state (format, swept, awake) FROM stdin;
1	-infinity	-infinity
\.
COPY ramify.timetable (name, free) FROM stdin;
\.
COPY ramify.workers (name, seen) FROM stdin;
\.
SELECT pg_catalog.setval('ramify.entries_seq_seq', 1, true);
SELECT pg_catalog.setval('ramify.epochs', 2, true);
SELECT pg_catalog.setval('ramify.nodes_seq_seq', 4, true);
SELECT pg_catalog.setval('ramify.river_job_id_seq', 1, true);
SELECT pg_catalog.setval('ramify.river_notification_id_seq', 1, false);
SELECT pg_catalog.setval('ramify.runs_seq_seq', 2, true);
ALTER TABLE ONLY ramify.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY ramify.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (run, key);
ALTER TABLE ONLY ramify.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (run, hash);
ALTER TABLE ONLY ramify.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (run, id);
ALTER TABLE ONLY ramify.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY ramify.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY ramify.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY ramify.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY ramify.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY ramify.runs
    ADD CONSTRAINT runs_id_key UNIQUE (id);
ALTER TABLE ONLY ramify.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY ramify.timetable
    ADD CONSTRAINT timetable_pkey PRIMARY KEY (name);
ALTER TABLE ONLY ramify.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (name);
CREATE INDEX cache ON ramify.entries USING btree (cache_key, seq) WHERE (cache_key IS NOT NULL);
CREATE UNIQUE INDEX open_batches ON ramify.batches USING btree (fingerprint) WHERE (NOT finished);
CREATE INDEX river_job_args_index ON ramify.river_job USING gin (args);
CREATE INDEX river_job_kind ON ramify.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON ramify.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON ramify.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON ramify.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON ramify.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND ramify.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON ramify.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON ramify.river_notification USING btree (topic, id);
CREATE INDEX runs_by_status ON ramify.runs USING btree (status, seq);
ALTER TABLE ONLY ramify.entries
    ADD CONSTRAINT entries_run_fkey FOREIGN KEY (run) REFERENCES ramify.runs(seq) ON DELETE CASCADE;
ALTER TABLE ONLY ramify.messages
    ADD CONSTRAINT messages_run_fkey FOREIGN KEY (run) REFERENCES ramify.runs(seq) ON DELETE CASCADE;
ALTER TABLE ONLY ramify.nodes
    ADD CONSTRAINT nodes_run_fkey FOREIGN KEY (run) REFERENCES ramify.runs(seq) ON DELETE CASCADE;
