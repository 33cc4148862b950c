import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { rxcrawl } from '../support/cli.js';
import { savedIn } from '../support/saved.js';
import { scratch } from '../support/scratch.js';
import { file, links, serve, type Route } from '../support/server.js';
import { crawlWeb } from '../support/web.js';

const SHELL = '<div id=root>Loading…</div><script src=/app.js></script>';
const script = (code: string) => file('text/javascript', code);
const APP = script(`root.innerHTML = '<h2 id=top>Route ' + (location.hash || 'home') + '</h2>' +
  '<a href="#/teas">Teas</a><a href="' + (location.hash || '#/') + '?id=top">Top</a><a href=/plain>Plain</a>'`);
const PLAIN = '<p>Call us. <a href="#/slide">On</a></p><script src=/plain.js></script>';
const NO_BROWSER = ['--chromium', '/no/such/browser'];

test('shells are rendered unasked, with their routes, and plain pages are not', async () => {
  const site = await serve({ '/': SHELL, '/app.js': APP, '/plain': PLAIN });
  const cwd = scratch();
  const saved = () => savedIn(join(cwd, 'crawl'));
  expect((await rxcrawl(['crawl', site.origin, '--no-sandbox'], { cwd })).code).toBe(0);
  expect(Object.keys(saved()).sort()).toEqual(['/', '/#/teas', '/plain']);
  expect(saved()['/#/teas'].body).toContain('Route #/teas');
  expect(site.paths()).not.toContain('/plain.js');

  for (const flags of [NO_BROWSER, ['--no-render']]) {
    expect((await rxcrawl(['recrawl', '--all', ...flags], { cwd })).code).toBe(3);
    expect(saved()['/'].body).toContain('Route home');
  }
  expect((await rxcrawl(['recrawl', '--all', '--no-render', '--force'], { cwd })).code).toBe(0);
  expect(saved()['/'].body).toBe(SHELL);
});

test('check and get render a shell too', async () => {
  const { origin } = await serve({ '/': SHELL, '/app.js': APP });
  const checked = await rxcrawl(['check', origin, '--no-external', '--no-sandbox']);
  expect([checked.code, checked.stdout]).toEqual([1, expect.stringContaining('/plain')]);
  const got = await rxcrawl(['get', `${origin}/#/teas`, '--as=text', '--no-sandbox']);
  expect(got.stdout).toContain('Route #/teas');
  expect((await rxcrawl(['get', origin, '--no-render'])).stdout).toBe(SHELL);
});

test.each([['crawl'], ['check', '--no-external'], ['get']])(
  '%s exits 3 on a seed that is a shell and has no browser',
  async (command, ...flags) => {
    const { origin } = await serve({ '/': SHELL });
    const ran = await rxcrawl([command, origin, ...flags, ...NO_BROWSER], { cwd: scratch() });
    expect(ran.code).toBe(3);
    expect(ran.stderr).toMatch(/script shell.*apt install chromium.*--no-render/);
  },
);

test('root runs no script unasked', async ({ onTestFinished }) => {
  const root = vi.spyOn(process as { getuid(): number }, 'getuid').mockReturnValue(0);
  onTestFinished(() => root.mockRestore());
  const site = await serve({ '/': SHELL, '/app.js': APP });
  const { code, stderr } = await rxcrawl(['crawl', site.origin], { cwd: scratch() });
  expect([code, site.paths()]).toEqual([3, ['/']]);
  expect(stderr).toMatch(/Not done: .*under root.*--no-sandbox/);
});

test('a linked shell that has no browser is told of, and a later recrawl renders it', async () => {
  const shell: Route = (request, response) =>
    response
      .writeHead(request.headers['if-none-match'] ? 304 : 200, {
        etag: '"1"',
        'content-type': 'text/html',
      })
      .end(SHELL);
  const { origin } = await serve({ '/': links('app'), '/app': shell, '/app.js': APP });
  const cwd = scratch();
  const { code, stderr } = await rxcrawl(['crawl', origin, ...NO_BROWSER], { cwd });
  expect([code, stderr]).toEqual([
    0,
    expect.stringContaining(`script shells such as ${origin}/app`),
  ]);
  await rxcrawl(['recrawl', '--all', '--no-sandbox'], { cwd });
  expect(savedIn(join(cwd, 'crawl'))['/app'].body).toContain('Route home');
});

