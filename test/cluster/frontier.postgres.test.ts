import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import type { Pool } from 'pg';
import { crawl, extractLinks, fetchPage, follow, savePage } from 'rxcrawl';
import type { CrawlEvent, CrawlOptions } from 'rxcrawl';
import { fakeWeb, type FakePage, type FakeRequest } from 'rxcrawl/testing';
import {
  BehaviorSubject,
  delayWhen,
  from,
  lastValueFrom,
  of,
  pipe,
  ReplaySubject,
  Subject,
  toArray,
} from 'rxjs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { clusterFrontier } from '../../src/cluster/cluster-frontier.js';
import { connectCluster } from '../../src/cluster/database/connection.js';
import { LOCK_KEY } from '../../src/cluster/database/crawl-lock.js';
import { carryingOnContract, frontierContract, peakOf } from '../support/frontier-contract.js';
import { startPostgres, type Postgres } from '../support/postgres.js';

let postgres: Postgres;
let db: Pool;
beforeAll(async () => {
  postgres = await startPostgres();
  db = await connectCluster(postgres.url);
});
afterAll(async () => {
  await db.end();
  await postgres.stop();
});

const A = 'https://a.test/';
const B = 'https://b.test/';
const OF_CRAWL = 'crawl_id = (SELECT id FROM rxcrawl.crawls WHERE name = $1)';
const soon = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 5 });
const urlsOf = (list: readonly { url: string }[]) => list.map(({ url }) => url).sort();
const saving = pipe(fetchPage(), savePage(), extractLinks());

interface Setup extends CrawlOptions {
  url?: string;
  lockDuration?: number;
  pipeline?: Parameters<typeof crawl>[0];
}

/** A crawl of its own for one test. */
function newCrawl() {
  const name = randomUUID();
  const select = async (columns: string, table: string, rest = '') =>
    (await db.query(`SELECT ${columns} FROM rxcrawl.${table} WHERE ${OF_CRAWL} ${rest}`, [name]))
      .rows;
  function worker(seeds: string[] | Subject<string>, setup: Setup): Promise<CrawlEvent[]> {
    const { url = postgres.url, lockDuration, pipeline = saving, ...options } = setup;
    const frontier = clusterFrontier(url, { name, lockDuration });
    const crawling = crawl(pipeline as never, { frontier, scope: 'all', ...options });
    return lastValueFrom(from(seeds).pipe(crawling, toArray()));
  }
  return { name, worker, select };
}

/** Hosts of `size` pages each: a binary tree, whose every page also links to the next host's twin. */
function sites(hosts: number, size: number, latency: number) {
  const at = (host: number, page: number) => `https://h${host % hosts}.test/${page}`;
  const pages: Record<string, FakePage> = {};
  for (let host = 0; host < hosts; host++) {
    for (let page = 0; page < size; page++) {
      const below = [2 * page + 1, 2 * page + 2].filter((child) => child < size);
      const links = [...below.map((child) => at(host, child)), at(host + 1, page)];
      pages[at(host, page)] = { links, latency };
    }
  }
  return pages;
}

const byHost = (requests: readonly FakeRequest[]) =>
  [...new Set(requests.map(({ url }) => new URL(url).host))].map((host) =>
    requests.filter(({ url }) => new URL(url).host === host).sort((a, b) => a.start - b.start),
  );

const gapsOf = (requests: readonly FakeRequest[]) =>
  requests.slice(1).map(({ start }, index) => start - requests[index].start);

/** A way to the database that can stand still, or break just as the server has taken a message. */
async function cable() {
  const target = new URL(postgres.url);
  const sockets = new Set<Socket>();
  const line = { url: '', freeze, thaw, breaksAfter: (_sent: string) => false };
  let isFrozen = false;
  const server = createServer((near) => {
    const far = connect(Number(target.port), target.hostname);
    let isBreaking = false;
    near.on('data', (data) => {
      isBreaking ||= line.breaksAfter(data.toString());
      far.write(data);
    });
    far.on('data', (data) => (isBreaking ? far.destroy() : near.write(data)));
    for (const socket of [near, far]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => {}).on('close', () => [near, far].forEach((each) => each.destroy()));
      if (isFrozen) socket.pause();
    }
  }).listen(0, '127.0.0.1');
  function freeze() {
    isFrozen = true;
    for (const socket of sockets) socket.pause();
  }
  function thaw() {
    isFrozen = false;
    for (const socket of sockets) socket.resume();
  }
  await once(server, 'listening');
  server.unref();
  line.url = postgres.url.replace(
    `:${target.port}/`,
    `:${(server.address() as AddressInfo).port}/`,
  );
  return line;
}

