import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { savedIn } from '../support/saved.js';
import { scratch } from '../support/scratch.js';
import { links, redirect, reply, serve, type Handler, type Route } from '../support/server.js';

const PATHS = Array.from({ length: 30 }, (_, index) => `/p${index}`);
const CHALLENGE = reply(202, 'Prove it', { 'x-amzn-waf-action': 'challenge' });
const lastLine = (text: string) => text.trimEnd().split('\n').at(-1);

/** A home page and 30 more, with ETags. `trouble` may answer any request in their place. */
async function site(address?: string) {
  const state = { version: 1, trouble: (): Handler | undefined | false => undefined };
  const page: Route = (request, response) => {
    const etag = `"${state.version}"`;
    const body = `<p>Tea ${state.version}</p>${request.url === '/' ? links(...PATHS) : ''}`;
    const own = reply(request.headers['if-none-match'] === etag ? 304 : 200, body, { etag });
    return (state.trouble() || own)(request, response);
  };
  const cwd = scratch();
  const server = await serve({ '*': page }, address);
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  return { ...server, state, run, saved: () => savedIn(join(cwd, 'crawl')) };
}

const reset: Handler = (_request, response) => response.socket?.resetAndDestroy();

describe('an outage', () => {
  test.each([
    ['resets', reset],
    ['502', reply(502)],
  ])('of %s is waited out', async (_, trouble) => {
    const { origin, state, requests, run, saved } = await site();
    state.trouble = () =>
      requests.length > 10 && performance.now() < requests[10].at + 2500 && trouble;
    const { code, stderr } = await run('crawl', origin);
    expect([code, lastLine(stderr)]).toEqual([0, 'Done']);
    expect(Object.keys(saved())).toHaveLength(31);
  });

  test('that lasts is exit 3, and the next run takes up what it left', async () => {
    const { origin, state, requests, run, saved } = await site();
    state.trouble = () => requests.length > 10 && reply(504);
    for (const args of [['crawl', origin], ['crawl'], ['recrawl', '--all']]) {
      const { code, stderr } = await run(...args, '--outage-wait=0');
      expect([code, lastLine(stderr)]).toEqual([3, expect.stringMatching(/^Not done: .*504/)]);
    }
    state.trouble = () => undefined;
    expect((await run('crawl')).code).toBe(0);
    expect(Object.keys(saved())).toHaveLength(31);
  });

  test('that lasts leaves links unchecked, not broken', async () => {
    const { origin, state, requests, run } = await site();
    state.trouble = () => requests.length > 10 && reset;
    const { code, stdout, stderr } = await run('check', origin, '--outage-wait=0', '--format=json');
    expect([code, lastLine(stderr)]).toEqual([3, expect.stringContaining('could not be checked')]);
    expect(new Set(JSON.parse(stdout).links.map(({ verdict }) => verdict))).toEqual(
      new Set(['ok', 'skipped']),
    );
  });
});

test('a recrawl that the site turns away is not done', async () => {
  const { origin, state, run, saved } = await site();
  await run('crawl', origin);
  state.trouble = () => reply(403);
  const { code, stderr } = await run('recrawl', '--all');
  expect([code, lastLine(stderr)]).toEqual([
    3,
    expect.stringMatching(/^Not done: .* answered 403/),
  ]);
  expect(Object.keys(saved())).toHaveLength(31);
});

test('a crawl that ends in a ban is not done, and its advice repairs it', async () => {
  const pages: Record<string, Route> = {
    '/': links(...Array.from({ length: 60 }, (_, at) => `p${at}`)),
    '*': reply(403),
  };
  const { origin } = await serve(pages);
  const cwd = scratch();
  const { code, stderr } = await rxcrawl(['crawl', origin], { cwd });
  expect([code, lastLine(stderr)]).toEqual([
    3,
    expect.stringMatching(/60 answers.*--retry-failed/),
  ]);
  pages['*'] = 'Tea';
  expect((await rxcrawl(['crawl', '--retry-failed'], { cwd })).stderr).toContain('200: 60');
});

