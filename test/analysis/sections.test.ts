import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { extractText, indexPage, searchIndex, type SearchHit } from 'rxcrawl';
import { fakePage } from 'rxcrawl/testing';
import { of } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, serve, type Route } from '../support/server.js';

const entry = (name: string, text: string) =>
  `<dl><dt id="${name}">${name}(items)</dt><dd><p>${text}</p></dd></dl>`;
const page = (title: string, body: string) =>
  `<title>${title}</title><main><h1 id=top>${title}</h1>${body}</main>`;

async function manual() {
  const pages: Record<string, Route> = {
    '/': page(
      'Manual',
      '<p>See <a href=tasks>concurrent work</a>, <a href=news>news</a>, <a href=tables>tables</a> and <a href=long>all</a>.</p>',
    ),
    '/tasks': page(
      'Tasks',
      `<p>Tasks run side by side.</p>${entry('jobs.sleep', 'Waits for some seconds.')}${entry('jobs.gather', 'Collects the results of several tasks.')}${entry('jobs.cancel', 'Stops one.')}`,
    ),
    '/news': page(
      'News',
      '<p>Jobs gather speed. How jobs gather is what I do in a file: read it, says jobs.gather, and tables.</p>',
    ),
    '/tables': page(
      'Tables',
      '<h2 id=cells>Cells</h2><p>Cells hold values.</p><a name=old></a><h2 id=reading>Reading table files</h2><p id=rows>Read each file of tables row by row.</p>',
    ),
    '/long': page(
      'Long',
      Array.from(
        { length: 900 },
        (_, at) => `<p>Sentence number ${at} stands here alone.</p>`,
      ).join(''),
    ),
  };
  const { origin } = await serve(pages);
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  await run('crawl', origin);
  const hits = async (...args: string[]) =>
    JSON.parse((await run('search', ...args, '--format', 'json')).stdout) as SearchHit[];
  return { pages, origin, dir: join(cwd, 'crawl'), run, hits };
}

test('a hit lands on the section that defines an identifier, for the command and the library alike', async () => {
  const { hits, origin, dir } = await manual();
  const found = await hits('jobs.gather', '--exact');
  expect(found[0]).toMatchObject({
    url: `${origin}/tasks`,
    section: { heading: 'jobs.gather(items)', url: `${origin}/tasks#jobs.gather` },
    snippet: 'jobs.gather(items) Collects the results of several tasks.',
  });
  const index = searchIndex(join(dir, 'library.db'));
  onTestFinished(() => index.close());
  expect(index.search('jobs.gather', { exact: true })).toEqual(found);
  expect(index.search('sleep speed')).toEqual(await hits('sleep speed'));
});

test('a name that only a URL or an anchor spells out finds its page and its definition', async () => {
  const pages = {
    '/uses': page(
      'Uses of shop.util.List',
      '<h2>Methods that are taken from shop.util.List</h2><p>See List.add, or shop.loop.run.</p>',
    ),
    '/shop/util/List.html': page(
      'List',
      `<h2 id=added>added</h2><p>Like List.add.</p><h2 id=add>add</h2><p>Appends.</p>`,
    ),
    '/events': page(
      'Events',
      '<p>The shop is open.</p><dl><dt id=shop.loop.run>loop.run()<dd>Goes round.</dl>',
    ),
  };
  const { origin } = await serve({ '/': links(...Object.keys(pages)), ...pages });
  const dir = scratch();
  await rxcrawl(['crawl', origin, '-o', dir, '--index']);
  const index = searchIndex(join(dir, 'library.db'));
  onTestFinished(() => index.close());
  const found = (query: string) =>
    index.search(query, { exact: true }).map(({ section }) => section.url.slice(origin.length));

  expect(found('shop.util.List')).toContain('/shop/util/List.html#top');
  for (const query of ['List.add', 'List#add', 'shop::util::List::add'])
    expect(found(query)).toContain('/shop/util/List.html#add');
  expect(found('shop.loop.run')).toContain('/events#shop.loop.run');
  expect(found('"shop.loop.run"')).toEqual([expect.stringMatching(/^\/uses/)]);
  expect(found('util* appends')).toEqual([]);
});