describe.concurrent('crawls that mostly wait, side by side', () => {
  test('links that arrive as their hosts’ leases end are not stranded', async () => {
    const { worker } = newCrawl();
    // Each page is the last that its host has, and the next but one is on that host again.
    const at = (index: number) => `${index % 2 ? B : A}${index}`;
    const chain = Array.from({ length: 30 }, (_, index) => at(index));
    const http = fakeWeb(
      Object.fromEntries(chain.map((url, i) => [url, { links: chain.slice(i + 1, i + 2) }])),
    );
    const shares = await Promise.all([worker([at(0)], { http }), worker([at(0)], { http })]);
    expect(urlsOf(shares.flat())).toEqual(chain.toSorted());
  });

  test('a job that a worker died before posting is posted by whoever is there', async () => {
    const { name, worker } = newCrawl();
    const http = fakeWeb({ [A]: {} });
    const paused = new BehaviorSubject(true);
    const crawling = worker([A], { http, paused });
    const lose = `DELETE FROM bullmq.job
    WHERE queue = (SELECT 'rxcrawl-' || id FROM rxcrawl.crawls WHERE name = $1)`;
    await soon(async () => expect((await db.query(lose, [name])).rowCount).toBe(1));
    await soon(async () => expect((await db.query(lose, [name])).rowCount).toBe(1));
    paused.next(false);
    expect(urlsOf(await crawling)).toEqual([A]);
  });

  test('a connection that stands still with the lock, where no time-out applies, is cut off', async ({
    onTestFinished,
  }) => {
    const { name, worker } = newCrawl();
    const http = fakeWeb({ [A]: {}, [B]: {} });
    await worker([A], { http });
    const frozen = await db.connect();
    onTestFinished(() => frozen.release(true));
    await frozen.query(
      `SELECT pg_advisory_lock_shared(${LOCK_KEY}, id) FROM rxcrawl.crawls WHERE name = $1`,
      [name],
    );
    expect(urlsOf(await worker([B], { http, lockDuration: 300 }))).toEqual([B]);
  });

  test('a seed’s redirect widens the scope for every worker, and its sitemap is read', async () => {
    const { worker } = newCrawl();
    const http = fakeWeb({
      [`${A}old/`]: { redirect: 'https://docs.a.test/new/', latency: 50 },
      [`${A}robots.txt`]: { body: `Sitemap: ${A}map.xml` },
      [`${A}map.xml`]: { body: `<urlset><url><loc>${A}old/listed</loc></url></urlset>` },
      [`${A}old/listed`]: { links: ['https://docs.a.test/new/early'] },
      'https://docs.a.test/new/': { links: ['late', '/out'] },
    });
    const run = () => worker([`${A}old/`], { http, scope: 'prefix', sitemap: true });
    const events = (await Promise.all([run(), run()])).flat();
    expect(events.map(({ url, type }) => `${url} ${type}`).sort()).toEqual([
      `${A}old/ fetched`,
      `${A}old/listed fetched`,
      'https://docs.a.test/new/ fetched',
      'https://docs.a.test/new/early fetched',
      'https://docs.a.test/new/late fetched',
      'https://docs.a.test/out skipped',
    ]);
  });

  test('keeps NUL, lone surrogates and what is too long for an index', async () => {
    const { worker } = newCrawl();
    const long = randomBytes(6000).toString('hex');
    const links = [
      { url: 'b', key: 'x\0\ud800', data: '\0\udfff' },
      { url: 'c', key: 'x\0\ud801' },
      { url: 'd', key: long },
      { url: `https://${long}.test/` },
      { url: 'http://[\0' },
    ];
    const http = fakeWeb({ [A]: { headers: { 'X-Odd': '\0', 'Content-Type': 'text/\0' } } });
    const pipeline = pipe(
      fetchPage(),
      follow(() => links),
    );
    const events = await worker([A], { http, pipeline: pipeline as never, retries: 0 });
    expect(events).toHaveLength(6);
    expect(events.find(({ url }) => url === `${A}b`)?.data).toBe('\0\udfff');
  });

  test('names a saved page as a crawl folder does, and stores no secret', async () => {
    const { worker, select } = newCrawl();
    const http = fakeWeb({ [A]: { body: 'hello', headers: { 'Set-Cookie': 'id=s3cret' } } });
    const headers = { Authorization: 'Bearer s3cret' };
    const events = await worker(['https://me:s3cret@a.test/'], { http, headers });
    expect(events).toMatchObject([{ file: 'pages/a.test/index.html' }]);
    const tables = ['urls', 'hosts', 'roots', 'workers'].map((table) => select('*', table));
    const crawls = db.query('SELECT * FROM rxcrawl.crawls').then(({ rows }) => rows);
    expect(JSON.stringify(await Promise.all([...tables, crawls]))).not.toContain('s3cret');
  });

  test('a commit whose answer is lost counts once', async () => {
    const { worker, select } = newCrawl();
    const line = await cable();
    let commits = 0;
    line.breaksAfter = (sent) =>
      sent.includes('COMMIT; SELECT') && ++commits > 2 && commits % 3 === 0;
    const pages = sites(2, 15, 5);
    const http = fakeWeb(pages);
    const events = await worker(['https://h0.test/0'], { http, url: line.url });
    expect(commits).toBeGreaterThan(6);
    expect(urlsOf(events)).toEqual(Object.keys(pages).sort());
    expect(await select('pages', 'workers')).toEqual([{ pages: 30 }]);
  });

  test('the seeds that come before a paused crawl starts are all tried again', async () => {
    const { worker } = newCrawl();
    const http = fakeWeb({ [A]: [{ error: 'tls' }, {}] });
    await worker([A], { http });
    const [seeds, paused] = [new Subject<string>(), new BehaviorSubject(true)];
    const crawling = worker(seeds, { http, paused });
    // Long enough for a worker that does not wait for them to have joined.
    await sleep(1500);
    seeds.next(A);
    seeds.complete();
    paused.next(false);
    expect(await crawling).toMatchObject([{ url: A, type: 'fetched' }]);
  });

  const newFrontier = () => clusterFrontier(postgres.url, { name: randomUUID() });
  frontierContract(newFrontier);
  carryingOnContract(newFrontier);
});

