import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { CLI, rxcrawl, start } from '../support/cli.js';
import { PASSWORD, serveWithLogin } from '../support/login-site.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve, type Route } from '../support/server.js';

const FIELDS = ['--each', 'li', '--select', 'name=h2', '--select', 'sale=.sale'];

const item = (name: string, sale = '') =>
  `<li><h2>${name}</h2>${sale && `<b class=sale>${sale}</b>`}</li>`;

function inFolder() {
  const cwd = scratch();
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  const rows = async (...args: string[]) =>
    parse((await run(...args, '--format', 'csv')).stdout).map((row) => row.slice(1));
  return { cwd, run, rows };
}

describe('records', () => {
  const shop = (): Record<string, Route> => ({
    '/': item('Thé, "vert"', '-10%') + item('乌龙') + links('2'),
    '/2': item('=cmd()'),
  });
  const ROWS = [
    ['name', 'sale'],
    ['Thé, "vert"', '-10%'],
    ['乌龙', ''],
    ["'=cmd()", ''],
  ];

  test('the crawl, its stored records and its saved pages give the same rows', async () => {
    const site = await serve(shop());
    const { rows, run, cwd } = inFolder();
    expect(await rows('crawl', site.origin, ...FIELDS)).toEqual(ROWS);
    const asked = site.requests.length;
    expect(await rows('export', '--records')).toEqual(ROWS);
    expect(await rows('export', ...FIELDS)).toEqual(ROWS);
    expect(site.requests).toHaveLength(asked);
    expect(await rows('get', `${site.origin}/2`, ...FIELDS)).toEqual([ROWS[0], ROWS[3]]);

    await run('export', '--records', '--format', 'csv', '--to', 'items.csv');
    expect(readFileSync(join(cwd, 'items.csv'), 'utf8')).toMatch(/^\ufeffurl,name,sale\n/);

    const redirected = openSync(join(cwd, 'stdout.csv'), 'w');
    execFileSync(process.execPath, [CLI, 'export', '--records', '--format', 'csv'], {
      cwd,
      stdio: ['ignore', redirected, 'ignore'],
    });
    closeSync(redirected);
    expect(readFileSync(join(cwd, 'stdout.csv'))).toEqual(readFileSync(join(cwd, 'items.csv')));
  });

  test('a listing that two URLs give has one set of rows', async () => {
    const list = item('a') + item('b') + links('?page=1');
    const site = await serve({ '/': list, '/?page=1': list });
    const { run } = inFolder();
    await run('crawl', site.origin, ...FIELDS);
    const exported = await run('export', '--records');
    expect(exported.lines().map(({ url }) => url)).toEqual([`${site.origin}/`, `${site.origin}/`]);
  });

  test('each is there once after a kill, with no saved page', async () => {
    const held = new EventTarget();
    let isHeld = true;
    const site = await serve({
      ...shop(),
      '/2': (request, response) =>
        isHeld
          ? held.dispatchEvent(new Event('asked'))
          : reply(200, item('=cmd()'))(request, response),
    });
    const { rows, cwd } = inFolder();
    const args = ['crawl', site.origin, '--no-save', ...FIELDS];
    const { child, done } = start(args, { cwd });
    await once(held, 'asked');
    child.kill('SIGKILL');
    await done;
    isHeld = false;
    expect(await rows(...args)).toEqual(ROWS);
    expect(await rows('export', '--records')).toEqual(ROWS);
  });

  test('a repeated scrape prints all its rows in every format, and asks for nothing', async () => {
    const site = await serve(shop());
    const { rows, run } = inFolder();
    const args = ['crawl', site.origin, ...FIELDS];
    const first = await run(...args, '--format=jsonl');
    expect((await run(...args, '--format=jsonl')).stdout).toBe(first.stdout);
    expect((await run('crawl')).stdout.match(/name: .*/g)).toHaveLength(3);
    expect(await rows('crawl', site.origin)).toEqual(ROWS);
    expect((await run('crawl', site.origin, '--no-select')).stdout).toBe('');
    expect(site.paths()).toHaveLength(2);
  });

  test.each([
    [[], 2],
    [['--no-save'], 4],
  ])('new selectors apply to the pages that are there (%j)', async (flags, requests) => {
    const site = await serve(shop());
    const { rows } = inFolder();
    const args = ['crawl', site.origin, ...flags];
    await rows(...args, ...FIELDS.slice(0, 4));
    expect((await rows(...args, ...FIELDS)).map(String).sort()).toEqual(ROWS.map(String).sort());
    expect(await rows('export', '--records')).toEqual(ROWS);
    expect(site.paths()).toHaveLength(requests);
  });

  test('a page that is asked for again gives its rows once, new or as they were', async () => {
    const pages = shop();
    const site = await serve(pages);
    const { rows } = inFolder();
    await rows('crawl', site.origin, ...FIELDS, '--no-save');
    pages['/'] = item('Assam') + links('2');
    pages['/2'] = reply(403);
    expect(await rows('crawl', site.origin, ...FIELDS)).toEqual([ROWS[0], ['Assam', ''], ROWS[3]]);
  });

  test('they follow a recrawl', async () => {
    const pages = shop();
    const { rows, run } = inFolder();
    await run('crawl', (await serve(pages)).origin, ...FIELDS);
    pages['/'] = item('Assam') + links('2');
    delete pages['/2'];
    await run('recrawl', '--all');
    expect(await rows('recrawl')).toEqual([ROWS[0], ['Assam', '']]);
    expect(await rows('export', '--records')).toEqual([ROWS[0], ['Assam', '']]);
  });

  test('a field is the text that a browser shows, and a selector that never matched is named', async () => {
    const site = await serve({ '/': '<div><p>One.</p><p>Two.</p><style>.x{}</style></div>' });
    const ran = await inFolder().run(
      'crawl',
      site.origin,
      '--select',
      'a=div',
      '--select',
      'b=.none',
      '--format',
      'jsonl',
    );
    expect(ran.lines()[0].fields).toEqual({ a: ['One. Two.'], b: [] });
    expect(ran.stderr).toContain('--select "b=.none" never matched');
    expect(ran.stderr).not.toContain('a=div');
  });
});

