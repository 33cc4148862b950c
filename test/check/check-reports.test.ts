import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'cheerio';
import { parse } from 'csv-parse/sync';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { readBaseline } from '../../src/terminal/input/baseline.js';
import { UsageError } from '../../src/errors.js';
import { CHECK_FORMATS, checkReport } from '../../src/terminal/output/check-reports.js';
import { noPaint } from '../../src/text/format/printable.js';
import { findChromium } from '../../src/web/browser/find.js';
import {
  link,
  NOT_FOUND,
  render,
  reportOf,
  reportWith,
  SAMPLE,
  SITE,
} from '../support/check-report.js';
import { scratch } from '../support/scratch.js';

const records = (csv: string) => parse<Record<string, string>>(csv, { columns: true });

describe('reports', () => {
  test('text groups problems by page, in the order of their lines', async () => {
    expect(render('text', SAMPLE)).toBe(`Incomplete: the check stopped with 1 link not checked

Seeds and sitemap entries
  broken   https://site.test/listed
           404 Not Found

https://site.test/a
  line 7    known    https://site.test/old  "Archive"
                     404 Not Found
  line 120  broken   https://site.test/gone  "Guide"
                     404 Not Found

https://site.test/b
  line 3  broken   https://site.test/gone
                   404 Not Found
  line 5  warning  https://site.test/moved  "News"
                   moved for good
  line 9  blocked  https://other.test/  "Partner"
                   403 Forbidden

Skipped 1 (limit): not reached before the check stopped
7 links in 1.2 s: 2 ok, 3 broken (2 new, 1 known), 1 blocked, 1 skipped; 1 warning
`);
  });

  test('a clean check is one line', async () => {
    const report = reportOf([link('dist/index.html')]);
    expect(render('text', report)).toBe('1 link in 1.2 s: 1 ok, 0 broken\n');
  });

  test('JSON has every field, and marks as known only what is still broken', async () => {
    expect(JSON.parse(render('json', SAMPLE))).toEqual({
      summary: { ok: 2, broken: 3, blocked: 1, skipped: 1 },
      links: SAMPLE.links.map((each) =>
        each.url === `${SITE}/old` ? { ...each, known: true } : each,
      ),
    });
    expect(JSON.parse(render('json', reportOf([]))).links).toEqual([]);
  });

  test('CSV has a row for each URL and referrer', async () => {
    const rows = records(render('csv', SAMPLE));
    expect(rows).toHaveLength(8);
    expect(rows.slice(1, 5)).toMatchObject([
      { url: `${SITE}/gone`, status: '404', referrer: `${SITE}/b`, line: '3', known: 'false' },
      { url: `${SITE}/gone`, referrer: `${SITE}/a`, line: '120', text: 'Guide' },
      { url: `${SITE}/old`, known: 'true' },
      { url: `${SITE}/listed`, referrer: '' },
    ]);
  });

  test.each(['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', '=a,"b"\nc'])(
    'CSV keeps %j as text',
    async (text) => {
      const [row] = records(render('csv', reportWith(text)));
      expect(row).toMatchObject({ url: `'${text}`, text: `'${text}`, statusText: `'${text}` });
    },
  );

  test('JUnit fails on new breakage only', async () => {
    const $ = load(render('junit', SAMPLE), { xml: true });
    const names = (tag: string) =>
      $(tag)
        .toArray()
        .map((node) => $(node).parent().attr('name'));
    expect($('testsuite').attr()).toMatchObject({ tests: '7', failures: '2', skipped: '3' });
    expect(names('failure')).toEqual([`${SITE}/gone`, `${SITE}/listed`]);
    expect(names('skipped')).toEqual([`${SITE}/old`, 'https://other.test/', `${SITE}/later`]);
    expect($('failure').first().text()).toBe(
      `404 Not Found\n${SITE}/a, line 120: "Guide"\n${SITE}/b, line 3`,
    );
  });

  test.each(CHECK_FORMATS)('%s lets no terminal escape through', async (format) => {
    const output = render(format, reportWith('a\x1b[2J\x9b1m\x07\r\u202ez'));
    expect(output).toContain('[2J');
    for (const control of '\x1b\x9b\x07\r\u202e') expect(output).not.toContain(control);
  });

  test.each(CHECK_FORMATS)('%s comes in chunks, with every link', async (format) => {
    const links = Array.from({ length: 3000 }, (_, n) => link(`${SITE}/page-${n}`, NOT_FOUND));
    const chunks = [...checkReport(format, reportOf(links), noPaint)];
    expect(chunks.length).toBeGreaterThan(1);
    expect(new Set(chunks.join('').match(/page-\d+/g)).size).toBe(3000);
  });
});

describe('baseline', () => {
  function saved(content: string | Buffer) {
    const path = join(scratch(), 'old.json');
    writeFileSync(path, content);
    return path;
  }

  test.each([
    ['UTF-8', (json: string) => json],
    ['UTF-8 with a BOM', (json: string) => `\ufeff${json}`],
    ['UTF-16', (json: string) => Buffer.from(`\ufeff${json.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ])('is read from %s', async (_name, encode) => {
    const json = render('json', reportOf([...SAMPLE.links, link('dist/é.html', NOT_FOUND)]));
    expect([...readBaseline(saved(encode(json)))]).toEqual([
      `${SITE}/gone`,
      `${SITE}/old`,
      `${SITE}/listed`,
      'dist/é.html',
    ]);
  });

  test.each([
    ['', 'is empty'],
    ['url,verdict', 'is not valid JSON'],
    ['null', 'has no list of "links"'],
    ['{"links":[{"url":"a","verdict":"ok"},{"url":"b"}]}', 'of link 2'],
  ])('%j is refused', (content, cause) => {
    const path = saved(content);
    expect(() => readBaseline(path)).toThrow(UsageError);
    expect(() => readBaseline(path)).toThrow(cause);
  });
});

describe('findChromium', () => {
  afterEach(() => vi.unstubAllEnvs());

  test('takes RXCRAWL_CHROMIUM alone if it is set, and otherwise looks on PATH', () => {
    const dir = scratch();
    const [chrome, mine] = ['google-chrome', 'mine'].map((name) => {
      const path = join(dir, process.platform === 'win32' ? `${name}.exe` : name);
      writeFileSync(path, '', { mode: 0o755 });
      return path;
    });
    vi.stubEnv('PATH', dir);
    const found = ['', 'mine', mine, join(dir, 'typo'), dir].map((value) => {
      vi.stubEnv('RXCRAWL_CHROMIUM', value);
      return findChromium();
    });
    expect(found).toEqual([chrome, mine, mine, undefined, undefined]);
  });
});
