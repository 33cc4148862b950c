import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { rxcrawl, start } from '../support/cli.js';
import { wideSite } from '../support/folder.js';
import { scratch } from '../support/scratch.js';
import { links, redirect, reply, serve, type Route } from '../support/server.js';

const HOME = links('/old', '/gone', '/cut', '/private');
const MIXED: Record<string, Route> = {
  '/robots.txt': 'User-agent: *\nDisallow: /private',
  '/': HOME,
  '/old': redirect('/new', 301),
  '/new': 'new',
  '/cut': (request) => request.socket.destroy(),
};

test('jsonl has one line a URL, and status adds them up', async () => {
  const { origin } = await serve(MIXED);
  const cwd = scratch();
  const ran = await rxcrawl(['crawl', origin, '--retries', '0', '--format', 'jsonl'], { cwd });
  const at = (path: string) => ran.lines().find(({ url }) => url === origin + path);
  expect(ran.code).toBe(0);
  expect(ran.lines()).toHaveLength(6);
  expect(at('/')).toEqual({
    type: 'fetched',
    url: `${origin}/`,
    depth: 0,
    status: 200,
    contentType: 'text/html',
    bytes: HOME.length,
    file: expect.stringMatching(/^pages\/.*\/index\.html$/),
  });
  expect(readFileSync(join(cwd, 'crawl', String(at('/')?.file)), 'utf8')).toBe(HOME);
  expect(at('/old')).toMatchObject({ type: 'fetched', status: 301, location: `${origin}/new` });
  expect(at('/new')).toMatchObject({ depth: 1, redirects: [`${origin}/old`] });
  expect(at('/gone')).toMatchObject({ type: 'fetched', status: 404 });
  expect(at('/gone')).not.toHaveProperty('file');
  expect(at('/cut')).toMatchObject({ type: 'failed', depth: 1, error: { kind: 'reset' } });
  expect(at('/private')).toMatchObject({ type: 'skipped', reason: 'robots' });

  const [status] = (await rxcrawl(['status', '--format', 'json'], { cwd })).lines();
  expect(status).toMatchObject({ fetched: 4, failed: 1, skipped: 1, queued: 0, saved: 2 });
  expect((await rxcrawl(['status'], { cwd })).stdout).toMatch(/2 pages saved.*\n +fetched +4/);
});

test('text goes to stdout, and the summary to stderr', async () => {
  const { origin } = await serve(MIXED);
  const cwd = scratch();
  const ran = await rxcrawl(['crawl', origin, '--retries', '0', '--no-save'], { cwd });
  expect(ran.stdout.trimEnd().split('\n')).toHaveLength(6);
  expect(ran.stdout).toMatch(/^200 +d1 +text\/html +3 B +http:\S+\/new$/m);
  expect(ran.stderr).toMatch(
    /^Fetched 4 pages .*\nFailed 1 \(reset: 1\).*\nSkipped 1.*--no-robots/,
  );
  expect(existsSync(join(cwd, 'crawl/pages'))).toBe(false);
});

test('--select scrapes text and attributes, also when the crawl is carried on', async () => {
  const { origin } = await serve({
    '/': '<h1> Caf&eacute;\n menu </h1><h1>Two</h1><a href="next">',
    '/next': '<h1>Next</h1>',
  });
  const cwd = scratch();
  const select = ['--select', 'title=h1', '--select', 'to=a[href="next"]@href'];
  const first = await rxcrawl(['crawl', origin, ...select, '--max-pages=1', '--format=jsonl'], {
    cwd,
  });
  expect(first.lines()[0]?.fields).toEqual({ title: ['Café menu', 'Two'], to: [`${origin}/next`] });
  expect((await rxcrawl(['crawl'], { cwd })).stdout).toContain('/next\n    title: Next\n');
});

