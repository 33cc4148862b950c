import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { load } from 'cheerio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openCatalog, type UrlRow } from '../../src/serve/catalog/catalog.js';
import { Cataloguer } from '../../src/serve/catalog/cataloguer.js';
import { listUrls, SORTS, type Listing } from '../../src/serve/catalog/listing.js';
import { depthsOf, rateOf, totalsOf } from '../../src/serve/catalog/overview.js';
import { pagesLinking } from '../../src/serve/catalog/referrers.js';
import { openForWriting } from '../../src/store/folder.js';
import { rxcrawl } from '../support/cli.js';
import { query, wideSite } from '../support/folder.js';
import { runSql } from '../support/library.js';
import { scratch } from '../support/scratch.js';
import { startServe } from '../support/serve.js';
import { links, redirect, serve, type Route } from '../support/server.js';

const SOON = { timeout: 20_000 };

async function textsAt(url: string, selector: string) {
  const $ = load(await (await fetch(url)).text());
  return $(selector)
    .toArray()
    .map((element) => $(element).text().replace(/\s+/g, ' ').trim());
}

describe('the command', () => {
  test('takes its audit of an untouched folder for current', async () => {
    const site = await serve({ '/': '<p>Tea.</p>' });
    const dir = scratch();
    await rxcrawl(['crawl', site.origin, '--dir', dir]);
    const { origin } = await startServe(dir);
    await expect.poll(() => textsAt(`${origin}/audit`, '.notice'), SOON).toEqual([]);
  });

  test('ends cleanly on Ctrl-C in the middle of an audit', async () => {
    const site = await serve({ '/': '<p>Tea.</p>' });
    const dir = scratch();
    await rxcrawl(['crawl', site.origin, '--dir', dir]);
    // The audit spends seconds inside SQLite on so many URLs.
    runSql(
      join(dir, 'crawl.db'),
      `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
       INSERT INTO urls (url, host, depth, roles, state, status)
       SELECT url || i, host, 1, 1, 'fetched', 404 FROM n, urls WHERE id = 1`,
    );
    const { origin, child, done } = await startServe(dir);
    expect(await textsAt(`${origin}/audit`, '.notice')).toEqual([
      expect.stringMatching(/^Auditing/),
    ]);
    await sleep(1000);
    child.kill('SIGINT');
    expect(await done).toMatchObject({ code: 0, stderr: '' });
  });

  test('shows links, duplicates and changes, and leaves crawl.db alone', async () => {
    const twin = '<p>Two pages that say the very same thing about tea.</p>';
    const routes: Record<string, Route> = {
      ...wideSite(120),
      '/': links('/news', '/a', '/b', '/moved', '/gone', '/wide'),
      '/wide': wideSite(120)['/']!,
      '/news': `<p>It rains.</p>${links('/gone')}`,
      '/a': twin,
      '/b': twin,
      '/moved': redirect('/gone'),
    };
    const site = await serve(routes);
    const dir = scratch();
    await rxcrawl(['crawl', site.origin, '--dir', dir]);
    const { origin, child, done } = await startServe(dir);
    const at = (...paths: string[]) => paths.map((path) => site.origin + path);
    const tab = (path: string, name: string) => {
      const id = query(dir, `SELECT id FROM urls WHERE url = '${site.origin}${path}'`)[0]!.id;
      return `${origin}/page?id=${Number(id)}&tab=${name}`;
    };
    const shows = (url: string, selector: string) =>
      expect.poll(() => textsAt(url, selector), SOON);

    await shows(`${origin}/broken`, 'td a').toEqual(at('/gone', '/', '/news'));
    await shows(tab('/b', 'duplicates'), 'td a').toEqual(at('/a'));
    await shows(tab('/news', 'out'), 'td a').toEqual(at('/gone'));
    await shows(tab('/a', 'headers'), 'tr').toContain('content-typetext/html');
    await shows(`${origin}/urls?kind=redirect`, 'td a').toEqual(at('/moved'));
    for (const [url, rest] of [
      [`${origin}/urls?sort=-depth`, 27],
      [tab('/wide', 'out'), 20],
    ] as const) {
      const next = load(await (await fetch(url)).text())('[rel=next]').attr('href');
      await shows(origin + next, 'td a').toHaveLength(rest);
    }

    routes['/news'] = '<p>It &lt;b&gt;snows.</p>';
    await rxcrawl(['recrawl', '--all', '--dir', dir]);
    const before = readFileSync(join(dir, 'crawl.db'));
    await shows(tab('/news', 'history'), 'del').toContain('-It rains.');
    await shows(tab('/news', 'history'), 'ins').toEqual(['+It <b>snows.']);
    await shows(tab('/gone', 'in'), 'td a').toEqual(at('/', '/moved'));
    await shows(`${origin}/search?q=snow`, 'mark').toEqual(['snows']);

    child.kill('SIGINT');
    expect(await done).toMatchObject({ code: 0, stdout: `${origin}/\n`, stderr: '' });
    expect(readFileSync(join(dir, 'crawl.db')).equals(before)).toBe(true);
  });

  test('refuses foreign hosts, writes and bad input', async () => {
    const dir = scratch();
    openForWriting(dir).close();
    const { origin } = await startServe(dir);
    const ask = async (path: string, options = {}) => {
      const [response] = await once(request(origin + path, options).end(), 'response');
      return response.resume().statusCode;
    };
    for (const host of ['evil.test', 'localhost.evil.test', '127.0.0.1.evil.test:80']) {
      expect(await ask('/', { headers: { host } })).toBe(403);
    }
    expect(await ask('/', { headers: { host: 'localhost:9000' }, method: 'HEAD' })).toBe(200);
    expect(await ask('/', { method: 'POST' })).toBe(405);
    for (const path of ['/crawl.db', '//', '/page?id=1', '/page?id=x']) {
      expect(await ask(path)).toBe(404);
    }
    expect(await ask(`/search?q=${'a'.repeat(1001)}`)).toBe(400);
    expect(await ask(`/urls?sort=url;--&depth='&after=1&from=%00`)).toBe(200);
    const typed = '"><script>';
    expect(await textsAt(`${origin}/search?q=${typed}`, 'h1, body script')).toEqual([
      `Search: ${typed}`,
    ]);
    const { headers } = await fetch(origin);
    expect(headers.get('content-security-policy')).toContain("default-src 'none'");

    const second = await rxcrawl(['serve', '--dir', dir, '--port', new URL(origin).port]);
    expect(second.stderr).toContain('it is in use');
    const none = await rxcrawl(['serve', '--dir', join(dir, 'none')]);
    expect(none.stderr).toContain('holds no crawl');
    expect(existsSync(join(dir, 'none'))).toBe(false);
  });
});