// These need the processor or the server to themselves.

test('two workers share a crawl: each URL and robots.txt once, at its shortest depth', async () => {
  const { worker, select } = newCrawl();
  const pages = sites(6, 31, 10);
  const webs = [fakeWeb(pages), fakeWeb(pages)];
  const seeds = new Subject<string>();
  const options = { concurrency: 3, hostConcurrency: 2, depth: 7 };
  const first = worker(seeds, { http: webs[0], ...options });
  await soon(async () => expect(await select('id', 'workers')).toHaveLength(1));
  const second = worker([], { http: webs[1], ...options });
  await soon(async () => expect(await select('id', 'workers')).toHaveLength(2));
  seeds.next('https://h0.test/0');
  seeds.complete();
  const shares = await Promise.all([first, second]);

  const alone = fakeWeb(pages);
  const expected = await lastValueFrom(
    of('https://h0.test/0').pipe(
      crawl(undefined, { http: alone, scope: 'all', ...options }),
      toArray(),
    ),
  );
  const labels = (events: CrawlEvent[]) => events.map(({ url, type }) => `${url} ${type}`).sort();
  const requests = webs.flatMap((web) => web.requests);
  expect(labels(shares.flat())).toEqual(labels(expected));
  expect(urlsOf(requests)).toEqual(urlsOf(alone.requests));
  for (const web of webs) expect(web.requests.length).toBeGreaterThan(5);
  for (const ofHost of byHost(requests)) expect(peakOf(ofHost)).toBeLessThanOrEqual(2);
  for (const { url, depth } of await select('url, depth', 'urls', `AND state = 'fetched'`)) {
    const [host, page] = url.match(/\d+/g).map(Number);
    expect(depth).toBe(host + Math.floor(Math.log2(page + 1)));
  }
});

test('the page limit is exact among three workers', async () => {
  const { worker } = newCrawl();
  const http = fakeWeb(sites(8, 31, 5));
  const run = () => worker(['https://h0.test/0'], { http, maxPages: 77, concurrency: 4 });
  const events = (await Promise.all([run(), run(), run()])).flat();
  expect(events).toHaveLength(77);
  expect(http.requests.filter(({ url }) => !url.endsWith('robots.txt'))).toHaveLength(77);
});

test('a late joiner gets work, and delays hold from lease to lease', async () => {
  const { worker } = newCrawl();
  const pages = sites(6, 40, 0);
  const webs = [fakeWeb(pages), fakeWeb(pages)];
  const first = worker(['https://h0.test/0'], { http: webs[0], delay: 80 });
  await soon(() => expect(byHost(webs[0].requests)).toHaveLength(6));
  await Promise.all([first, worker([], { http: webs[1], delay: 80 })]);
  const requests = webs.flatMap((web) => web.requests);
  expect(requests).toHaveLength(6 * 41);
  expect(webs[1].requests).not.toEqual([]);
  expect(Math.min(...byHost(requests).flatMap(gapsOf))).toBeGreaterThanOrEqual(80);
});

