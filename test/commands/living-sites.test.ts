import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, reply, serve, type Route } from '../support/server.js';

const NOINDEX = '<meta name=robots content=noindex>';
const prose = (topic: string) =>
  `The ${topic} is picked in spring, and dried over a slow fire until its leaves turn dark and sweet.`;
const page = (title: string, text = prose(title), head = '') =>
  `<title>${title}</title>${head}<main><h1>${title}</h1><p>${text}</p></main>`;

async function crawled(pages: Record<string, Route>, ...flags: string[]) {
  const { origin, paths } = await serve(pages);
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  const pathsIn = async (...args: string[]) =>
    (await run(...args)).lines().map(({ url }) => String(url).slice(origin.length).split('#')[0]);
  return { origin, paths, cwd, run, pathsIn, first: await run('crawl', origin, ...flags) };
}

const withCopies = (): Record<string, Route> => ({
  '/': page('Home') + links('/sencha?print=1', '/sencha', '/login', '/a', '/teas/assam'),
  '/sencha?print=1': page('Sencha'),
  '/sencha': page('Sencha'),
  '/login': page('Login', 'Who are you?', NOINDEX),
  '/a': page('Assam', undefined, '<link rel=canonical href=/teas/assam>'),
  '/teas/assam': page('Assam'),
});

test('a corpus leaves out hidden pages and exact copies, and keeps the canonical or plainest URL', async () => {
  const { origin, cwd, run, pathsIn } = await crawled(withCopies());
  expect(await pathsIn('export', '--format', 'chunks')).toEqual(['/', '/sencha', '/teas/assam']);
  expect(await pathsIn('search', 'sencha', '--exact', '--format', 'jsonl')).toContain('/sencha');

  const markdown = (...flags: string[]) =>
    run('export', '--format', 'markdown', '--to', 'notes', ...flags);
  const files = () =>
    readdirSync(join(cwd, 'notes'), { recursive: true, encoding: 'utf8' }).filter((name) =>
      name.endsWith('.md'),
    );
  await markdown('--all-pages');
  expect(files()).toHaveLength(6);
  expect((await markdown()).stderr).toContain(
    "Left out 1 page marked noindex, and 2 pages whose text is exactly another's; --all-pages",
  );
  expect(files()).toHaveLength(3);

  const told = (await run('export')).lines().filter(({ noindex, copyOf }) => noindex || copyOf);
  expect(told).toMatchObject([
    {
      url: `${origin}/sencha?print=1`,
      copyOf: `${origin}/sencha`,
      duplicateOf: `${origin}/sencha`,
    },
    { url: `${origin}/login`, noindex: true, copyOf: null },
    { url: `${origin}/a`, copyOf: `${origin}/teas/assam` },
  ]);
});

test('pages that differ only in a sign are no exact copies', async () => {
  const { pathsIn } = await crawled({
    '/': links('/a', '/b'),
    '/a': page('Cold', `${prose('tea')} Keep it at -5 degrees.`),
    '/b': page('Cold', `${prose('tea')} Keep it at 5 degrees.`),
  });
  expect(await pathsIn('export', '--format', 'chunks')).toEqual(['/', '/a', '/b']);
});

test("`changes` is about the corpus's pages", async () => {
  const pages = withCopies();
  const { run, pathsIn } = await crawled(pages);
  pages['/sencha'] = pages['/sencha?print=1'] = page('Sencha', `${prose('Sencha')} It is green.`);
  pages['/login'] = page('Login', 'Who are you today?', NOINDEX);
  await run('recrawl', '--all');
  expect(await pathsIn('changes', '--format', 'jsonl')).toEqual(['/sencha']);
  expect(await pathsIn('changes', '--format', 'jsonl', '--all-pages')).toHaveLength(3);
});

test('on a staging site, only a sitemap obeys noindex', async () => {
  const { cwd, run, pathsIn } = await crawled({
    '/': page('Home', undefined, NOINDEX) + links('/sencha'),
    '/sencha': page('Matcha', undefined, NOINDEX),
  });
  expect(await pathsIn('search', 'matcha', '--format', 'jsonl')).toEqual(['/sencha']);
  await run('export', '--format', 'llms', '--to', 'out');
  expect(readFileSync(join(cwd, 'out/llms.txt'), 'utf8')).toContain('Matcha');
  expect((await run('export', '--format', 'sitemap')).stdout).not.toContain('<loc>');
});