test('near matches follow the pages with all the words, unless the search is exact', async () => {
  const { hits, run, origin } = await manual();
  const marks = async (query: string) =>
    (await hits(query)).map(({ url, near }) => [url.slice(origin.length), near]);
  expect(await marks('gather speed')).toEqual([
    ['/news', undefined],
    ['/tasks', true],
  ]);
  expect(await marks('gather speed -seconds')).toEqual([['/news', undefined]]);
  expect(await marks('"gather speed" seconds')).toEqual([['/news', true]]);
  expect((await marks('how do I read a table file'))[0]).toEqual(['/tables', true]);

  expect(await hits('colelcts', '--exact')).toEqual([]);
  expect(await hits('colelcts')).toMatchObject([
    { near: true, corrections: { colelcts: 'collects' } },
  ]);
  expect((await run('search', 'colelcts')).stdout).toMatch(/corrected to "collects".*near match/s);
});

test('an MCP client searches, reads just that section, pages through, and follows a recrawl', async () => {
  const { dir, origin, pages, run } = await manual();
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', '--dir', dir] }),
  );
  onTestFinished(() => client.close());
  async function call(name: string, args: Record<string, unknown>) {
    const { content } = await client.callTool({ name, arguments: args });
    return (content as { text: string }[])[0].text;
  }
  const searched = (query: string) =>
    expect.poll(() => call('search', { query }), { timeout: 20_000 });

  await searched('jobs.gather').not.toContain('partial');
  const [url] = /http\S+/.exec(await call('search', { query: 'jobs.gather' })) ?? [];
  expect(url).toBe(`${origin}/tasks#jobs.gather`);
  const section = await call('read', { url });
  expect(section).toContain('Collects the results');
  expect(section).not.toMatch(/Waits|Stops/);

  for (const path of ['/tables#old', '/tables/#rows', '/%74ables#rows']) {
    const around = await call('read', { url: path });
    expect(around).toMatch(/^Source: \S+\/tables#reading\n.*row by row/s);
    expect(around).not.toContain('Cells hold');
  }

  const first = await call('read', { url: `${origin}/long` });
  const offset = Number(/offset (\d+)/.exec(first)?.[1]);
  const whole = first + (await call('read', { url: `${origin}/long`, offset }));
  expect(whole.match(/Sentence number \d+ stands here alone/g)).toHaveLength(900);
  expect(await call('list', { prefix: '/ta' })).toBe(
    `${origin}/tables Tables\n${origin}/tasks Tasks`,
  );
  expect(await call('list', { prefix: 'tas' })).toBe(`${origin}/tasks Tasks`);
  expect(await call('read', { url: `${origin}/none` })).toContain('not a saved page');

  pages['/news'] = page('News', '<p>Kettles whistle.</p>');
  await run('recrawl', '--all');
  await searched('kettles').toContain(`${origin}/news`);
  expect(await call('changes', { since: '1h' })).toContain(`changed ${origin}/news`);

  rmSync(dir, { recursive: true });
  expect(await call('list', {})).toContain('holds no crawl');
  pages['/news'] = page('News', '<p>Samovars hum.</p>');
  await run('crawl', origin);
  await searched('samovars').toContain(`${origin}/news`);
});

test('a prefix that finds too many pages to score their sections still gets the section that has it', () => {
  const index = searchIndex();
  onTestFinished(() => index.close());
  for (let at = 0; at < 250; at++) {
    const html = page(
      `Page ${at}`,
      `<p>Number ${at}.</p><h2 id=below>Below</h2><p>Kettles ${at}.</p>`,
    );
    of(fakePage({ url: `https://a.test/${at}`, body: html }))
      .pipe(extractText(), indexPage(index))
      .subscribe();
  }
  const hits = index.search('kett*', { limit: 300 });
  expect(new Set(hits.map(({ url }) => url)).size).toBe(250);
  expect(new Set(hits.map(({ section }) => section.heading))).toEqual(new Set(['Below']));
});