test('a worker that is cut off past its lock sends nothing more and changes nothing', async () => {
  const { worker, select } = newCrawl();
  const line = await cable();
  const links = ['quick', 'slow', 'p1', 'p2'];
  const stale = fakeWeb({
    [A]: { links },
    [`${A}quick`]: { links: ['ghost'], latency: 100 },
    [`${A}slow`]: {},
  });
  const fresh = fakeWeb(Object.fromEntries(links.map((link) => [A + link, { body: 'fresh' }])));
  const held = new Subject<void>();
  const pipeline = pipe(
    delayWhen(({ url }: { url: string }) => (url.endsWith('slow') ? held : of(0))),
    saving as never,
  );
  const options = { lockDuration: 600, hostConcurrency: 1, delay: 150 };
  const cutOff = worker([A], {
    ...options,
    http: stale,
    url: line.url,
    pipeline: pipeline as never,
  });
  await soon(() => expect(urlsOf(stale.requests)).toContain(`${A}quick`));
  line.freeze();

  const heir = await worker([], { ...options, http: fresh });
  const before = await select('*', 'urls', 'ORDER BY id');
  held.next();
  line.thaw();
  expect(urlsOf(await cutOff)).toEqual([A]);
  expect(urlsOf(heir)).toEqual(links.map((link) => A + link).sort());
  expect(urlsOf(stale.requests)).toEqual([A, `${A}quick`, `${A}robots.txt`]);
  expect(await select('*', 'urls', 'ORDER BY id')).toEqual(before);
  const bodies = await select('gzip', 'bodies', 'AND url_id > 1');
  expect(bodies.map(({ gzip }) => gunzipSync(gzip).toString())).toEqual(links.map(() => 'fresh'));
  const [{ lost_at: lostAt }] = await select('lost_at', 'hosts');
  expect(fresh.requests[0].start - lostAt.getTime()).toBeGreaterThanOrEqual(150);
});

test('a link that a fenced lease found first is not lost to the lease that finds it next', async () => {
  const { name, worker } = newCrawl();
  const http = fakeWeb({
    [A]: [{ links: ['//c.test/'], latency: 100 }, {}],
    [B]: { links: ['//c.test/'], latency: 400 },
    'https://c.test/': {},
  });
  const crawling = worker([A, B], { http });
  await soon(() => expect(urlsOf(http.requests)).toContain(A));
  const steal = `UPDATE rxcrawl.hosts SET lease = gen_random_uuid() WHERE ${OF_CRAWL} AND origin = $2`;
  await db.query(steal, [name, 'https://a.test']);
  expect(urlsOf(await crawling)).toEqual([A, B, 'https://c.test/']);
  expect(urlsOf(http.requests).filter((url) => url === A)).toHaveLength(2);
});

test('a worker commits while another stands still halfway through a commit', async () => {
  const { worker, select } = newCrawl();
  const line = await cable();
  const held = new Subject<void>();
  const holding = pipe(
    delayWhen(({ depth }: { depth: number }) => (depth > 0 ? of(0) : held)),
    saving as never,
  ) as never;
  const http = fakeWeb({ [A]: { body: 'a' }, [B]: { links: ['b'] }, [`${B}b`]: {} });
  const asked = (url: string) => soon(() => expect(urlsOf(http.requests)).toContain(url));
  const paused = new BehaviorSubject(false);
  const stalled = worker([A], { http, url: line.url, pipeline: holding, paused });
  await asked(`${A}robots.txt`);
  await soon(() => expect(held.observed).toBe(true));
  // So that it does not take the other host too.
  paused.next(true);
  const free = worker([B], { http, pipeline: holding });
  await asked(`${B}robots.txt`);
  await soon(async () => expect(await select('id', 'workers', 'AND NOT seeding')).toHaveLength(2));

  line.breaksAfter = (sent) => (sent.includes('rxcrawl.bodies') && line.freeze(), false);
  held.next();
  await soon(async () =>
    expect(await select('id', 'urls', `AND state = 'fetched'`)).toHaveLength(2),
  );
  const open = await db.query(`SELECT FROM pg_locks WHERE relation = 'rxcrawl.bodies'::regclass`);
  expect(open.rowCount).toBeGreaterThan(0);
  line.breaksAfter = () => false;
  line.thaw();
  paused.next(false);
  expect([urlsOf(await stalled), urlsOf(await free)]).toEqual([[A], [B, `${B}b`]]);
});

