import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { lastValueFrom } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { extractMarkdown, extractText, readCrawl } from '../../src/index.js';
import { rxcrawl } from '../support/cli.js';
import { runSql } from '../support/library.js';
import { scratch } from '../support/scratch.js';
import { serve } from '../support/server.js';

const page = (port, time) =>
  `<main><h1>Limits</h1><p>Up to 2<sup>31</sup> jobs on port ${port}.<p class=offer>Buy more</main><footer>${time}</footer>`;

async function crawled(...flags) {
  const pages = { '/': page(80, 1) };
  const site = await serve(pages);
  const dir = join(scratch(), 'crawl');
  const run = async (...args) => {
    const { code, stdout, stderr } = await rxcrawl([...args, '-o', dir]);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  await run('crawl', site.origin, ...flags);
  const change = async (...args) =>
    JSON.parse(await run('recrawl', '--all', '--format', 'jsonl', ...args)).change;
  return { pages, site, dir, run, change };
}

test('a folder remembers its selectors, and is analysed again when they change', async () => {
  const { run, site } = await crawled('--drop', '.offer');
  const text = async (...flags) => JSON.parse(await run('export', ...flags)).text;
  expect(await text()).toBe('Limits\nUp to 2^31 jobs on port 80.');
  expect(await text('--content', 'p')).toBe('Up to 2^31 jobs on port 80.');
  expect(await text('--drop', '')).toBe('Up to 2^31 jobs on port 80.\nBuy more');
  expect(await run('search', 'buy')).toContain(site.origin);

  const got = await rxcrawl(['get', site.origin, '--as', 'markdown', '--content', 'h1']);
  expect(got.stdout).toBe('# Limits\n');
  const bad = await rxcrawl(['get', site.origin, '--drop', 'p[']);
  expect(bad).toMatchObject({ code: 2, stderr: expect.stringContaining('--drop: "p[" is not') });
}, 60_000);

test('the operators take them as options', async () => {
  const { dir } = await crawled();
  const operators = [extractText({ content: 'h1' }), extractMarkdown({ drop: '.offer' })];
  expect(await lastValueFrom(readCrawl(dir).pipe(...operators))).toMatchObject({
    mainText: 'Limits',
    markdown: '# Limits\n\nUp to 2<sup>31</sup> jobs on port 80.\n',
  });
  expect(() => extractText({ drop: 'p >' })).toThrow('is not a CSS selector');
}, 60_000);

describe.each([
  ['saved', []],
  ['not saved', ['--no-save']],
])('to recrawl, a page that is %s', (_, flags) => {
  /** With the version that the first release recorded, whose extractor ran a power into its base. */
  async function released() {
    const folder = await crawled(...flags);
    const text = 'Limits\nUp to 231 jobs on port 80.\nBuy more';
    const hash = createHash('sha256').update(text.replace(/\s+/g, ' ')).digest('base64url');
    runSql(
      join(folder.dir, 'crawl.db'),
      `INSERT INTO versions (url_id, at, digest, text) SELECT id, 1, '${hash.slice(0, 22)}', x'${deflateSync(text).toString('hex')}'
       FROM urls WHERE status = 200`,
    );
    return folder;
  }

  test('is not changed by a new extractor or new selectors', async () => {
    const { pages, change } = await released();
    pages['/'] = page(80, 22);
    expect(await change()).toBe('unchanged');
    pages['/'] = page(80, 333);
    expect(await change('--drop', '.offer')).toBe('unchanged');
    pages['/'] = page(80, 333).replace('Buy more', 'Buy now');
    expect(await change()).toBe('unchanged');
  }, 60_000);

  test.each([
    ['an edit', page(81, 1)],
    ['an addition', page(80, 1).replace('</main>', '<p>A new paragraph of some length.</main>')],
  ])(
    'is still changed by %s',
    async (_, html) => {
      const { pages, change } = await released();
      pages['/'] = html;
      expect(await change()).toBe('changed');
    },
    60_000,
  );
});
