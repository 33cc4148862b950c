import { describe, expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve, type Route } from '../support/server.js';

const paths = (start: string, length: number) => Array.from({ length }, (_, at) => start + at);

async function site(pages: Record<string, Route>) {
  const server = await serve(pages);
  const cwd = scratch();
  /** The exit code, the last line, and all of standard error. */
  async function run(command: string, ...flags: string[]) {
    const seed = command === 'recrawl' ? [] : [server.origin];
    const { code, stderr } = await rxcrawl([command, ...seed, '--retries=0', ...flags], { cwd });
    return { code, line: stderr.trimEnd().split('\n').at(-1), stderr };
  }
  return { ...server, run };
}

const notDone = (cause: string) => ({
  code: 3,
  line: expect.stringMatching(`^Not done: ${cause}`),
});

describe('a run whose URLs mostly fail', () => {
  test.each([
    ['403', reply(403)],
    ['500', reply(500)],
    ['redirect-loop', ((request, response) => redirect(request.url!)(request, response)) as Route],
  ])(
    'with %s is not done, however often it is run, until the site is mended',
    async (cause, bad) => {
      const pages = { '/': links(...paths('p', 6)), '*': bad };
      const { run } = await site(pages);
      expect(await run('crawl')).toMatchObject(notDone(`6 of 7 URLs failed \\(${cause}: 6`));
      expect(await run('crawl')).toMatchObject(notDone('6 of 6 URLs'));
      pages['*'] = 'Tea';
      expect(await run('crawl')).toMatchObject({
        code: 0,
        stderr: expect.stringContaining('200: 6'),
      });
    },
  );

  test('is not done either if they all redirect to one error page', async () => {
    const pages = { '/': links(...paths('p', 6)), '/denied': reply(403), '*': redirect('/denied') };
    expect(await (await site(pages)).run('crawl')).toMatchObject(notDone('6 of 7 URLs failed'));
  });

  test('stays so when it was a resume, and ends when those URLs are excluded', async () => {
    const pages = { '/': links(...paths('good', 8), ...paths('bad', 5)), '*': 'Tea' };
    const bad = Object.fromEntries(paths('/bad', 5).map((path) => [path, reply(403)]));
    const { run } = await site({ ...pages, ...bad });
    expect((await run('crawl', '--max-pages=9')).code).toBe(0);
    expect(await run('crawl')).toMatchObject(notDone('5 of 5'));
    expect(await run('crawl', '--exclude=bad[01]')).toMatchObject(notDone('3 of 3'));
    expect((await run('crawl', '--exclude=bad')).code).toBe(0);
  });

  test('is not done as a recrawl, nor is the next that finds nothing due; a check exits 1', async () => {
    const pages: Record<string, Route> = { '/': links(...paths('p', 6)), '*': 'Tea' };
    const { run } = await site(pages);
    await run('crawl');
    pages['*'] = reply(403);
    expect(await run('recrawl', '--all')).toMatchObject(notDone('6 of 7'));
    expect(await run('recrawl')).toMatchObject(notDone("6 of the crawl's 7"));
    expect((await run('check')).code).toBe(1);
    pages['*'] = 'Tea';
    expect((await run('recrawl', '--all')).code).toBe(0);
    expect((await run('recrawl')).code).toBe(0);
  });

  test('is not one with 4 errors, or with many answers of 404', async () => {
    const few = await site({ '/': links(...paths('p', 4)), '*': reply(500) });
    expect(await few.run('crawl')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('(500: 4); --retry-failed'),
    });
    expect((await few.run('crawl')).code).toBe(0);
    expect(few.paths()).toHaveLength(5);
    const missing = await site({ '/': links(...paths('p', 9)) });
    expect(await missing.run('crawl')).toMatchObject({ code: 0, line: 'Done' });
  });
});

test.each([
  ['only the home page and its style', 'Allow: /$\nAllow: /s.css\nDisallow: /', 3],
  ['all but most pages', 'Disallow: /p', 0],
  ['all but a style', 'Disallow: /s.css', 0],
])('a check where robots.txt allows %s', async (_, rules, code) => {
  const { run } = await site({
    '/robots.txt': `User-agent: *\n${rules}`,
    '/': `<link rel=stylesheet href=s.css>${links('/', 'about', ...paths('p', 6))}`,
    '/s.css': file('text/css', ''),
    '*': 'Tea',
  });
  expect(await run('check')).toMatchObject(code ? notDone('robots.txt forbids') : { code });
});

describe('a flag that picks from the site', () => {
  const PAGES = { '/': links('a'), '/a': '<li><h2>Tea</h2></li>' };

  test.each([
    [['--each', '.none', '--select', 'a=h2'], '--each ".none"'],
    [['--each', 'li', '--select', 'a=b'], '--select "a=b"'],
    [['--select', 'a=b', '--select', 'c=i'], '--select "a=b" and --select "c=i"'],
    [['--keep', 'pdf$'], "--keep 'pdf\\$'"],
    [['--content', 'main'], '--content "main"'],
  ])('fails each run of a crawl in which it never matched: %s', async (flags, named) => {
    const { run } = await site(PAGES);
    expect(await run('crawl', ...flags)).toMatchObject(notDone(`${named} never matched`));
    expect(await run('crawl', ...flags)).toMatchObject(notDone(`${named} never matched`));
  });

  test('is only warned of while pages are queued, or if it is one field of several', async () => {
    const { run } = await site(PAGES);
    const flags = ['--select', 'a=h2', '--select', 'b=b', '--keep', '/a$', '--content', 'li'];
    expect(await run('crawl', ...flags, '--max-pages=1')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('warning: --keep'),
    });
    for (let round = 0; round < 2; round++) {
      const { code, stderr } = await run('crawl', ...flags);
      expect([code, stderr.match(/warning: \S+ \S+/g)]).toEqual([0, ['warning: --select "b=b"']]);
    }
  });
});

test('a seed that leads nowhere is only warned of, on every run, if a sitemap has given pages', async () => {
  const { run } = await site({
    '/sitemap.xml': file('text/xml', '<urlset><url><loc>/a</loc></url></urlset>'),
    '/a': 'Tea',
  });
  for (let round = 0; round < 2; round++)
    expect(await run('crawl', '--sitemap')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('answered 404'),
    });
});