describe('browse.db', () => {
  function catalogued(rows: number) {
    const dir = scratch();
    const folder = openForWriting(dir);
    folder.db.exec(`
      WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})
      INSERT INTO urls (url, host, depth, roles, state, status, content_type, bytes, fetched_at, revision)
      SELECT 'http://a.test/' || iif(i % 100, 'p', '%_') || i, 'http://a.test', i % 3, 1, 'fetched',
        iif(i % 50, 200, 404), iif(i % 2, 'text/html', NULL), nullif(i % 7, 0), 1e6 + i * 100, i FROM n`);
    const db = openCatalog(dir);
    onTestFinished(() => [db, folder].forEach((file) => file.close()));
    const cataloguer = new Cataloguer(db);
    while (cataloguer.list());
    return { crawl: folder.db, db, cataloguer };
  }

  test('paging gives each match once and in order, whether they are few or many', () => {
    const { db } = catalogued(10_500);
    const all = db.all<UrlRow>('SELECT * FROM entries');
    const cases: [Listing['filters'], (row: UrlRow) => boolean][] = [
      [{ kind: 'ok' }, ({ id }) => id % 50 > 0],
      [{ text: '%_', depth: '1' }, ({ id }) => id % 300 === 100],
    ];
    for (const [filters, matches] of cases) {
      for (const [at, sort] of SORTS.entries()) {
        const isDescending = at % 2 === 1;
        const expected = all
          .filter(matches)
          .sort((a, b) => (a[sort] < b[sort] ? -1 : a[sort] > b[sort] ? 1 : a.id - b.id));
        if (isDescending) expected.reverse();
        const limit = Math.ceil(expected.length / 4);
        const seen: UrlRow[] = [];
        for (let page = 0; page < 5; page++) {
          const last = seen.at(-1);
          const after = last && { id: last.id, value: String(last[sort]) };
          seen.push(...listUrls(db, { filters, sort, isDescending, after, limit }));
        }
        expect(seen.map(({ id }) => id).join()).toBe(expected.map(({ id }) => id).join());
      }
    }
  });

  test('totals follow outcomes, and changes that get no revision', () => {
    const { crawl, db, cataloguer } = catalogued(100);
    expect(totalsOf(db)).toMatchObject({ ok: 98, error: 2, latest: 1010 });
    expect(rateOf(db, 1009, 5)).toEqual({ start: 1000, step: 2, values: [9.5, 10, 10, 10, 10] });
    cataloguer.compare();
    crawl.exec(`UPDATE urls SET status = 301, revision = 101 WHERE id = 1;
      UPDATE urls SET state = 'queued', depth = 9 WHERE id = 50`);
    cataloguer.list();
    expect(totalsOf(db)).toMatchObject({ ok: 97, redirect: 1 });
    cataloguer.compare();
    expect(totalsOf(db)).toMatchObject({ error: 1, queued: 1 });
    expect(depthsOf(db, 10).at(-1)).toEqual({ depth: 9, urls: 1 });
  });

  test('links and embeds are indexed in steps', () => {
    const { crawl, db, cataloguer } = catalogued(3000);
    crawl.exec(`INSERT INTO responses VALUES
      (1, '', '{}', '[7]'), (2, '', '{}', '[77]'), (3000, '', '{}', '[5,-7]')`);
    expect([cataloguer.link(), pagesLinking(db, [7])]).toEqual([true, [1]]);
    expect([cataloguer.link(), pagesLinking(db, [7])]).toEqual([false, [1, 3000]]);
  });
});
