import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { extractLinks, fetchPage, recrawl, savePage, sqliteFrontier } from 'rxcrawl';
import { EMPTY, mergeMap, NEVER, pipe, Subject } from 'rxjs';
import { expect, test, vi } from 'vitest';
import { rxcrawl, start } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve, type Handler, type Route } from '../support/server.js';
import { webhook } from '../support/watched-shop.js';

const article = (text: string, footer = '') =>
  `<title>Page</title><main><h1>Heading</h1><p>${text}</p></main><footer>${footer}</footer>`;

/** Answers conditionally, by ETag. */
const tagged =
  (body: string): Handler =>
  (request, response) => {
    const etag = `"${createHash('md5').update(body).digest('hex')}"`;
    const isCurrent = request.headers['if-none-match'] === etag;
    reply(isCurrent ? 304 : 200, isCurrent ? '' : body, { etag })(request, response);
  };

/** Crawls pages. The routes that it returns can be changed before the next run. */
async function crawled(pages: Record<string, Route>, ...flags: string[]) {
  const routes: Record<string, Route> = { '/': links(...Object.keys(pages)), ...pages };
  const site = await serve(routes);
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  const first = (await run('crawl', site.origin, '--format', 'jsonl', ...flags)).lines();
  const pathOf = (url: unknown) => String(url).replace(site.origin, '');
  const fileOf = (path: string) =>
    join(cwd, 'crawl', String(first.find(({ url }) => pathOf(url) === path)?.file));
  const again = async (...args: string[]) => {
    const lines = (await run('recrawl', '--all', '--format', 'jsonl', ...args)).lines();
    return Object.fromEntries(lines.map(({ url, change, type }) => [pathOf(url), change ?? type]));
  };
  const search = async (word: string) =>
    (JSON.parse((await run('search', word, '--format', 'json')).stdout) as { url: string }[]).map(
      ({ url }) => pathOf(url),
    );
  return { site, routes, cwd, run, again, search, fileOf };
}