test('a mistaken guess is not repeated, and hides no real shell', async () => {
  const blanks = Array.from({ length: 10 }, (_, at) => `game${at}`);
  const site = await serve({
    '/': links(...blanks, 'app'),
    '/app': SHELL,
    '/app.js': script('root.textContent = "Assam"'),
    '/idle.js': script('fetch("/ran")'),
    '*': '<div id=root></div><script src=/idle.js></script>',
  });
  const cwd = scratch();
  await rxcrawl(['crawl', site.origin, '--no-sandbox', '--concurrency=1'], { cwd });
  expect(site.paths().filter((path) => path === '/ran')).toHaveLength(2);
  expect(savedIn(join(cwd, 'crawl'))['/app'].body).toContain('Assam');
});

test('a seed with a route is its plain page, if that is no shell', async () => {
  const { origin } = await serve({ '/': PLAIN });
  const { events } = await crawlWeb([`${origin}/#/slide`], { render: 'auto' });
  expect(events).toMatchObject([{ status: 302 }, { url: `${origin}/`, status: 200 }]);
});

test('with credentials no POST is sent unasked, and a page that needs one fails', async () => {
  const site = await serve({
    '/needs': SHELL.replace('app.js', 'needs.js'),
    '/needs.js': script(`root.innerHTML = '<h1>Orders</h1><ul id=list></ul>';
      fetch('/query', { method: 'POST' }).then(async (answer) => (list.innerHTML = await answer.text()))`),
    '/tells': SHELL,
    '/app.js': script(`root.innerHTML = '<p>Assam</p>'; fetch('/seen', { method: 'POST' })`),
    '/query': '<li>Sencha</li>',
  });
  const get = (path: string, ...flags: string[]) =>
    rxcrawl(['get', site.origin + path, '--as=text', '--no-sandbox', ...flags]);
  const login = ['-H', 'Authorization: Bearer tea'];
  const needs = await get('/needs', ...login);
  expect([needs.code, needs.stderr]).toEqual([3, expect.stringMatching(/POST.*--render/)]);
  expect((await get('/tells', ...login)).stdout).toBe('Assam\n');
  expect(site.requests.filter(({ method }) => method === 'POST')).toEqual([]);
  expect((await get('/needs', ...login, '--render')).stdout).toContain('Sencha');
  expect((await get('/needs')).stdout).toContain('Sencha');
});

test('a rendered page ignores a refresh in <noscript>, and keeps what scripts filled in', async () => {
  const { origin } = await serve({
    '/': `<noscript><meta http-equiv=refresh content="0;url=/off"></noscript>
      <form>Name <input id=who><input type=password id=word></form>
      <script>who.value = 'Ada'; word.value = 'hu' + 'sh'</script>`,
    '/off': 'Turn scripts on',
  });
  const { stdout } = await rxcrawl(['get', origin, '--render']);
  expect([stdout.includes('value="Ada"'), stdout.includes('hush')]).toEqual([true, false]);
});

test.each([
  ['index.html', 3],
  ['app.html', 0],
])('in a checked folder with no browser, a shell as %s exits %i', async (name, code) => {
  const dir = scratch();
  writeFileSync(join(dir, 'index.html'), '<p>Tea</p>');
  writeFileSync(join(dir, 'app.js'), '');
  writeFileSync(join(dir, name), SHELL);
  const ran = await rxcrawl(['check', dir, '--no-external', ...NO_BROWSER]);
  expect([ran.code, ran.stderr]).toEqual([code, expect.stringContaining('script shell')]);
});