describe('a good copy', () => {
  test.each([
    ['a challenge', CHALLENGE],
    ['a part', reply(206, 'Te', { 'content-range': 'bytes 0-1/9' })],
    ['no content', reply(204)],
    ['an error', reply(500)],
  ])('is not traded for %s', async (_, trouble) => {
    const { origin, state, run, saved } = await site();
    await run('crawl', origin);
    const before = saved();
    state.trouble = () => trouble;
    const quickly = ['--retries=0', '--outage-wait=0', '--format=jsonl'];
    const recrawled = await run('recrawl', '--all', ...quickly);
    expect(recrawled.lines().filter(({ change }) => change)).toEqual([]);
    await run('crawl', origin, '--assets', ...quickly);
    expect(saved()).toEqual(before);
    expect((await run('export')).lines()).toHaveLength(31);
  });

  test('keeps its own validators through runs that save nothing', async () => {
    const { origin, state, run, saved } = await site();
    await run('crawl', origin);
    await run('crawl', origin, '--no-save');
    state.version = 2;
    await run('recrawl', '--all');
    expect(saved()['/p0']).toEqual({ body: '<p>Tea 1</p>', etag: '"1"' });

    await run('crawl', origin);
    await run('recrawl', '--all');
    expect(saved()['/p0']).toEqual({ body: '<p>Tea 2</p>', etag: '"2"' });
  });
});

test('a site that answers with challenges does not pass a check', async () => {
  const { origin, state, run } = await site();
  state.trouble = () => CHALLENGE;
  const { code, stderr } = await run('check', origin, '--retries=0');
  expect([code, lastLine(stderr)]).toEqual([3, expect.stringContaining('AWS WAF')]);
});

test('a crawl fetches the files that --no-save left out', async () => {
  const { origin, run, saved } = await site();
  await run('crawl', origin, '--no-save');
  await run('crawl', origin);
  expect(Object.keys(saved())).toHaveLength(31);
  expect((await run('crawl', origin)).stdout).toBe('');
});

test("another site's crawl leaves the folder's first site, and its flags, as they were", async () => {
  const [a, b] = [await site(), await site()];
  await a.run('crawl', a.origin, '--exclude=p1', '--max-pages=5');
  const { stderr } = await a.run('crawl', b.origin);
  expect(stderr).toContain(`also holds ${new URL(a.origin).host}`);
  expect([a.paths().length, b.paths().length]).toEqual([5, 31]);

  await a.run('crawl');
  await a.run('recrawl', '--all');
  expect(a.paths().filter((path) => path.includes('p1'))).toEqual([]);
  expect([a.paths().length, b.paths().length]).toEqual([2 * 20, 2 * 31]);
});

test('recrawl --all carries on where its time ran out', async () => {
  const { origin, paths, run } = await site();
  await run('crawl', origin);
  for (let round = 0; round < 3; round++) {
    const { code, stderr } = await run('recrawl', '--all', '--delay=100ms', '--max-time=600ms');
    expect([code, lastLine(stderr)]).toEqual([0, expect.stringMatching(/^Done, up to --max-time/)]);
  }
  // The request that is under way at each stop may be made twice.
  const revisited = paths().slice(31);
  expect(new Set(revisited).size).toBeGreaterThanOrEqual(revisited.length - 2);
});

test('a redirect loop is still a failure after a recrawl', async () => {
  const { origin } = await serve({ '/': links('/x'), '/x': redirect('/y'), '/y': redirect('/x') });
  const cwd = scratch();
  await rxcrawl(['crawl', origin], { cwd });
  await rxcrawl(['recrawl', '--all'], { cwd });
  const [status] = (await rxcrawl(['status', '--format=json'], { cwd })).lines();
  expect(status).toMatchObject({ failures: { 'redirect-loop': 1 } });
});

test('--strip-param applies to what is queued or was skipped', async () => {
  const server = await serve({
    '/': links('/a?sid=1', '/b?sid=2&n=1', '/b?sid=3&n=1', '/c?sid=4'),
    '*': 'Tea',
  });
  const cwd = scratch();
  await rxcrawl(['crawl', server.origin, '--max-pages=1', '--exclude=/c'], { cwd });
  await rxcrawl(['crawl', server.origin, '--strip-param=sid', '--no-exclude'], { cwd });
  expect(server.paths().sort()).toEqual(['/', '/a', '/b?n=1', '/c']);
});

test('advice names the folder as a shell must be given it', async () => {
  const { origin, run } = await site();
  await run('crawl', origin, '-o', "tea's crawl", '--max-pages=1');
  expect((await run('status', '-o', "tea's crawl")).stdout).toContain(
    `"rxcrawl crawl --dir 'tea'\\''s crawl'" carries on`,
  );
});
