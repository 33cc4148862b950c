import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { clusterStatusOf } from '../../src/cluster/status.js';
import { readFolder } from '../../src/store/folder.js';
import { rxcrawl, start } from '../support/cli.js';
import { contentsOf } from '../support/cluster-chaos.js';
import { PASSWORD, serveWithLogin } from '../support/login-site.js';
import { findPostgres } from '../support/postgres.js';
import { newDatabase } from '../support/shared.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve, type Handler } from '../support/server.js';
import { fieldsIn, shopAndFile } from '../support/shop.js';

const database = await newDatabase();

const at = (name: string) => ['--cluster', database, '--name', name];
const statusOf = async (...place: string[]) =>
  JSON.parse((await rxcrawl(['status', ...place, '--format', 'json'])).stdout);
/** Without a process, for a test that waits. */
const progressOf = (name: string) => clusterStatusOf({ url: database, name });

/** A page that is not answered until `open` is called. */
function gate(body: string) {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  const page: Handler = (request, response) =>
    opened.then(() => reply(200, body)(request, response));
  return { page, open };
}

test('a pulled crawl equals a folder crawl, and the other commands work on it', async () => {
  const large = randomBytes(5 * 2 ** 20);
  const site = await serve({
    '/': links('/a', '/old', '/gone', '/large.bin', '/private', 'http://[bad', '/x?drop'),
    '/a': `<title>Otters</title><p>Otters hold hands while they sleep.</p>${links('/', '/b')}`,
    '/b': links('/too-deep'),
    '/old': redirect('/a'),
    '/large.bin': file('application/octet-stream', large),
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /private'),
  });
  const [cwd, pulled, alone] = [scratch(), scratch(), scratch()];
  const args = ['crawl', site.origin, '-d', '2', '--exclude', 'drop'];
  const ends = await Promise.all([
    rxcrawl([...args, ...at('whole')], { cwd }),
    rxcrawl([...args, '-o', alone]),
  ]);
  expect(ends).toMatchObject([{ code: 0 }, { code: 0 }]);
  expect(readdirSync(cwd)).toEqual([]);

  expect(await rxcrawl(['pull', ...at('whole'), '-o', pulled])).toMatchObject({ code: 0 });
  expect(contentsOf(pulled).join('\n') === contentsOf(alone).join('\n')).toBe(true);
  const [shared, copy, { lastFetchAt: _, nextDueAt: __, failing: ___, due, ...counts }, found] =
    await Promise.all([
      statusOf(...at('whole')),
      statusOf('-o', pulled),
      statusOf('-o', alone),
      rxcrawl(['search', 'otters', '-o', pulled]),
    ]);
  expect(counts).toMatchObject({ fetched: 6, skipped: 4, saved: 4 });
  expect(shared).toMatchObject({ ...counts, workers: [{ state: 'left', pages: 6 }] });
  expect(copy).toMatchObject({ ...counts, due });
  expect(found.stdout).toContain(`${site.origin}/a`);

  const again = await rxcrawl([
    'recrawl',
    '-o',
    pulled,
    '--min-interval',
    '1ms',
    '--max-interval',
    '1ms',
  ]);
  expect(again.stderr).toContain('Fetched 6 pages');
  const [refused, other] = await Promise.all(
    [pulled, alone].map((dir) => rxcrawl(['pull', ...at('whole'), '-o', dir])),
  );
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('by itself') });
  expect(other).toMatchObject({ code: 2, stderr: expect.stringContaining('another crawl') });
});