test('version 1, version 2, then 304 is one change, with a diff', async () => {
  const { routes, run, again, fileOf } = await crawled({ '/a': tagged(article('First words.')) });
  routes['/a'] = tagged(article('Second \u001b[2Jwords.'));
  expect(await again()).toEqual({ '/': 'unchanged', '/a': 'changed' });
  const { stdout } = await run('recrawl', '--all', '--format', 'jsonl');
  expect(stdout).toMatch(/"status":304.*"file":"pages.*"change":"unchanged"/);
  expect(readFileSync(fileOf('/a'), 'utf8')).toContain('Second');

  expect((await run('changes', '--format', 'jsonl')).lines()).toMatchObject([
    { change: 'changed' },
  ]);
  const shown = (await run('changes', '--since', '1h')).stdout;
  expect(shown).toMatch(/changed .*\/a\n[^]* {2}-First words\.\n {2}\+Second /);
  expect(shown).not.toContain('\u001b');
  expect((await run('changes', '--since', '2999-01-01')).stdout).toBe('');
  expect(await run('changes', '--since', '03/01/2026')).toMatchObject({ code: 2 });
});

test.each([[[]], [['--no-save']]])(
  'a footer clock is no change, but other bytes are (%j)',
  async (flags) => {
    const { routes, again } = await crawled(
      { '/a': article('Text.', '12:00:00'), '/b.png': file('image/png', 'one') },
      ...flags,
    );
    for (const [second, bytes] of [
      ['01', 'longer'],
      ['02', 'LONGER'],
    ]) {
      routes['/a'] = article('Text.', `12:00:${second}`);
      routes['/b.png'] = file('image/png', bytes);
      expect(await again()).toEqual({ '/': 'unchanged', '/a': 'unchanged', '/b.png': 'changed' });
    }
  },
);

test('search and duplicates follow; a gone page leaves search, but its file stays', async () => {
  const { routes, run, search, fileOf } = await crawled({
    '/a': article('Apples.'),
    '/b': article('Bananas.'),
  });
  expect(await search('bananas')).toEqual(['/b']);
  Object.assign(routes, {
    '/': links('/a', '/c'),
    '/a': article('Cherries.'),
    '/b': reply(404),
    '/c': article('Cherries.'),
  });
  const { stderr } = await run('recrawl', '--all');
  expect(stderr).toMatch(/1 new, 2 changed, 0 unchanged, 1 gone\n[^]*gone +http.*\/b\n/);

  expect([await search('apples'), await search('bananas'), await search('cherries')]).toEqual([
    [],
    [],
    ['/a'],
  ]);
  expect((await run('duplicates')).stdout).toContain('/c');
  expect(readFileSync(fileOf('/b'), 'utf8')).toContain('Bananas');
});

test('a failed or cut-short refetch harms nothing, and a lost file is fetched whole', async () => {
  const pages = {
    '/cut': article('Cut.'),
    '/busy': article('Busy.'),
    '/login': article('Login.'),
    '/lost': tagged('Lost'),
  };
  const { routes, run, again, search, fileOf } = await crawled(pages, '--retries', '0');
  routes['/cut'] = (_request, response) =>
    response.writeHead(200, { 'content-length': 99 }).write('half', () => response.destroy());
  routes['/busy'] = reply(500);
  routes['/login'] = reply(401);
  rmSync(fileOf('/lost'));
  expect(await again()).toMatchObject({
    '/cut': 'failed',
    '/busy': 'fetched',
    '/login': 'fetched',
    '/lost': 'unchanged',
  });

  expect(readFileSync(fileOf('/cut'), 'utf8')).toBe(pages['/cut']);
  expect(readFileSync(fileOf('/lost'), 'utf8')).toBe('Lost');
  expect(await search('cut OR busy OR login')).toEqual(
    expect.arrayContaining(['/cut', '/busy', '/login']),
  );
  expect((await run('status', '--format', 'json')).lines()).toMatchObject([
    { fetched: 5, failed: 0 },
  ]);
});

test('a change is not lost to a stop between the new file and its outcome', async () => {
  const { routes, cwd, run, again, fileOf } = await crawled({ '/a': article('Before.') });
  routes['/a'] = article('After.');
  const until = new Subject<void>();
  const stopAtA = mergeMap(({ url }: { url: string }) =>
    url.endsWith('/a') ? (until.next(), NEVER) : EMPTY,
  );
  const frontier = sqliteFrontier(join(cwd, 'crawl'));
  await EMPTY.pipe(
    recrawl(pipe(fetchPage(), savePage(), extractLinks(), stopAtA), { frontier, all: true, until }),
  ).forEach(() => {});
  expect(readFileSync(fileOf('/a'), 'utf8')).toContain('After.');

  // The new file is smaller than its row says, so it might be cut short and is fetched again.
  const code = 'export default pipe(fetchPage(), savePage(), extractLinks());';
  const imports =
    "import { extractLinks, fetchPage, savePage } from 'rxcrawl'; import { pipe } from 'rxjs';";
  writeFileSync(join(cwd, 'own.ts'), imports + code);
  expect((await run('crawl', '--pipeline', 'own.ts')).stdout).toMatch(/^200 .*\/a\n$/);
  expect((await again('--pipeline', 'own.ts'))['/a']).toBe('changed');
  expect((await run('changes')).stdout).toMatch(/-Before\.\n {2}\+After\./);
});

test('it keeps the stored scope, says when something is due, and honours a budget', async () => {
  const { site, routes, run, again } = await crawled(
    { '/a': 'a', '/b': 'b' },
    '--exclude',
    'secret',
  );
  const requests = site.requests.length;
  expect((await run('recrawl')).stderr).toMatch(
    /^Nothing is due\. The next page is due in .* at \d{4}-/,
  );
  expect(site.requests).toHaveLength(requests);
  expect((await run('status')).stdout).toContain('Due for');
  const [{ fetchedAt, nextFetchAt }] = (await run('export')).lines();
  expect(Date.parse(String(nextFetchAt)) - Date.parse(String(fetchedAt))).toBeGreaterThanOrEqual(
    3_600_000,
  );

  expect(Object.keys(await again('--max-pages', '2'))).toHaveLength(2);
  routes['/'] = links('/secret');
  expect((await again())['/secret']).toBe('skipped');
  expect(await run('recrawl', '--min-interval', '2d', '--max-interval', '1d')).toMatchObject({
    code: 2,
  });
});

test('--watch visits again and again until it is interrupted', async () => {
  const { site, cwd } = await crawled({});
  const { child, done } = start(['recrawl', '--watch', '--max-interval', '100ms'], { cwd });
  await vi.waitUntil(() => site.paths().length >= 4, { timeout: 30_000 });
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
});

test('JSON in another order is unchanged, and a diff names the paths that differ', async () => {
  const json = (text: string) => file('application/json', text);
  const { routes, run, again } = await crawled({ '/a': json('{"a":1,"b":[{"price":9.5}]}') });
  routes['/a'] = json('{ "b": [{ "price": 9.5 }],\n  "a": 1 }');
  expect((await again())['/a']).toBe('unchanged');
  routes['/a'] = json('{"a":1,"b":[{"price":10.5}]}');
  expect((await again())['/a']).toBe('changed');
  expect((await run('changes')).stdout).toMatch(/-b\[0\]\.price: 9\.5\n {2}\+b\[0\]\.price: 10\.5/);
});

test('a new title is a change', async () => {
  const { routes, run, again } = await crawled({ '/a': article('Same.') });
  routes['/a'] = article('Same.').replace('Page', 'Sold out');
  expect((await again())['/a']).toBe('changed');
  expect((await run('changes')).stdout).toMatch(/-.*Page\n {2}\+.*Sold out/);
});

test('ignored text is no change, also in later runs', async () => {
  const { routes, again } = await crawled({ '/a': article('Sencha. 7 views') });
  routes['/a'] = article('Sencha. 8 views');
  expect((await again('--ignore-text', '\\d+ views'))['/a']).toBe('unchanged');
  routes['/a'] = article('Sencha. 9 views');
  expect((await again())['/a']).toBe('unchanged');
  routes['/a'] = article('Assam. 10 views');
  expect((await again())['/a']).toBe('changed');
});

test('without records, the changes of pages are delivered', async () => {
  const { site, routes, again } = await crawled({ '/a': article('Before.') });
  const hook = await webhook();
  routes['/a'] = article('After.');
  await again('--notify', hook.url);
  await again('--notify', hook.url);
  expect(hook.messages).toMatchObject([
    {
      text: `${site.origin}/a: Before. → After.`,
      changes: [{ change: 'changed', diff: expect.stringContaining('+After') }],
    },
  ]);
});