test('workers that find the same URLs at once end with one row each, at its shortest depth', async () => {
  const { worker, select } = newCrawl();
  const at = (n: number) => `https://h${n % 12}.test/${n}`;
  const linksOf = (n: number) => [1, 7, 31].map((step) => (3 * n + step) % 360);
  const page = (n: number) => ({
    links: [n + 1, ...linksOf(n)].map((to) => at(to % 360)),
    latency: n % 7,
  });
  const http = fakeWeb(Object.fromEntries(Array.from({ length: 360 }, (_, n) => [at(n), page(n)])));
  const depths = new Map([[0, 0]]);
  for (const [n, depth] of depths) {
    for (const to of [(n + 1) % 360, ...linksOf(n)]) if (!depths.has(to)) depths.set(to, depth + 1);
  }
  const events = await Promise.all(
    [1, 2, 3, 4].map(() => worker([at(0)], { http, concurrency: 4 })),
  );
  expect(events.flat()).toHaveLength(360);
  expect(http.requests).toHaveLength(360 + 12);
  const stored = (await select('url, depth', 'urls')).map(({ url, depth }) => `${url} ${depth}`);
  expect(stored.sort()).toEqual(Array.from(depths, ([n, depth]) => `${at(n)} ${depth}`).sort());
  expect(await select('sum(queued)::int, sum(counted)::int AS pages', 'workers')).toEqual([
    { sum: 0, pages: 360 },
  ]);
});

test('two workers that each meet half of a circle of redirects see the whole', async () => {
  const { worker } = newCrawl();
  const line = await cable();
  const http = fakeWeb({
    [A]: { redirect: `${A}x` },
    [B]: { redirect: `${B}x` },
    [`${A}x`]: { redirect: `${B}x` },
    [`${B}x`]: { redirect: `${A}x` },
  });
  const gates = [0, 1].map(() => new ReplaySubject<void>());
  const options = (gate: Subject<void>) => ({
    http,
    concurrency: 1,
    pipeline: pipe(
      delayWhen(({ url }: { url: string }) => (url.endsWith('x') ? gate : of(0))),
      fetchPage() as never,
    ) as never,
  });
  const paused = new BehaviorSubject(false);
  const first = worker([A], { ...options(gates[0]), url: line.url, paused });
  await soon(() => expect(gates[0].observed).toBe(true));
  paused.next(true);
  const second = worker([B], options(gates[1]));
  await soon(() => expect(gates[1].observed).toBe(true));

  // The first has written its half, and not committed it, when the second reads.
  let isHalfway = false;
  line.breaksAfter = (sent) => {
    if (!isHalfway && sent.includes('"status":302')) isHalfway = (line.freeze(), true);
    return false;
  };
  gates[0].next();
  await soon(() => expect(isHalfway).toBe(true));
  gates[1].next();
  await sleep(600);
  line.thaw();
  paused.next(false);
  const events = (await Promise.all([first, second])).flat();
  expect(events.filter(({ type }) => type === 'failed')).toMatchObject([
    { error: { kind: 'redirect-loop' } },
  ]);
});

test('a restart of PostgreSQL loses nothing', async () => {
  const { worker, select } = newCrawl();
  const pages = sites(4, 63, 10);
  const http = fakeWeb(pages);
  const run = () => worker(['https://h0.test/0'], { http, concurrency: 2, lockDuration: 2000 });
  const crawling = Promise.all([run(), run()]);
  await soon(() => expect(http.requests.length).toBeGreaterThan(40));
  await postgres.restart();
  expect(urlsOf((await crawling).flat())).toEqual(Object.keys(pages).sort());
  expect(await select('url_id', 'bodies')).toHaveLength(4 * 63);
});

test('a wrong password and a newer format are refused, with no password shown', async ({
  onTestFinished,
}) => {
  const { worker } = newCrawl();
  const wrong = new URL(postgres.url);
  wrong.password = 'hunter2';
  const error = await worker([A], { http: fakeWeb({}), url: wrong.href }).catch(String);
  expect(error).toMatch(/^FatalError: cannot use PostgreSQL at .*authentication failed/);
  expect(error).not.toContain('hunter2');

  await db.query('INSERT INTO rxcrawl.migrations VALUES (999)');
  onTestFinished(async () => {
    await db.query('DELETE FROM rxcrawl.migrations WHERE version = 999');
  });
  await expect(worker([A], { http: fakeWeb({}) })).rejects.toThrow(/newer rxcrawl/);
});