test('a page with the same text and records as another gives no second set of rows', async () => {
  const post = (reply: string) => `${page('Sencha')}<form><h3>${reply}</h3><b>In stock</b></form>`;
  const flags = ['--select', 'stock=b', '--format', 'csv'];
  const { origin, first, run, pathsIn } = await crawled(
    {
      '/': links('/sencha', '/assam'),
      '/sencha': post('Leave a reply') + links('?replytocom=7'),
      '/sencha?replytocom=7': post('Reply to Ann') + links('?replytocom=7'),
      '/assam': `${page('Assam')}<b>In stock</b>`,
    },
    ...flags,
  );
  const rowsOf = ({ stdout }: { stdout: string }) => stdout.trim().split(/\r?\n/).slice(1).sort();
  const rows = [`${origin}/assam,In stock`, `${origin}/sencha,In stock`];
  expect(rowsOf(first)).toEqual(rows);
  expect(rowsOf(await run('crawl', origin, ...flags))).toEqual(rows);
  expect(await pathsIn('export', '--records')).toEqual(['/sencha', '/assam']);
  expect(await pathsIn('export', '--select', 'stock=b')).toEqual(['/sencha', '/assam']);
});

test('search puts a post above the archives that quote it', async () => {
  const teaser = (title: string) =>
    `<h2><a href=/${title}>${title}</a></h2><p>${prose(`${title}leaf`)}`;
  const { pathsIn } = await crawled({
    '/': `<title>Blog</title><main>${teaser('Sencha')}${teaser('Assam')}</main>${links('/tag')}`,
    '/tag': `<title>Green</title><main><h1>Green</h1>${teaser('Sencha')}</main>`,
    '/Sencha': page(
      'Sencha',
      `${prose('Senchaleaf')} ${'Much more can be said of it. '.repeat(80)}`,
    ),
    '/Assam': page('Assam'),
  });
  const hits = await pathsIn('search', 'senchaleaf', '--format', 'jsonl');
  expect(hits[0]).toBe('/Sencha');
  expect(hits).toHaveLength(3);
});

test('the summary names each parked shape, and `status URL` says why a URL was left', async () => {
  const names = Array.from({ length: 30 }, (_, at) => `/tea${at}`);
  const { origin, first, run } = await crawled({
    '/': links('/list'),
    '/list': links(...names),
    '*': (request, response) =>
      reply(
        200,
        request.url!.includes('?')
          ? page('Edit', 'No.', NOINDEX)
          : page(request.url!) + links('?do=talk'),
      )(request, response),
  });
  const [, urls, example = ''] = /(\d+) {2}\?do=talk, such as (\S+)/.exec(first.stderr) ?? [];
  expect(Number(urls)).toBeGreaterThan(15);
  expect((await run('status', '--format', 'json')).lines()[0]).toMatchObject({
    parked: [{ shape: '?do=talk', urls: Number(urls), example }],
  });
  expect((await run('status', example)).stdout.split('\n')).toEqual([
    example,
    expect.stringMatching(/^Skipped \(barren\).*--always/),
    'Reached by way of',
    `  ${origin}/`,
    `  ${origin}/list`,
    `  ${example.split('?')[0]}`,
    '',
  ]);
  expect((await run('status', `${origin}/list`)).stdout).toContain('Fetched at depth 1: 200');
  expect((await run('status', `${origin}/other`)).stdout).toContain('Never seen: no page');
});

test('a seed that says nofollow is not done, unless its links are not wanted', async () => {
  const { origin, first, run, paths } = await crawled({
    '/': `<meta name=robots content=nofollow>${links('/a', '/private')}`,
    '/a': page('A'),
    '/robots.txt': reply(200, 'User-agent: *\nDisallow: /private'),
  });
  for (const { code, stderr } of [first, await run('crawl', origin)]) {
    expect(code).toBe(3);
    expect(stderr).toMatch(/Not done: .*--no-robots-meta/);
  }
  expect((await run('crawl', origin, '--depth', '0', '-o', 'one')).code).toBe(0);
  expect((await run('crawl', origin, '--no-robots-meta')).code).toBe(0);
  expect(paths()).toEqual(['/', '/', '/a']);
});
