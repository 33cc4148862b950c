/**
 * The tables of shared crawls, in the PostgreSQL schema `rxcrawl`. A released migration is never
 * edited: add another.
 *
 * Each commit stamps the URLs that it changes with a `revision`, which it draws while it has a share
 * of the crawl's lock. So whoever has had that lock alone knows a revision up to which none is still
 * to come. A row that changes again gets a greater revision.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE rxcrawl.crawls (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    -- Tells it from a crawl of the same name in another database, or from an earlier one.
    uuid       uuid NOT NULL DEFAULT gen_random_uuid(),
    created_at timestamptz NOT NULL DEFAULT now(),
    -- The command's flags, for workers that join without any. The frontier never reads them.
    settings   json NOT NULL DEFAULT '{}',
    -- Strings by name, as in crawl.db's notes: policy, assets, credentials.
    notes      json NOT NULL DEFAULT '{}',
    -- That of the last commit.
    revision   bigint NOT NULL DEFAULT 0,
    -- How many rows it has in urls and in roots, which is also the last id of each.
    urls       integer NOT NULL DEFAULT 0,
    roots      integer NOT NULL DEFAULT 0,
    -- URLs with no outcome yet; those of them whose todo is 'settle'; those that are seeds.
    queued     integer NOT NULL DEFAULT 0,
    held       integer NOT NULL DEFAULT 0,
    seeds      integer NOT NULL DEFAULT 0,
    -- Pages used up of the limit.
    counted    integer NOT NULL DEFAULT 0
  );

  -- The directories that the scope is measured from. given: a seed's own, not one that it led to.
  CREATE TABLE rxcrawl.roots (
    crawl_id integer NOT NULL,
    id       integer NOT NULL,
    url      text NOT NULL,
    given    boolean NOT NULL,
    PRIMARY KEY (crawl_id, id)
  );

  -- Each origin that has had a URL to fetch.
  CREATE TABLE rxcrawl.hosts (
    crawl_id integer NOT NULL,
    -- A digest of the origin, which may be too long for an index.
    id       uuid NOT NULL,
    origin   text NOT NULL,
    -- idle: nothing to fetch. starved: no room under the page limit.
    -- unposted: its job may not have reached BullMQ yet. posted: it has.
    state    text NOT NULL,
    -- The revision that called for its job. Any other job for this host is out of date.
    job      bigint NOT NULL,
    -- How many times that job had been handed out when the last turn began.
    taken    integer NOT NULL DEFAULT 0,
    -- The token of the turn under way, which fences commits, and whose it is. NULL between turns.
    turn     uuid,
    worker   uuid,
    -- Its robots.txt is wanted for the sitemaps that it names.
    survey   boolean NOT NULL DEFAULT false,
    -- What one turn hands to the next, as JSON: its clock, and its robots rules and health.
    pace     text,
    standing text,
    -- When pace was stored. Workers' clocks are compared only by way of this one.
    saved_at timestamptz,
    -- When a turn was last found never to have been handed back. It may have sent until then.
    lost_at  timestamptz,
    -- In this order, so that no plan made on an empty table goes through all of a crawl's hosts.
    PRIMARY KEY (id, crawl_id)
  ) WITH (fillfactor = 70);
  CREATE INDEX hosts_state ON rxcrawl.hosts (crawl_id, state) WHERE state <> 'idle';

  -- The seen set, the queue and the outcomes. Columns without a comment are as in crawl.db's urls
  -- and responses. NUL and lone surrogates are U+FFFD in plain text, and are escaped in JSON.
  CREATE TABLE rxcrawl.urls (
    crawl_id     integer NOT NULL,
    -- 1, 2, 3… in each crawl, so that a crawl folder can keep them.
    id           integer NOT NULL,
    -- That of the commit which last changed it, other than between 'release' and 'settle'.
    revision     bigint NOT NULL,
    -- A digest of the key, which may be too long for an index.
    digest       uuid NOT NULL,
    -- hosts.id, though a host whose URLs were all skipped has no row there.
    host_id      uuid NOT NULL,
    url          text NOT NULL,
    -- A JSON string; NULL if the key is the URL.
    key          text,
    depth        integer NOT NULL,
    roles        integer NOT NULL,
    -- JSON, both.
    data         text,
    redirects    text,
    -- queued, fetched, failed or skipped.
    state        text NOT NULL,
    -- release: in its host's queue. settle: taken from it, with a place under the page limit.
    -- announce: skipped, with its event still to come. NULL: done.
    todo         text,
    reason       text,
    error_kind   text,
    error        text,
    status       integer,
    content_type text,
    bytes        bigint,
    -- The name that savePage() gave, such as pages/example.com/index.html.
    file         text,
    location     text,
    noindex      boolean NOT NULL DEFAULT false,
    nofollow     boolean NOT NULL DEFAULT false,
    counted      boolean NOT NULL DEFAULT false,
    unread       boolean NOT NULL DEFAULT false,
    attempts     integer NOT NULL DEFAULT 0,
    -- Milliseconds since 1970, by the worker's clock.
    fetched_at   bigint,
    elapsed_ms   integer,
    -- These three are NULL until there is a response. headers is a JSON object, and links a JSON
    -- array of ids, negative for what is embedded. A link's target is never committed after it.
    status_text  text,
    headers      text,
    links        text,
    PRIMARY KEY (crawl_id, id)
  );
  CREATE UNIQUE INDEX urls_seen ON rxcrawl.urls (digest, crawl_id);
  CREATE INDEX urls_queue ON rxcrawl.urls (crawl_id, todo, host_id, depth, id) WHERE todo IS NOT NULL;
  CREATE INDEX urls_passed_over ON rxcrawl.urls (crawl_id, host_id) WHERE state = 'skipped' OR unread;
  CREATE INDEX urls_revision ON rxcrawl.urls (revision, id, crawl_id);

  -- What savePage() kept, committed together with the URL's outcome. Its name is urls.file.
  CREATE TABLE rxcrawl.bodies (
    crawl_id integer NOT NULL,
    url_id   integer NOT NULL,
    gzip     bytea NOT NULL,
    PRIMARY KEY (crawl_id, url_id)
  );
  ALTER TABLE rxcrawl.bodies ALTER gzip SET STORAGE EXTERNAL;

  -- One row for each time that a process joined a crawl.
  CREATE TABLE rxcrawl.workers (
    crawl_id   integer NOT NULL,
    id         uuid NOT NULL,
    -- The machine's name and the process id, as name:pid.
    name       text NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    seen_at    timestamptz NOT NULL DEFAULT now(),
    -- It counts as lost once this has passed, unless it has left.
    expires_at timestamptz NOT NULL,
    left_at    timestamptz,
    -- It may give more seeds, so the others must not take the crawl for drained.
    seeding    boolean NOT NULL DEFAULT true,
    -- That of its last commit, by which it knows whether one went through as its connection broke.
    revision   bigint NOT NULL DEFAULT 0,
    -- Outcomes of requests that it has committed.
    pages      integer NOT NULL DEFAULT 0,
    PRIMARY KEY (crawl_id, id)
  ) WITH (fillfactor = 50);
  `,
  `
  -- As in crawl.db. A todo may now also be retry: the next run queues the URL again.
  ALTER TABLE rxcrawl.urls ADD request text, ADD records text, ADD priority float8 NOT NULL DEFAULT 0;
  DROP INDEX rxcrawl.urls_queue;
  CREATE INDEX urls_queue ON rxcrawl.urls (crawl_id, todo, host_id, priority DESC, depth, id) WHERE todo IS NOT NULL;
  CREATE INDEX urls_pages ON rxcrawl.urls (host_id, crawl_id) WHERE status = 200;
  UPDATE rxcrawl.urls SET todo = 'retry' WHERE state = 'failed' AND attempts = 0 AND todo IS NULL;

  CREATE SEQUENCE rxcrawl.revisions;
  SELECT setval('rxcrawl.revisions', max(revision) + 1) FROM rxcrawl.crawls;

  -- A crawl's counts are the sums of what its workers have added, so that they share no row.
  -- hosts: how many it has leased.
  ALTER TABLE rxcrawl.workers ADD queued integer NOT NULL DEFAULT 0, ADD held integer NOT NULL DEFAULT 0,
    ADD seeds integer NOT NULL DEFAULT 0, ADD counted integer NOT NULL DEFAULT 0,
    ADD hosts integer NOT NULL DEFAULT 0;
  UPDATE rxcrawl.workers SET (queued, held, seeds, counted) = (c.queued, c.held, c.seeds, c.counted)
    FROM rxcrawl.crawls AS c WHERE c.id = crawl_id AND c.revision = workers.revision;
  -- urls is now the last id handed out. Workers take ids in blocks, so some stay unused.
  ALTER TABLE rxcrawl.crawls DROP revision, DROP roots, DROP queued, DROP held, DROP seeds, DROP counted;

  -- BullMQ alone knows which hosts have a job.
  ALTER TABLE rxcrawl.hosts DROP state, DROP job, DROP taken, DROP worker;
  ALTER TABLE rxcrawl.hosts RENAME turn TO lease;
  ALTER TABLE rxcrawl.hosts RENAME standing TO health;
  CREATE INDEX hosts_to_survey ON rxcrawl.hosts (crawl_id) WHERE survey;

  -- An s3:// URL, where the gzipped body is there instead.
  ALTER TABLE rxcrawl.bodies ALTER gzip DROP NOT NULL, ADD object text;
  `,
  `
  -- As in crawl.db.
  DROP INDEX rxcrawl.urls_queue;
  CREATE INDEX urls_queue ON rxcrawl.urls
    (crawl_id, todo, host_id, priority DESC, depth, (length(url) - length(replace(url, '=', ''))), id) WHERE todo IS NOT NULL;
  ALTER TABLE rxcrawl.hosts ADD experience text;
  ALTER TABLE rxcrawl.urls ADD referrer text;

  -- dates: what the next visit needs, as JSON. due_at repeats its due time, for the index.
  ALTER TABLE rxcrawl.urls ADD dates json, ADD due_at float8;
  UPDATE rxcrawl.urls SET dates = json_build_object('first', json_build_array(fetched_at, substring(headers FROM '"last-modified":"([^"]*)"')))
    WHERE fetched_at IS NOT NULL AND state <> 'skipped' AND coalesce(request, '') !~ '(^\\{|,)"method":"';
  -- This has the first recrawl go through all plans, and so fill in due_at.
  UPDATE rxcrawl.crawls SET notes = notes::jsonb || '{"bounds": "mixed"}';
  CREATE INDEX urls_due ON rxcrawl.urls (crawl_id, due_at)
    WHERE due_at IS NOT NULL AND coalesce(todo, 'retry') = 'retry' AND state <> 'skipped';
  DROP INDEX rxcrawl.urls_pages;
  CREATE INDEX urls_pages ON rxcrawl.urls (host_id, crawl_id, depth) WHERE status IS NOT NULL;

  -- Visits, versions and records, as JSON, and the ends of rounds.
  CREATE TABLE rxcrawl.history (
    crawl_id integer NOT NULL,
    revision bigint NOT NULL,
    url_id   integer NOT NULL,
    episode  text NOT NULL,
    doubt    text,
    PRIMARY KEY (crawl_id, revision, url_id)
  );
  INSERT INTO rxcrawl.history SELECT crawl_id, revision, id, '{"records":{"items":' || records || '}}'
    FROM rxcrawl.urls WHERE records IS NOT NULL;
  ALTER TABLE rxcrawl.urls DROP records;

  -- spent: pages used up of the limit, which for a recrawl is that of its run. held is now its block of those left.
  ALTER TABLE rxcrawl.workers ADD spent integer NOT NULL DEFAULT 0;
  UPDATE rxcrawl.workers SET spent = counted, held = 0;
  `,
];
