import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, serve } from '../support/server.js';

const SEED = 'http://127.0.0.1:1/';

test.each([
  [[], 'name a command'],
  [['crwl'], 'no command "crwl"'],
  [['crawl'], 'name a URL'],
  [['crawl', 'ftp://127.0.0.1/'], 'ftp://127.0.0.1/'],
  [['crawl', SEED, '--depht', '2'], 'depht'],
  [['crawl', SEED, '--depth'], '"depth" needs a value'],
  [['crawl', SEED, '-d', '1.5'], '--depth: "1.5"'],
  [['crawl', SEED, '--delay', 'soon'], '--delay: "soon"'],
  [['crawl', SEED, '--max-size', '10 apples'], '--max-size: "10 apples"'],
  [['crawl', SEED, '--scope', 'world'], '--scope: "world"'],
  [['crawl', SEED, '--exclude', '('], '--exclude: invalid'],
  [['crawl', SEED, '--assets=yes'], '--assets: "yes"'],
  [['crawl', SEED, '--select', 'h1'], '--select: "h1"'],
  [['crawl', '--input', 'seeds.txt'], 'seeds.txt: there is no such file'],
  [['get', 'page.html'], 'page.html: there is no such file'],
  [['status', 'help'], '"help" is not a URL'],
  [['serve', 'help'], 'unexpected argument "help"'],
])('%j is wrong usage, and makes no folder', async (args, cause) => {
  const cwd = scratch();
  const { code, stdout, stderr } = await rxcrawl(args, { cwd });
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(/^rxcrawl: .*\n$/);
  expect(stderr).toContain(cause);
  expect(existsSync(join(cwd, 'crawl'))).toBe(false);
});

test('every command that the help lists has examples', async () => {
  const { stdout } = await rxcrawl(['--help']);
  const listed = stdout.slice(stdout.indexOf('Commands:'), stdout.indexOf('Options:'));
  const names = [...listed.matchAll(/^ {2}rxcrawl (\w+)/gm)].map(([, name]) => name!);
  expect(names).toEqual(expect.arrayContaining(['crawl', 'get', 'status']));
  for (const name of names) {
    const help = await rxcrawl([name, '-h']);
    expect(help.code).toBe(0);
    expect(help.stdout).toContain(`Examples:\n  rxcrawl ${name}`);
  }
});

test("--version is the package's", async () => {
  const { version } = JSON.parse(
    readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
  );
  expect((await rxcrawl(['--version'])).stdout).toBe(`${version}\n`);
});

test('--input - takes a list as people keep one', async () => {
  const site = await serve({ '*': 'page' });
  const input = `# mine\r\n\r\n${site.origin}/a\r\n${site.origin.slice('http://'.length)}/b\r\n`;
  const { code } = await rxcrawl(['crawl', '--input', '-'], { cwd: scratch(), input });
  expect(code).toBe(0);
  expect(site.paths().sort()).toEqual(['/a', '/b']);
});

test('--config holds seeds and flags, and the command line wins', async () => {
  const site = await serve({ '/': links('/a', '/b'), '/a': links('/deep') });
  const cwd = scratch();
  const config = { seeds: [site.origin], depth: 0, exclude: ['/b'], headers: { 'X-Key': 'k' } };
  writeFileSync(join(cwd, 'c.json'), `\ufeff${JSON.stringify({ ...config, dir: 'out' })}`);
  expect((await rxcrawl(['crawl', '--config', 'c.json', '-d', '1'], { cwd })).code).toBe(0);
  expect(site.paths()).toEqual(['/', '/a']);
  expect(site.requests.at(-1)?.headers['x-key']).toBe('k');
  expect((await rxcrawl(['status', '--config', 'c.json'], { cwd })).stdout).toContain('out: 2');
});

test.each([
  ['{"depht": 1}', '"depht"'],
  ['{\n"depth" 1}', 'line 2'],
])('the config file %j is refused', async (text, cause) => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'c.json'), text);
  const ran = await rxcrawl(['crawl', SEED, '--config', 'c.json'], { cwd });
  expect(ran).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
});