test('each record is there once after a killed worker and two pulls, and follows a recrawl', async () => {
  const slow = gate('<li>茶 c');
  const pages = {
    '/': `<li>a<li>b</li>${links('/slow', '/d')}`,
    '/slow': slow.page,
    '/d': '<li>d',
  };
  const site = await serve(pages);
  const dir = scratch();
  const pulled = async () => {
    await rxcrawl(['pull', ...at('records'), '-o', dir]);
    return exported();
  };
  const exported = async () =>
    (await rxcrawl(['export', '--records', '-o', dir])).stdout.match(/(?<="text":\[")[^"]+/g);

  const lockTime = ['--lock-time', '1s'];
  const first = start([
    'crawl',
    site.origin,
    ...at('records'),
    '--each',
    'li',
    '--no-save',
    ...lockTime,
  ]);
  await vi.waitFor(async () => expect((await progressOf('records')).fetched).toBe(2), 20_000);
  first.child.kill('SIGKILL');
  expect(await pulled()).toEqual(['a', 'b', 'd']);
  slow.open();
  expect(await rxcrawl(['crawl', ...at('records'), ...lockTime])).toMatchObject({ code: 0 });
  expect(await pulled()).toEqual(['a', 'b', '茶 c', 'd']);

  pages['/d'] = '<li>e';
  await rxcrawl(['recrawl', '--all', '-o', dir]);
  expect(await exported()).toEqual(['a', 'b', '茶 c', 'e']);
});

test("a joiner takes the crawl's flags, and is refused if its own differ", async () => {
  const slow = gate(links('/a', '/no'));
  const site = await serve({ '/': slow.page, '*': links('/deep') });
  const early = start(['crawl', ...at('join'), '-c', '3', '--format', 'jsonl']);
  const flags = ['-d', '1', '--exclude', 'no', '--timeout', '50s'];
  const starter = start(['crawl', site.origin, ...at('join'), ...flags]);
  await vi.waitFor(async () => expect((await progressOf('join')).workers).toHaveLength(2), 20_000);

  const [refused, status] = await Promise.all([
    rxcrawl(['crawl', ...at('join'), '-d', '5', '--timeout', '50000ms']),
    rxcrawl(['status', ...at('join')]),
  ]);
  expect(refused.code).toBe(2);
  expect(refused.stderr).toContain('flags: --depth is 5 here and 1 there. Leave');
  expect(status.stdout).toContain('2 workers at work');
  expect(status.stdout).toMatch(new RegExp(`:${early.child.pid} +working`));

  // The joiner is left to do it all.
  starter.child.kill('SIGINT');
  expect((await starter.done).code).toBe(130);
  slow.open();
  expect((await early.done).code).toBe(0);
  expect(new Set(site.paths())).toEqual(new Set(['/', '/a']));

  // Once nobody is at work, they can be changed.
  expect((await rxcrawl(['crawl', ...at('join'), '-d', '2'])).code).toBe(0);
  expect(new Set(site.paths())).toEqual(new Set(['/', '/a', '/deep']));
});

test('the page limit is for all workers, and a pull adds only what is new', async () => {
  const paths = Array.from({ length: 300 }, (_, n) => `/${n}`);
  const site = await serve({ '/': links(...paths, '/no'), '*': links('/', '/no') });
  const args = ['crawl', site.origin, ...at('limit'), '--exclude', 'no', '--max-pages', '10'];
  expect(await Promise.all([rxcrawl(args), rxcrawl(args)])).toMatchObject([
    { code: 0 },
    { code: 0 },
  ]);
  expect(site.paths()).toHaveLength(10);

  const dir = scratch();
  const pull = () => rxcrawl(['pull', ...at('limit'), '-o', dir]);
  expect((await pull()).stderr).toContain('302 new URLs, 10 outcomes and 10 pages');
  await rxcrawl(['crawl', ...at('limit'), '--max-pages', '290']);

  // A pull that fails half-way, here at a folder in a file's place, loses nothing.
  const [host = ''] = readdirSync(join(dir, 'pages'));
  const obstacle = join(dir, 'pages', host, '280~.html');
  mkdirSync(obstacle);
  writeFileSync(join(obstacle, 'file'), '');
  expect((await pull()).code).toBe(3);
  rmSync(obstacle, { recursive: true });
  expect((await pull()).stderr).toMatch(/ 0 new URLs, \d\d outcomes/);
  expect((await pull()).stderr).toContain('is up to date');
  const sql = 'SELECT count(DISTINCT revision) FROM urls WHERE file IS NOT NULL';
  expect(readFolder(dir, (db) => db.value(sql))).toBe(290);

  // A plain crawl finishes it, within the same scope.
  expect((await rxcrawl(['crawl', '-o', dir])).code).toBe(0);
  expect(site.paths().toSorted()).toEqual(['/', ...paths].toSorted());
});

test('what cannot be done is said, with the exit code of a folder crawl', async () => {
  const site = await serve({ '/': (request) => request.socket.destroy() });
  const [dead, missing, stray] = await Promise.all([
    rxcrawl(['crawl', site.origin, ...at('dead'), '--retries', '0']),
    rxcrawl(['pull', ...at('missing')], { cwd: scratch() }),
    rxcrawl(['crawl', site.origin, '--name', 'x'], { cwd: scratch() }),
  ]);
  expect(dead).toMatchObject({ code: 3, stderr: expect.stringContaining('no seed could be') });
  expect(missing).toMatchObject({ code: 3, stderr: expect.stringContaining('no crawl named') });
  expect(stray).toMatchObject({ code: 2, stderr: expect.stringContaining('needs --cluster') });
});

test('no password is shown or stored', async () => {
  const site = await serve({ '/': 'Hello' });
  const closed = await serveWithLogin({ '/': 'Members only' });
  const { username, password, host, pathname } = new URL(database);
  const bare = `postgres://${username}@${host}${pathname}`;
  const seed = site.origin.replace('//', '//me:hush1@');
  const cases: [code: number, args: string[], env?: Record<string, string>][] = [
    [0, ['crawl', seed, '-H', 'X-Key: hush2', '--cluster', `${bare}?password=${password}`]],
    [0, ['crawl', site.origin, '--name', 'env', '--cluster', bare], { PGPASSWORD: password }],
    [3, ['status', '--cluster', database.replace(password, 'hush3')]],
    [2, ['status', '--cluster', database.replace(password, '12/hush4')]],
    [2, ['status', database]],
    [3, ['status', '--cluster', bare], { PGPASSWORD: '' }],
    [
      0,
      [
        'crawl',
        `${closed.origin}/`,
        '--login',
        `${closed.origin}/login`,
        '--field',
        `password=${PASSWORD}`,
        ...at('login'),
      ],
    ],
    [2, ['crawl', `postgres://db/crawls?password=${password}`]],
  ];
  const ends = await Promise.all(cases.map(([, args, env]) => rxcrawl(args, { env })));
  expect(ends.map(({ code }) => code)).toEqual(cases.map(([code]) => code));
  expect(ends[5].stderr).toContain('Give one in PGPASSWORD');
  expect([closed.state.logins, (await progressOf('login')).saved]).toEqual([1, 1]);
  const dir = scratch();
  ends.push(await rxcrawl(['pull', '--cluster', database, '-o', dir]));
  const dump = execFileSync(join(findPostgres()!, 'pg_dump'), [database], {
    maxBuffer: 2 ** 27,
  });
  const everything = [JSON.stringify(ends), dump, readFileSync(join(dir, 'crawl.db'))].join();
  expect(String(dump).includes(site.origin)).toBe(true);
  expect(everything.match(new RegExp(`hush\\d|${password}|${PASSWORD}|sid=`))?.[0]).toBeUndefined();
});

test("a crawl's name may be any printable text", async () => {
  const site = await serve({ '/': 'Hello' });
  const name = `茶 '"; ../$1 <b>\u202e`.padEnd(200, 'x');
  const dir = scratch();
  const ends = [
    await rxcrawl(['crawl', site.origin, ...at(name)]),
    ...(await Promise.all([
      rxcrawl(['status', ...at(name)]),
      rxcrawl(['status', ...at(name), '--format', 'json']),
      rxcrawl(['pull', ...at(name), '-o', dir]),
      rxcrawl(['status', ...at('other')]),
      rxcrawl(['status', ...at(`${name}x`)]),
      rxcrawl(['status', ...at('a\x1b[2J')]),
    ])),
  ];
  expect(ends.map(({ code }) => code)).toEqual([0, 0, 0, 0, 3, 2, 2]);
  expect(JSON.parse(ends[2]!.stdout)).toMatchObject({ name, saved: 1 });
  expect(ends[3]!.stderr).toContain('1 page');
  expect(ends.map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain('\u202e');
});

test.each([
  ['errors', reply(403), '--select=to=a@href', 3],
  ['unmatched', 'Tea', '--each=li', 3],
  ['matched', 'Tea', '--select=to=a@href', 0],
])('a worker that comes after the end has the same verdict: %s', async (name, page, flag, code) => {
  const site = await serve({ '/': links('a', 'b', 'c', 'd', 'e'), '*': page });
  const work = () => rxcrawl(['crawl', site.origin, flag, ...at(name)]);
  expect([(await work()).code, (await work()).code]).toEqual([code, code]);
});

test('two workers run a file through a kill, and only with it, and `pull` brings each record once', async () => {
  const shop = await shopAndFile(6);
  const { cwd, all } = shop;
  const args = ['crawl', shop.origin, ...at('file'), '--lock-time', '1s'];
  const killed = start([...args, '--pipeline', 'shop.ts'], { cwd });
  let requests = 0;
  shop.onRequest = () => ++requests === 60 && killed.child.kill('SIGKILL');
  await killed.done;
  expect(await rxcrawl(args, { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--pipeline'),
  });
  const workers = [0, 1].map(() => rxcrawl([...args, '--pipeline', 'shop.ts'], { cwd }));
  expect((await Promise.all(workers)).map(({ code }) => code)).toEqual([0, 0]);

  await rxcrawl(['pull', ...at('file')], { cwd });
  for (const flags of [[], ['--pipeline', 'shop.ts']])
    expect(fieldsIn(await rxcrawl(['export', '--records', ...flags], { cwd }))).toEqual(all);
  expect((await rxcrawl(['recrawl'], { cwd })).code).toBe(2);
});
