import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { cliOf, today, type Cli, type Row } from './cli.js';
import { byUrl, filesIn, pagesOf, select, urlsThat, without } from './contents.js';
import { RELEASES } from './releases.js';
import { expectServed } from './served.js';
import { EXAMPLES, FLAGS, startSite, type Site } from './site.js';

const PAGE_LIMIT = ['--max-pages', '15'];

/** What docs/reference/folder.md offers to users' own SQL. */
const TABLES = ['urls', 'responses', 'links', 'plans', 'visits', 'versions', 'roots'];
const BOOKKEEPING = ['todo', 'counted', 'unread'];

describe.each(RELEASES)('a crawl folder of %s', (release) => {
  const released = cliOf(release);
  let site: Site;
  let home: string;
  let model: string;
  let stored: string;

  const newFolder = (): string => mkdtempSync(join(home, 'crawl-'));
  /** Each command gets a copy, so that each is the first to meet the old format. */
  function copy(): string {
    const dir = newFolder();
    cpSync(stored, dir, { recursive: true });
    return dir;
  }
  const fromBoth = <T>(read: (cli: Cli, dir: string) => Promise<T>) =>
    Promise.all([read(released, copy()), read(today, copy())]);

  function views(): Record<string, string[]> {
    const page = (path: string, tab: string): string => {
      const [row] = select(stored, `SELECT id FROM urls WHERE url = '${site.origin}${path}'`);
      return `/page?id=${Number(row!.id)}&tab=${tab}`;
    };
    const count = (state: string): number => urlsThat(stored, `state = '${state}'`).length;
    return {
      '/': [`Fetched ${count('fetched')} `, `Queued ${count('queued')} `, 'birds', 'tea'],
      '/urls': urlsThat(stored, "url NOT LIKE '%\\%%' ESCAPE '\\'").map(String),
      '/broken': ['/missing', '/dropped', '/heron'].map((path) => site.origin + path),
      '/search?q=malty': ['Assam', '1 duplicate'],
      [page('/egret', 'in')]: [`${site.origin}/oolong`],
      [page('/wren', 'text')]: ['sings very loudly', 'birds'],
      [page('/wren', 'source')]: ['<h1>Wren</h1>'],
      [page('/oolong', 'history')]: ['four pounds', 'five pounds'],
    };
  }

  beforeAll(async () => {
    site = await startSite();
    home = mkdtempSync(join(tmpdir(), 'rxcrawl-compat-'));
    model = join(home, 'model.json');
    stored = newFolder();
    writeFileSync(join(home, 'examples.jsonl'), EXAMPLES);
    await released.run('train', join(home, 'examples.jsonl'), '--model', model);
    await released.run('crawl', site.origin, ...FLAGS, ...PAGE_LIMIT, '--dir', stored);
    site.edition = 1;
    await released.run('recrawl', '--all', '--dir', stored);
    await released.run('classify', '--model', model, '--dir', stored);
    await expectServed(released, stored, views());
    expect(readdirSync(stored)).toEqual(
      expect.arrayContaining(['crawl.db', 'library.db', 'browse.db']),
    );
  });
  beforeEach(() => {
    site.edition = 1;
    site.requested = [];
  });
  afterAll(() => {
    site.close();
    rmSync(home, { recursive: true, force: true });
  });

  test('has the same status', async () => {
    const [before, now] = await fromBoth((cli, dir) => cli.json('status', '--dir', dir));
    for (const state of ['fetched', 'failed', 'skipped', 'queued'])
      expect(before[state], state).toBeGreaterThan(0);
    expect(now).toMatchObject(before);
  });

  test('exports the same records, with their categories and duplicates', async () => {
    const [before, now] = await fromBoth((cli, dir) => cli.jsonLines('export', '--dir', dir));
    expect(before).toContainEqual(expect.objectContaining({ title: 'Egret', category: 'birds' }));
    expect(before.filter(({ duplicateOf }) => duplicateOf)).toHaveLength(1);
    expect(now).toMatchObject(before);
  });

  test('exports the same bodies, by category', async () => {
    const [before, now] = await fromBoth(async (cli, dir) => {
      await cli.run('export', '--format', 'categories', '--to', join(dir, 'out'), '--dir', dir);
      // The changelog lists the manifest.
      return filesIn(join(dir, 'out')).filter(([name]) => name !== '.rxcrawl-export');
    });
    expect(before.length).toBeGreaterThan(5);
    expect(now).toEqual(before);
  });

  test.each(['malty', '"five pounds"', '龙井', 'marsh -white'])('finds %s', async (query) => {
    // The changelog lists `--exact` as the way to the earlier result.
    const [before, now] = await fromBoth(async (cli, dir) =>
      byUrl(await cli.json('search', query, '--dir', dir, ...(cli === today ? ['--exact'] : []))),
    );
    // Ranking and snippets are free to improve.
    const free = {
      score: expect.any(Number),
      snippet: expect.any(String),
      highlights: expect.any(Array),
    };
    expect(before).not.toEqual([]);
    expect(now).toMatchObject(before.map((hit) => ({ ...hit, ...free })));
  });

  test('has the same duplicates', async () => {
    const [before, now] = await fromBoth((cli, dir) => cli.json('duplicates', '--dir', dir));
    expect(before).toHaveLength(1);
    expect(now).toMatchObject(before);
  });

  test('has the same changes', async () => {
    const [before, now] = await fromBoth((cli, dir) => cli.jsonLines('changes', '--dir', dir));
    expect(new Set(before.map(({ change }) => change))).toEqual(
      new Set(['changed', 'gone', 'new']),
    );
    expect(now).toMatchObject(before);
  });

  test('is served with the same views', () => expectServed(today, copy(), views()));

  test('keeps every row and file when it is opened for writing', async () => {
    const dir = copy();
    await today.run('recrawl', '--dir', dir);
    expect(site.requested).toEqual([]);
    for (const table of TABLES) {
      const sql = `SELECT * FROM ${table} ORDER BY 1, 2`;
      const before = select(stored, sql).map((row) => without(row, ...BOOKKEEPING));
      expect(before, table).not.toEqual([]);
      expect(select(dir, sql), table).toMatchObject(before);
    }
    expect(filesIn(join(dir, 'pages'))).toEqual(filesIn(join(stored, 'pages')));
  });

  test('carries on, with its flags and its model, to the pages of a whole crawl', async () => {
    const [dir, whole] = [copy(), newFolder()];
    const events = await today.jsonLines('crawl', '--dir', dir);
    const requested = site.requested.toSorted();
    await released.run('crawl', site.origin, ...FLAGS, '--dir', whole);
    await released.run('classify', '--model', model, '--dir', whole);

    const asked = "state IN ('fetched', 'failed')";
    const done = urlsThat(stored, asked);
    const left = urlsThat(whole, `${asked} ORDER BY url`).filter((url) => !done.includes(url));
    expect(requested).toEqual(left);
    expect(events).toContainEqual(expect.objectContaining({ fields: { name: ['Chapter 8'] } }));
    expect(await pagesOf(today, dir)).toMatchObject(await pagesOf(released, whole));
    await expectServed(today, dir, {
      '/': ['Queued 0 '],
      '/urls': [`${site.origin}/chapter/8`],
      '/search?q=136': ['Chapter 8'],
    });
  });

  test('is recrawled against the validators and texts that it stored', async () => {
    site.edition = 2;
    const timeless = (rows: Row[]): Row[] => rows.map((row) => without(row, 'at'));
    const [before, now] = await fromBoth(async (cli, dir) => ({
      events: byUrl(await cli.jsonLines('recrawl', '--all', '--dir', dir)).map(
        ({ url, status, change }) => ({ url, status, change }),
      ),
      changes: timeless(await cli.jsonLines('changes', '--dir', dir)),
      pages: await pagesOf(cli, dir),
    }));
    expect(before.events).toContainEqual(expect.objectContaining({ status: 304 }));
    expect(before.changes).toContainEqual(
      expect.objectContaining({ diff: expect.stringMatching(/five pounds.*six pounds/s) }),
    );
    expect(now).toMatchObject(before);
  });

  test('is classified alike by the model file of that release', async () => {
    const [before, now] = await fromBoth(async (cli, dir) => {
      rmSync(join(dir, 'library.db'));
      const counts = await cli.json('classify', '--model', model, '--dir', dir);
      const records = await cli.jsonLines('export', '--dir', dir);
      return { counts, pages: records.map(({ url, category }) => ({ url, category })) };
    });
    expect(before.counts.categories).toHaveLength(2);
    expect(now).toMatchObject(before);
  });
});