test('--keep saves only what matches, and files get plain names of their own', async () => {
  const offered = (name: string) =>
    reply(200, name, {
      'content-type': 'application/pdf',
      'content-disposition': `attachment; ${name}`,
    });
  const site = await serve({
    '/': links('more', 'a/Report.pdf', 'get?1', 'get?2', 'c.pdf?v=2', 'data.csv', 'list.php'),
    '/more': links('b/report.pdf', 'SCAN.PDF', 'view/7'),
    '/a/Report.pdf': file('application/pdf', 'a'),
    '/b/report.pdf': file('application/pdf', 'b'),
    '/SCAN.PDF': file('application/octet-stream', 'd'),
    '/view/7': file('application/pdf', 'e'),
    '/c.pdf?v=2': file('application/pdf', 'c'),
    '/data.csv': file('text/plain', 'a,b'),
    '/list.php': file('text/plain', 'a'),
    '/get?1': offered('filename="../../up.pdf"'),
    '/get?2': offered("filename*=UTF-8''%E8%8C%B6.pdf"),
  });
  const { run, cwd } = inFolder();
  const crawled = await run(
    'crawl',
    site.origin,
    '--keep',
    '\\.(pdf|csv|php)$',
    '--format',
    'jsonl',
  );
  expect(crawled.lines()).toHaveLength(9);
  await run('export', '--format', 'files', '--to', 'out');
  expect(readdirSync(join(cwd, 'out')).toSorted()).toEqual([
    '.rxcrawl-export',
    '7.pdf',
    'Report.pdf',
    'SCAN.PDF',
    'c.pdf',
    'data.csv',
    'list.php.txt',
    'report-2.pdf',
    'up.pdf',
    '茶.pdf',
  ]);
});

describe('login', () => {
  const PAGES = { '/': links('a', 'b', 'c', 'logout') };
  const login = (origin: string, password: string) => [
    'crawl',
    origin,
    '-c',
    '1',
    '--login',
    `${origin}/login`,
    '--field',
    'username=me',
    '--field',
    `password=${password}`,
  ];

  test('a session that ends is renewed, the logout link is skipped, and the password is not stored', async () => {
    const site = await serveWithLogin(PAGES, [4]);
    const cwd = scratch();
    const ran = await rxcrawl([...login(site.origin, 'env:SECRET'), '--format', 'jsonl'], {
      cwd,
      env: { SECRET: PASSWORD },
    });
    expect(ran.lines().filter(({ status }) => status === 200)).toHaveLength(4);
    expect(site.state.logins).toBe(2);
    expect(site.paths()).not.toContain('/logout');
    expect(ran.stderr).toContain('Skipped 1 (logout): would end the session\n');
    expect(readFileSync(join(cwd, 'crawl/crawl.db'), 'latin1')).not.toContain(PASSWORD);
  });

  test('a wrong password is exit 3', async () => {
    const site = await serveWithLogin(PAGES);
    const ran = await inFolder().run(...login(site.origin, 'wrong'));
    expect(ran.code).toBe(3);
    expect(ran.stderr).toMatch(/password/);
    expect(site.paths()).not.toContain('/a');
  });

  test('a session that cannot be renewed keeps no login page, and its URLs are asked for again', async () => {
    const behind: Route = (request, response) =>
      (request.headers.cookie === 'sid=new'
        ? reply(200, 'Secret')
        : redirect(`/signin?next=${request.url}`))(request, response);
    const site = await serve({ '/': links('a', 'b'), '/a': behind, '/b': behind, '*': 'Log in' });
    const { run } = inFolder();
    const ended = await run('crawl', site.origin, '-H', 'Cookie: sid=old');
    expect(ended.code).toBe(3);
    expect(ended.stderr).toContain('2 URLs wanted a login');
    expect((await run('crawl', site.origin, '-H', 'Cookie: sid=new')).code).toBe(0);
    expect((await run('export')).lines().map(({ url }) => url)).toEqual(
      ['/', '/a', '/b'].map((path) => site.origin + path),
    );
  });
});

test.each([
  ['crwal x --depth 1', 'Did you mean "crawl"?'],
  ['crawl a.test --dept 1', 'Did you mean --depth?'],
  ['https://a.test/', 'rxcrawl crawl https://a.test/'],
  ['crawl a.test --include *.pdf', "such as '\\.pdf$'"],
  ['export -o out.csv', 'use --to out.csv'],
  ['export --format json --to pages.csv', 'will hold json'],
  ['search tea -n 3', 'use --limit'],
  ['check dist', 'no such file or folder'],
  ['get a.test --format csv', 'needs --select'],
  ['help crawl', '--max-pages'],
])('"rxcrawl %s" names the remedy', async (words, hint) => {
  const { stdout, stderr } = await inFolder().run(...words.split(' '));
  expect(stdout + stderr).toContain(hint);
});
