import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { CLI, rxcrawl, start } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve } from '../support/server.js';

test.each([
  ['text/html; charset=latin1', Buffer.from('caf\xe9\r\n\x1b[0m', 'latin1')],
  ['application/pdf', randomBytes(10 * 2 ** 20)],
])('the bytes of %s are untouched, and no file is left', async (type, body) => {
  const { origin } = await serve({ '/': file(type, body) });
  const cwd = scratch();
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, 'get', origin], {
    cwd,
    env: { ...process.env, TMPDIR: cwd },
    encoding: 'buffer',
    maxBuffer: Infinity,
  });
  expect(stdout.equals(body)).toBe(true);
  expect(readdirSync(cwd)).toEqual([]);
});

test('links are resolved against the end of the redirects, without robots.txt', async () => {
  const other = await serve({ '/new/': links('a', 'a#top', '../b') }, '127.0.0.2');
  const site = await serve({ '/old': redirect(`${other.origin}/new/`) });
  const { stdout } = await rxcrawl(['get', `${site.origin}/old`, '--as', 'links']);
  expect(stdout).toBe(`${other.origin}/new/a\n${other.origin}/b\n`);
  expect([...site.requests, ...other.requests].map(({ path }) => path)).toEqual(['/old', '/new/']);
});

test('an error status is exit 3, but its headers can be shown', async () => {
  const { origin } = await serve({ '/': reply(404, 'no', { 'x-note': 'a\x9b2J' }) });
  expect(await rxcrawl(['get', origin])).toMatchObject({
    code: 3,
    stdout: '',
    stderr: `rxcrawl: ${origin}/ answered 404 Not Found\n`,
  });
  const { code, stdout } = await rxcrawl(['get', origin, '--as', 'headers']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^404 Not Found\n[^]*x-note: a\ufffd2J\n/);
});

test('only the answer to the last try is printed', async () => {
  const answers = [reply(503, 'busy'), reply(200, 'ready')];
  const { origin } = await serve({ '/': (...exchange) => answers.shift()?.(...exchange) });
  expect(await rxcrawl(['get', origin])).toMatchObject({ code: 0, stdout: 'ready' });
});

test('a redirect loop is exit 3', async () => {
  const { origin } = await serve({ '/a': redirect('/b'), '/b': redirect('/a') });
  const ran = await rxcrawl(['get', `${origin}/a`]);
  expect(ran).toMatchObject({ code: 3, stderr: expect.stringContaining('circle') });
});

test('a file is read like a page', async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'my page.html'), links('b.html', 'https://a.test/'));
  const { stdout } = await rxcrawl(['get', 'my page.html', '--as', 'links'], { cwd });
  expect(stdout).toMatch(/^file:\S+\/b\.html\nhttps:\/\/a\.test\/\n$/);
});

test('a closed pipe ends it quietly', async () => {
  const { origin } = await serve({ '/': file('application/pdf', Buffer.alloc(10 * 2 ** 20)) });
  const { child, done } = start(['get', origin]);
  child.stdout?.once('data', () => child.stdout?.destroy());
  expect(await done).toMatchObject({ code: 0, stderr: '' });
});

test('a sitemap is printed itself, and not the pages that it lists', async () => {
  const xml = '<urlset><url><loc>/a</loc></url></urlset>';
  const { origin } = await serve({ '/sitemap.xml': file('application/xml', xml), '/a': 'A' });
  expect((await rxcrawl(['get', `${origin}/sitemap.xml`])).stdout).toBe(xml);
});
