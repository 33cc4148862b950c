import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { checkLinks, crawl, fetchPage, follow, replay, savePage, sqliteFrontier } from 'rxcrawl';
import type { CrawlOptions, Seed } from 'rxcrawl';
import { lastValueFrom, of, pipe, toArray } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { fileNameOf } from '../../src/store/file-name.js';
import { rxcrawl } from '../support/cli.js';
import { query } from '../support/folder.js';
import { runSql } from '../support/library.js';
import { scratch } from '../support/scratch.js';
import { links, redirect, reply, serve, type Handler } from '../support/server.js';
import { crawlWeb } from '../support/web.js';

const SECRET = 'hush-4711-hush';

const below = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => join(dir, name));

/** The paths under a folder that have the secret in their names or their bytes. */
const leaks = (dir: string) =>
  below(dir).filter(
    (path) =>
      path.includes('hush') || (statSync(path).isFile() && readFileSync(path).includes('hush')),
  );

const openToOthers = (dir: string) => below(dir).filter((path) => statSync(path).mode & 0o077);

function inFolder() {
  const cwd = scratch();
  let printed = '';
  const run = async (...args: string[]) => {
    const ran = await rxcrawl(args, { cwd });
    printed += ran.stdout + ran.stderr;
    return ran;
  };
  return { cwd, dir: join(cwd, 'crawl'), run, printed: () => printed };
}

test('an answer loses the secrets that it echoes or hands out, and keeps its other headers', async () => {
  const { origin } = await serve({
    '/': (request, response) =>
      reply(200, 'Tea', {
        authorization: request.headers.authorization,
        'x-auth-token': 'hush',
        'x-debug': `user ${SECRET}, shop ${String(request.headers['x-shop'])}`,
        'x-next-page-token': 'page-two',
      })(request, response),
  });
  const { cwd, run } = inFolder();
  await run('crawl', origin, '-H', `Authorization: Bearer ${SECRET}`, '-H', 'X-Shop: shop-hush-1');
  await run('export', '--format', 'warc', '--to', 'site.warc');
  expect(leaks(cwd)).toEqual([]);
  expect(readFileSync(join(cwd, 'site.warc'), 'utf8')).toContain('x-next-page-token: page-two');
});

describe('a token in a seed', () => {
  async function site() {
    const other = await serve({ '*': 'Elsewhere' }, '127.0.0.2');
    const state = { token: SECRET };
    const guarded: Handler = (request, response) => {
      const { pathname, search, searchParams } = new URL(request.url!, 'http://a.test');
      const answers: Record<string, Handler> = {
        '/': redirect(`/home${search}`),
        '/home': reply(200, links('open', 'file.bin?token=signed-0815', '#top'), {
          link: `</home${search}>; rel=canonical`,
        }),
        '/away': redirect(`${other.origin}/${search}`, 307),
      };
      const answer = answers[pathname];
      if (!answer) return reply(200, 'Open to all')(request, response);
      return (searchParams.get('token') === state.token ? answer : reply(401))(request, response);
    };
    return { ...(await serve({ '*': guarded })), other, state };
  }

  test('is sent, but neither stored nor printed, and a later run is given it again', async () => {
    const { origin, paths, state } = await site();
    const { cwd, dir, run, printed } = inFolder();
    expect((await run('crawl', `${origin}/?token=${SECRET}`, '--max-pages', '1')).code).toBe(0);
    expect(await run('crawl')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('credentials'),
    });
    state.token = 'hush-renewed';
    expect((await run('crawl', `${origin}/?token=hush-renewed`)).code).toBe(0);
    expect((await run('recrawl', '--all', `${origin}/?token=hush-renewed`)).code).toBe(0);
    expect(paths()).toEqual(
      expect.arrayContaining(['/open', '/file.bin?token=signed-0815', '/home?token=hush-renewed']),
    );
    expect(query(dir, 'SELECT status FROM urls').map(({ status }) => status)).toEqual([
      302, 200, 200, 200,
    ]);
    for (const format of ['warc', 'mirror', 'markdown', 'jsonl', 'sitemap'])
      await run('export', '--format', format, '--to', format === 'warc' ? 'a.warc' : format);
    expect(leaks(cwd)).toEqual([]);
    expect(printed()).not.toContain('hush');
  });

  test('does not follow a redirect to another host', async () => {
    const { origin, other } = await site();
    await crawlWeb([`${origin}/away?token=${SECRET}`], { scope: 'all' });
    expect(other.paths()).toEqual([expect.not.stringContaining('hush')]);
  });

  test('goes with the links that carry it, in a crawl, a replay and a check', async () => {
    const [first, next] = [`/?token=${SECRET}`, `/next?token=${SECRET}`];
    const { origin } = await serve({ [first]: links(next), [next]: 'The end' });
    const dir = scratch();
    const seen = async (options: CrawlOptions) =>
      lastValueFrom(
        of(origin + first).pipe(
          crawl(
            pipe(
              fetchPage(),
              savePage(options.http && scratch()),
              follow(({ $ }) => $('a').attr('href')),
            ),
            options,
          ),
          toArray(),
        ),
      );
    const { events } = await crawlWeb([origin + first]);
    await seen({ frontier: sqliteFrontier(dir) });
    const checked = await lastValueFrom(of(origin + first).pipe(checkLinks(), toArray()));
    for (const all of [events, await seen({ http: replay(dir) }), checked])
      expect(all).toMatchObject([{ status: 200 }, { status: 200 }]);
    expect(
      JSON.stringify([events.map(({ url }) => url), checked.map(({ url }) => url)]),
    ).not.toContain('hush');
    expect(readFileSync(join(dir, 'crawl.db')).includes('hush')).toBe(false);
  });

  test('that an earlier version stored is taken out, and its folder carries on', async () => {
    const { origin, paths } = await site();
    const { cwd, dir, run } = inFolder();
    const seed = `${origin}/home?token=${SECRET}`;
    await run('crawl', seed, '--max-pages', '1');
    const [{ file }] = query(dir, 'SELECT file FROM urls WHERE id = 1');
    const old = `pages/${fileNameOf(seed, 'text/html')}`;
    renameSync(join(dir, String(file)), join(dir, old));
    for (const sql of [
      `UPDATE urls SET url = '${seed}', file = '${old}' WHERE id = 1`,
      `UPDATE responses SET headers = '{"x-auth-token":"hush","link":"<${seed}>","etag":"1"}'`,
      `DELETE FROM notes WHERE name IN ('secrets-removed', 'private', 'credentials')`,
    ])
      runSql(join(dir, 'crawl.db'), sql);
    for (const path of below(dir)) chmodSync(path, 0o755);

    expect((await run('export', '--format', 'mirror', '--to', 'site')).stderr).toContain(
      'Wrote 1 page',
    );
    expect(leaks(cwd)).toEqual([]);
    expect(openToOthers(cwd)).toEqual([]);
    expect(
      query(dir, `SELECT file, headers ->> 'etag' AS etag FROM urls JOIN responses USING (id)`),
    ).toEqual([{ file, etag: '1' }]);
    expect((await run('crawl')).code).toBe(0);
    expect((await run('crawl', seed)).code).toBe(0);
    expect(paths()).toHaveLength(3);
  });
});

