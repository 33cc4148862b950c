import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { verdictsOf } from '../support/check.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, reply, serve } from '../support/server.js';

function folderOf(files: Record<string, string>): string {
  const dir = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return dir;
}

async function check(args: string[], cwd?: string) {
  const ran = await rxcrawl(['check', ...args, '--format', 'json'], { cwd });
  const report = JSON.parse(ran.stdout);
  return { ...ran, ...report, verdicts: verdictsOf(report.links) };
}

const FORBID_ALL = 'User-agent: *\nDisallow: /';

describe('exit codes', () => {
  test('0 with blocked links and accepted statuses', async () => {
    const other = await serve({ '/': reply(403) }, '127.0.0.2');
    const site = await serve({ '/': links(other.origin, '/a', '/b'), '/a': reply(410) });
    const { code, summary } = await check([site.origin, '--accept', '404,409-411']);
    expect(summary).toEqual({ ok: 3, broken: 0, blocked: 1, skipped: 0 });
    expect(code).toBe(0);
  });

  test('1 for a seed that answers 404, and 3 for one that does not answer', async () => {
    const site = await serve({ '/mute': (request) => request.socket.destroy() });
    expect((await check([site.origin])).code).toBe(1);
    const mute = await rxcrawl(['check', `${site.origin}/mute`, '--retries', '0']);
    expect(mute).toMatchObject({ code: 3, stderr: expect.stringContaining('nothing could be') });
  });

  test('3 when robots.txt forbids everything', async () => {
    const site = await serve({ '/': 'home', '/robots.txt': file('text/plain', FORBID_ALL) });
    const ran = await rxcrawl(['check', site.origin]);
    expect(ran).toMatchObject({ code: 3, stderr: expect.stringContaining('--no-robots') });
  });

  test.each([
    [['./nowhere'], 2, 'no such file or folder'],
    [['empty'], 3, 'holds no HTML file'],
    [['site', '--baseline', 'empty/old.json'], 2, 'is empty'],
  ])('%j is refused', async (args, code, cause) => {
    const cwd = folderOf({ 'empty/old.json': '', 'site/index.html': '' });
    const ran = await rxcrawl(['check', ...args], { cwd });
    expect(ran).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(cause) });
  });
});

test('--baseline fails on new breakage only', async () => {
  const cwd = folderOf({ 'dist/index.html': links('old.html', '#old') });
  const first = await check(['./dist/'], cwd);
  expect(first.code).toBe(1);
  writeFileSync(join(cwd, 'old.json'), Buffer.from(`\ufeff${first.stdout}`, 'utf16le'));
  expect((await check(['dist', '--baseline', 'old.json'], cwd)).code).toBe(0);

  writeFileSync(join(cwd, 'dist/more.html'), links('old.html', 'new.html'));
  const last = await check(['dist', '--baseline', 'old.json'], cwd);
  expect(last).toMatchObject({ code: 1, summary: { broken: 3 } });
});

describe('a folder', () => {
  test('is served as a static host would, orphans included, whatever its robots.txt', async () => {
    const odd = ['a b.html', '100%.html', 'c#.html', 'why?.html', '中文.html', 'x:y (1)[2]&.html'];
    const cwd = folderOf({
      ...Object.fromEntries(odd.map((name) => [`dist/${name}`, '<p id=here>'])),
      'dist/index.html': links(
        ...odd.map((name) => `${encodeURIComponent(name)}#here`),
        ...'docs /docs/#lost docs//index.html about about.html?v=2 robots.txt'.split(' '),
      ),
      'dist/docs/index.html': '<img src=../logo.png>',
      'dist/about.html': '',
      'dist/logo.png': '',
      'dist/orphan.html': '\n<a href=gone.html>Gone</a>',
      'dist/robots.txt': FORBID_ALL,
    });
    const { verdicts, links: results } = await check(['./dist'], cwd);
    const rest = ['index.html', 'docs/index.html', 'about.html', 'logo.png', 'orphan.html'];
    expect(verdicts).toEqual({
      ...Object.fromEntries([...odd, ...rest, 'robots.txt'].map((name) => [`dist/${name}`, 'ok'])),
      'dist/docs/index.html#lost': 'broken fragment',
      'dist/gone.html': 'broken status',
    });
    expect(results).toContainEqual(
      expect.objectContaining({ referrers: [{ url: 'dist/orphan.html', line: 2, text: 'Gone' }] }),
    );
  });

  test('is never left', async () => {
    const ways = ['../secret.html', '%2e%2e%2fsecret.html', '..%5csecret.html', 'a%00.html', '/'];
    const cwd = folderOf({ 'dist/page.html': links(...ways), 'secret.html': '', 'dist.html': '' });
    const { summary } = await check(['dist'], cwd);
    expect(summary).toMatchObject({ ok: 1, broken: ways.length });
  });

  test('--base-url maps its own URLs to it, and the rest of that host is external', async () => {
    const live = await serve({ '/blog': reply(403) });
    const base = `${live.origin}/docs`;
    const cwd = folderOf({
      'dist/index.html': links(base, '/docs/a.html', `${base}/gone.html`, '/blog'),
      'dist/a.html': links(`${base.replace('http:', 'https:')}/index.html`),
    });
    const offline = await check(['dist', '--base-url', base, '--no-external', '--sitemap'], cwd);
    expect(live.requests).toEqual([]);
    expect(offline.verdicts).toEqual({
      'dist/index.html': 'ok',
      'dist/a.html': 'ok',
      'dist/gone.html': 'broken status',
      [`${live.origin}/blog`]: 'skipped external',
    });
    const online = await check(['dist', '--base-url', base], cwd);
    expect(online.verdicts[`${live.origin}/blog`]).toBe('blocked status');
  });
});
