import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { CLI, rxcrawl, start } from '../support/cli.js';
import { query, savedPages, wideSite } from '../support/folder.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve, type Route } from '../support/server.js';

const crawlIn = (dir: string, ...args: string[]) => rxcrawl(['crawl', '-o', dir, ...args]);
const texts = (pages: Record<string, string>) => Object.values(pages).sort();
const reset: Route = (request) => request.socket.destroy();

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
] as const)('after %s, three times, the same command carries on', async (signal, code) => {
  const pages = wideSite(600, 20_000);
  const dir = scratch();
  let stop = () => {};
  let countdown = 0;
  const site = await serve({
    '*': (request, response) => {
      if (--countdown === 0) stop();
      reply(200, pages[request.url!])(request, response);
    },
  });
  const args = [site.origin, '--host-concurrency', '16'];
  const unrecorded = () => {
    const done = new Set(
      query(dir, `SELECT url FROM urls WHERE state = 'fetched'`).map(({ url }) => url),
    );
    return new Set(site.paths().filter((path) => !done.has(site.origin + path))).size;
  };

  for (countdown of [70, 111, 150]) {
    const { child, done } = start(['crawl', '-o', dir, ...args]);
    stop = () => void child.kill(signal);
    expect((await done).code).toBe(code);
    expect(unrecorded()).toBeLessThanOrEqual(64);
    const whole = new Set(Object.values(pages));
    expect(texts(savedPages(dir)).filter((text) => !whole.has(text))).toEqual([]);
  }
  expect((await crawlIn(dir, ...args)).code).toBe(0);
  expect(texts(savedPages(dir))).toEqual(texts(pages));
  expect(site.paths().length).toBeLessThanOrEqual(601 + 3 * 64);
  expect(readdirSync(join(dir, '.partial'))).toEqual([]);
});

test('higher limits and other filters extend a crawl, without a refetch', async () => {
  const site = await serve({ '/': links('/a', '/b', '/x'), '/a': links('/deep'), '*': 'page' });
  const dir = scratch();
  const narrow = [site.origin, '-d', '1', '--exclude', '/x'];
  const first = await crawlIn(dir, ...narrow, '--max-pages', '2');
  expect(first.stderr).toContain('1 URL still queued: run again with a higher --max-pages');
  expect(site.paths()).toEqual(['/', '/a']);
  // Without seeds, the stored depth and filter hold, but not the budget.
  await crawlIn(dir);
  expect(site.paths()).toEqual(['/', '/a', '/b']);
  await crawlIn(dir, '-d', '2');
  expect(site.paths()).toEqual(['/', '/a', '/b', '/deep']);
  await crawlIn(dir, site.origin, '--no-exclude');
  expect(site.paths()).toEqual(['/', '/a', '/b', '/deep', '/x']);
  expect((await crawlIn(dir)).stderr).toContain('Nothing is left to fetch');
});

test('--max-time stops cleanly, and what was in flight stays queued', async () => {
  const routes: Record<string, Route> = { '/': () => {} };
  const { origin } = await serve(routes);
  const dir = scratch();
  expect((await crawlIn(dir, origin, '--max-time', '200ms')).code).toBe(0);
  routes['/'] = 'at last';
  await crawlIn(dir);
  expect(texts(savedPages(dir))).toEqual(['at last']);
});

test('--retry-failed repairs a crawl; without it, failures are left alone', async () => {
  const routes = { '/': links('/a'), '/a': reset as Route };
  const site = await serve(routes);
  const dir = scratch();
  await crawlIn(dir, site.origin, '--retries', '0');
  routes['/a'] = 'mended';
  expect((await crawlIn(dir)).stdout).toBe('');
  await crawlIn(dir, '--retry-failed');
  expect(texts(savedPages(dir))).toContain('mended');
});

test('after a run that got no answer, the same command tries again', async () => {
  const routes: Record<string, Route> = { '/robots.txt': reset, '/': reset };
  const { origin } = await serve(routes);
  const dir = scratch();
  expect((await crawlIn(dir, origin, '--retries', '0')).code).toBe(3);
  Object.assign(routes, { '/robots.txt': '', '/': 'up' });
  expect((await crawlIn(dir, origin, '--retries', '0')).code).toBe(0);
  expect(texts(savedPages(dir))).toEqual(['up']);
});

test('a second writer is refused, while status works', async () => {
  const site = await serve({ '/': links('/slow'), '/slow': () => {} });
  const dir = scratch();
  const { child, done } = start(['crawl', '-o', dir, site.origin]);
  await vi.waitUntil(() => site.paths().includes('/slow'), 30_000);
  const second = await crawlIn(dir, site.origin);
  expect(second).toMatchObject({ code: 3, stderr: expect.stringContaining('is locked') });
  const status = await rxcrawl(['status', '-o', dir, '--format', 'json']);
  expect(status.lines()).toMatchObject([{ fetched: 1, queued: 1 }]);
  child.kill('SIGINT');
  expect(await done).toMatchObject({ code: 130, stderr: expect.stringContaining('Interrupted') });
});

/** A limit on the size of a file, 1,000 blocks of 512 or 1,024 bytes, stands in for a full disk. */
const crawlOnSmallDisk = (dir: string, seed: string) =>
  new Promise((resolve) => {
    const command = [process.execPath, CLI, 'crawl', '-o', dir, seed];
    execFile('sh', ['-c', 'ulimit -f 1000; exec "$@"', 'sh', ...command], (error, _, stderr) =>
      resolve({ code: error?.code, stderr }),
    );
  });

test.each([
  ['a page', 'text/html', 1, 2e6, /cannot write to \S+pages/],
  ['a download', 'application/pdf', 1, 1e7, /cannot write to/],
  ['the database', 'text/html', 300, 10, /crawl\.db.*make room/],
])('no room for %s is exit 3, and the folder resumes', async (_, type, count, size, message) => {
  const pages = wideSite(count, size);
  const { origin } = await serve({
    '/': pages['/']!,
    '*': (request, response) => {
      response.setHeader('x-padding', 'x'.repeat(5000));
      file(type, pages[request.url!]!)(request, response);
    },
  });
  const dir = scratch();
  expect(await crawlOnSmallDisk(dir, origin)).toEqual({
    code: 3,
    stderr: expect.stringMatching(message),
  });
  const whole = new Set(Object.values(pages));
  expect(texts(savedPages(dir)).every((text) => whole.has(text))).toBe(true);
  expect((await crawlIn(dir, origin)).code).toBe(0);
  expect(texts(savedPages(dir))).toEqual(texts(pages));
});