test.each([
  ['/gone', 3, /no seed could be fetched: \S+ answered 404/],
  ['/away', 3, /no seed could be fetched: \S+ redirects to http:\/\/127\.0\.0\.2/],
  ['/cut', 3, /no seed could be fetched: \S+ failed/],
  ['/private', 3, /no seed could be fetched: .*--no-robots/],
])('the seed %s ends with exit %i', async (path, code, message) => {
  const other = await serve({}, '127.0.0.2');
  const { origin } = await serve({ ...MIXED, '/away': redirect(other.origin) });
  const ran = await rxcrawl(['crawl', origin + path, '--retries', '0'], { cwd: scratch() });
  expect(ran).toMatchObject({ code, stderr: expect.stringMatching(message) });
});

test('a closed pipe ends the crawl quietly', async () => {
  const site = await serve(wideSite(500));
  const { child, done } = start(['crawl', site.origin, '--delay', '20ms'], { cwd: scratch() });
  child.stdout?.once('data', () => child.stdout?.destroy());
  expect(await done).toMatchObject({ code: 0, stderr: '' });
  expect(site.paths().length).toBeLessThan(500);
});

test('a slow reader holds the crawl back, and misses nothing', async () => {
  const site = await serve(wideSite(300, 20_000));
  const args = ['crawl', site.origin, '--no-save', '--select', 'all=body', '--format', 'jsonl'];
  const { child, done } = start(args, { cwd: scratch() });
  child.stdout?.pause();
  await vi.waitUntil(() => site.paths().length > 10, 30_000);
  for (let seen = 0; seen < site.paths().length; await setTimeout(500)) seen = site.paths().length;
  expect(site.paths().length).toBeLessThan(200);
  child.stdout?.resume();
  expect((await done).lines()).toHaveLength(301);
});

test.each(['text', 'jsonl'])("a server's terminal escapes stay text in %s", async (format) => {
  const { origin } = await serve({
    '/': `<h1>a\x1b[2Jb\x9b2J\u202ec</h1>${links('http://\x1b[31m]', '/odd')}`,
    '/odd': reply(302, '', { 'content-type': 'text/\x9b2J', location: 'http://\x9b2J]' }),
  });
  const args = ['crawl', origin, '--select', 'h=h1', '--format', format];
  const { stdout, stderr } = await rxcrawl(args, { cwd: scratch() });
  expect(stdout).toContain('[2Jb');
  for (const control of ['\x1b', '\x9b', '\u202e']) expect(stdout + stderr).not.toContain(control);
});

test('Ctrl-C is heard while a long list is being queued, and nothing is fetched before it all is', async () => {
  const site = await serve({});
  const seeds = Array.from({ length: 200_000 }, (_, at) => `${site.origin}/${at}`);
  const dir = scratch();
  const { child, done } = start(['crawl', '--input', '-', '--dir', dir], {
    input: seeds.join('\n'),
  });
  await expect
    .poll(() => existsSync(join(dir, '.partial')), { timeout: 60_000, interval: 10 })
    .toBe(true);
  child.kill('SIGINT');
  const { code, stderr } = await done;
  expect(code).toBe(130);
  expect(stderr).toContain('Interrupted before all the seeds were queued');
  expect(site.requests).toEqual([]);
});

test('a crawl whose seed is typed again keeps its manners, until others are typed', async () => {
  const site = await serve({ '/': links('a', 'b', 'x', 'y'), '/a': links('deep'), '*': 'Tea' });
  const cwd = scratch();
  const run = (...flags: string[]) => rxcrawl(['crawl', site.origin, ...flags], { cwd });
  await run(
    '--delay=100ms',
    '--exclude=/[xy]',
    '--user-agent=teabot',
    '--depth=1',
    '--max-pages=1',
  );

  const { stderr } = await run();
  expect(stderr).toMatch(/^Keeping the stored --delay 100ms .*--exclude '\/\[xy\]'.*--no-exclude/);
  expect(site.paths()).toEqual(['/', '/a', '/b', '/deep']);
  const [last, before] = site.requests.toReversed();
  expect(last.at - before.at).toBeGreaterThan(50);
  expect(last.headers['user-agent']).toBe('teabot');

  await run('--exclude=/y');
  expect(site.paths().slice(4)).toEqual(['/x']);
  await run('--no-exclude');
  expect(site.paths().slice(5)).toEqual(['/y']);
  expect((await run()).stderr).not.toContain('--exclude');
});