describe('a key on a queued request', () => {
  const headers = { 'X-Api-Key': SECRET, 'x-page': '2' };
  const crawlTo = (dir: string, seed: Seed, options: CrawlOptions = {}) =>
    lastValueFrom(
      of(seed).pipe(
        crawl(
          pipe(
            fetchPage(),
            savePage(),
            follow(({ depth }) => depth === 0 && { url: '/api', headers, json: {} }),
          ),
          { frontier: sqliteFrontier(dir), scope: 'all', ...options },
        ),
        toArray(),
      ),
    );

  test('follows a redirect on its site but not to another, and is not stored', async () => {
    const other = await serve({ '/': 'Elsewhere' }, '127.0.0.2');
    const { origin, requests } = await serve({
      '/': 'Home',
      '/api': redirect('/v2', 307),
      '/v2': redirect(`${other.origin}/`, 307),
    });
    const dir = scratch();
    await crawlTo(dir, origin);
    expect(requests.slice(-2).map((each) => each.headers['x-api-key'])).toEqual([SECRET, SECRET]);
    expect(other.requests.at(-1)).toMatchObject({ method: 'POST', headers: { 'x-page': '2' } });
    expect(JSON.stringify(other.requests)).not.toMatch(/hush|x-api-key/);
    expect([leaks(dir), openToOthers(dir)]).toEqual([[], []]);
  });

  test('is waited for by a later run, which never sends the request without it', async () => {
    const { origin, requests, paths } = await serve({ '/': 'Home', '/api': 'Rows' });
    const dir = scratch();
    await crawlTo(dir, origin, { maxPages: 1 });
    expect(await crawlTo(dir, origin)).toMatchObject([
      { error: { kind: 'login', message: expect.stringContaining('"x-api-key"') } },
    ]);
    expect(paths()).toEqual(['/']);
    expect(await crawlTo(dir, { url: origin, headers })).toMatchObject([{ status: 200 }]);
    expect(requests.at(-1)!.headers['x-api-key']).toBe(SECRET);
  });
});

test.skipIf(process.platform === 'win32')(
  'a folder and its exports are closed to others once it has credentials',
  async () => {
    const { origin } = await serve({ '/': links('a/b'), '/a/b': 'Tea' });
    const { cwd, dir, run } = inFolder();
    const exportAll = async (...formats: string[]) => {
      for (const format of formats) await run('export', '--format', format, '--to', format);
    };
    const byDefault = join(scratch(), 'file');
    writeFileSync(byDefault, '');
    await run('crawl', origin, '-H', 'Accept-Language: de');
    await exportAll('markdown', 'csv');
    for (const path of ['crawl/crawl.db', 'crawl/library.db', 'csv'])
      expect(statSync(join(cwd, path)).mode).toBe(statSync(byDefault).mode);

    await run('crawl', origin, '-H', `X-Shop: ${SECRET}`);
    await exportAll('markdown', 'csv', 'files', 'llms');
    await rxcrawl(['export'], { cwd, under: ['sh', '-c', 'exec "$@" > piped', '-'] });
    // The folder that `--to` names was there already, so it is the user's.
    expect(openToOthers(cwd).filter((path) => path !== join(cwd, 'markdown'))).toEqual([]);
    expect(statSync(dir).mode & 0o777).toBe(0o700);
  },
);

test.skipIf(process.platform === 'win32')(
  'a folder that holds other things stays open, but not the crawl in it',
  async () => {
    const { origin } = await serve({ '/': 'Tea' });
    const dir = scratch();
    mkdirSync(join(dir, 'mine'));
    for (const path of [dir, join(dir, 'mine')]) chmodSync(path, 0o755);
    await rxcrawl(['crawl', origin.replace('//', '//me:hush@'), '--dir', dir]);
    await rxcrawl(['search', 'tea', '--dir', dir, '--drop', 'nav']);
    expect([statSync(dir).mode & 0o777, openToOthers(dir)]).toEqual([0o755, [join(dir, 'mine')]]);
  },
);
