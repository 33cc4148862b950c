import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { parse } from 'csv-parse/sync';
import { crawl, fetchPage, savePage, sqliteFrontier } from 'rxcrawl';
import { lastValueFrom, of, pipe } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { WARCParser } from 'warcio';
import { csvRow } from '../../src/text/format/csv.js';
import { CLI, rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve, type Route } from '../support/server.js';
import { filesIn } from '../support/web.js';
import { mainMarkdown } from '../support/main-markdown.js';

async function crawled(pages: Record<string, Route>) {
  const { origin } = await serve(pages);
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  await run('crawl', origin);
  return { origin, cwd, run };
}

test('control characters reach no Markdown and no MCP answer, and a script’s own marks do', async () => {
  const marks = '\x1b[2J\x07\u202e\uffff';
  const persian = 'می\u200cخواهم\u200f';
  const { origin, cwd, run } = await crawled({
    '/': file(
      'text/html; charset=utf-8',
      `<title>Tea${marks}\u2028</title><meta name=description content="Hot&#27;${marks}"><main><p>Leaves&#7;${marks} ${persian}
      <img src=a.png alt="Pot${marks}"><pre>code${marks}\rmore</pre>${links('plain')}</main>`,
    ),
    '/plain': file('text/plain; charset=utf-8', `Leaves${marks}`),
  });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd }),
  );
  onTestFinished(() => client.close());
  for (const format of ['markdown', 'llms'])
    await run('export', '--format', format, '--to', `out/${format}`);
  const answers = await Promise.all([
    client.callTool({ name: 'read', arguments: { url: origin } }),
    client.callTool({ name: 'search', arguments: { query: 'leaves' } }),
  ]);
  const texts = [
    ...filesIn(join(cwd, 'out')).map(String),
    ...answers.map(({ content }) => (content as { text: string }[])[0]!.text),
  ];
  expect(texts.filter((text) => /(?!\n)[\p{Cc}\u202e\u2028\uffff\ufffd]/u.test(text))).toEqual([]);
  expect(texts.filter((text) => text.includes(persian)).length).toBeGreaterThanOrEqual(3);
});

test('a control character that is left out makes no markup of the text after it', () => {
  expect(mainMarkdown('<p>\x07# Tea</p>', 'https://a.test/')).toBe('\\# Tea\n');
});

test('a cell is quoted wherever a spreadsheet might split it', () => {
  expect(csvRow(['x;=1+1', 'x\t=1', '=1', 'tea'])).toBe(`"x;=1+1","x\t=1",'=1,tea\n`);
});

test('a long cell is whole, with a warning, and is cut only for Excel', async () => {
  const text = 'tea '.repeat(10_000).trim();
  const { cwd, run } = await crawled({ '/': `<p>${text}</p>` });
  const cells = async (...flags: string[]) => {
    const { stderr } = await run('export', '--to', 'out.csv', ...flags);
    expect(stderr).toMatch(/32,767.*--excel/);
    return parse<{ text: string }>(readFileSync(join(cwd, 'out.csv')), {
      bom: true,
      columns: true,
    })[0]!.text;
  };
  for (const flags of [[], ['--select', 'text=p']]) {
    expect(await cells(...flags)).toBe(text);
    expect(await cells(...flags, '--excel')).toHaveLength(32_766);
  }
});

test('a file is packed or not as its name says', async () => {
  const { cwd, run } = await crawled({ '/': '<p>Tea' });
  await run('export', '--to', 'a.csv.gz');
  await run('export', '--to', 'a.warc');
  expect(gunzipSync(readFileSync(join(cwd, 'a.csv.gz'))).toString()).toContain('url,status');
  expect(readFileSync(join(cwd, 'a.warc'), 'utf8')).toMatch(/^WARC\/1.1/);
});

test('llms.txt leaves out pages that say noindex, but not a copy of one that does not', async () => {
  const text = '<p>Steep the leaves for two minutes.';
  const { origin, cwd, run } = await crawled({
    '/': links('print', 'header', 'guide'),
    '/print': `<meta name=robots content=noindex>${text}`,
    '/header': reply(200, '<p>Drafts', { 'x-robots-tag': 'noindex' }),
    '/guide': text,
  });
  expect((await run('export', '--format', 'llms', '--to', '.')).stderr).toContain(
    'Left out 2 pages marked noindex',
  );
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  const listed = [`${origin}/`, `${origin}/guide`];
  expect(read('llms.txt').match(/(?<=\]\()[^)]+/g)).toEqual(listed);
  expect(read('llms-full.txt').match(/(?<=^Source: ).*/gm)).toEqual(listed);
});

test('the answer to a POST has its request in a WARC, and is in no sitemap', async () => {
  const { origin } = await serve({
    '/': 'Home',
    '/find': 'Hits',
    '/order': redirect('/thanks', 303),
    '/thanks': 'Thanks',
  });
  const dir = scratch();
  const headers = { 'x-api-key': 'hush-hush' };
  await lastValueFrom(
    of(
      origin,
      { url: `${origin}/find`, form: { q: 'tea' }, headers },
      { url: `${origin}/order`, json: 1 },
    ).pipe(crawl(pipe(fetchPage(), savePage()), { frontier: sqliteFrontier(dir) })),
  );
  const { stdout } = await rxcrawl(['export', '--dir', dir, '--format', 'sitemap']);
  expect(stdout.match(/(?<=<loc>)[^<]+/g)).toEqual([`${origin}/`]);

  const path = join(scratch(), 'a.warc.gz');
  await rxcrawl(['export', '--dir', dir, '--to', path]);
  const requests: string[][] = [];
  let previous: string | null | undefined;
  for await (const record of new WARCParser(createReadStream(path))) {
    if (record.warcType === 'request') {
      expect(record.warcHeader('WARC-Concurrent-To')).toBe(previous);
      expect(record.httpHeaders!.headers.has('x-api-key')).toBe(false);
      requests.push([record.httpHeaders!.statusline, await record.contentText()]);
    }
    previous = record.warcHeader('WARC-Record-ID');
  }
  expect(requests).toEqual([
    ['POST /find HTTP/1.1', 'q=tea'],
    ['POST /order HTTP/1.1', '1'],
  ]);
});
