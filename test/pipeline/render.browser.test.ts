import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findChromium } from '../../src/web/browser/find.js';
import { rxcrawl, start } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, reply, serve, type Handler } from '../support/server.js';
import { crawlSite, crawlWeb, filesIn } from '../support/web.js';

const script = (code: string) => `<body><script>${code}</script>`;
const js = (code: string) => file('text/javascript', code);
const textOf = (events: { url: string }[], path: string) =>
  (events.find(({ url }) => new URL(url).pathname === path) as { result?: string }).result;

/** A browser that notes its process id. */
function tracedBrowser() {
  const path = join(scratch(), 'browser');
  const code = `#!/bin/sh\necho $$ > "$0.pid"\nexec "${findChromium()}" "$@"\n`;
  writeFileSync(path, code, { mode: 0o755 });
  return { path, pid: () => Number(readFileSync(`${path}.pid`, 'utf8')) };
}

test('a single-page app is crawled whole, and a recrawl sees its data change', async () => {
  const site: Record<string, string[]> = { '/': ['/a', '/old'], '/a': ['/b'], '/b': [] };
  const server = await serve({
    '*': (request, response) =>
      reply(request.headers['if-none-match'] ? 304 : 200, '<body><script src=/app.js></script>', {
        etag: '"shell"',
      })(request, response),
    '/app.js': js(`
      if (location.pathname === '/old') location.replace('/b');
      else fetch('/api', { method: 'POST', body: location.pathname }).then((r) => r.text())
        .then((html) => setTimeout(() => (document.body.innerHTML = html + '<img src=/i.png>'), 100));`),
    '/api': async (request, response) => response.end(links(...site[await text(request)]!)),
  });
  const cwd = scratch();
  const first = await rxcrawl(['crawl', server.origin, '--render', '--format=jsonl'], { cwd });
  const statuses = first
    .lines()
    .map(({ url, status }) => [new URL(url as string).pathname, status]);
  expect(Object.fromEntries(statuses)).toEqual({ '/': 200, '/a': 200, '/b': 200, '/old': 302 });
  expect(first.code).toBe(0);
  const asked = server.requests.map(({ path }) => path);
  expect(asked.filter((path) => path.includes('.'))).toEqual(['/robots.txt', '/app.js']);

  site['/b'] = ['/a'];
  const second = await rxcrawl(['recrawl', '--all', '--format=jsonl'], { cwd });
  const changed = second.lines().filter(({ change }) => change === 'changed');
  expect(changed.map(({ url }) => url)).toEqual([`${server.origin}/b`]);
});

test('restless, stuck and oddly encoded pages each cost no more than themselves', async () => {
  const { outcomes, events, dir } = await crawlSite(
    {
      '/': links('/loop', '/clock', '/latin', '/routed', '/shadow'),
      '/shadow': script(
        `document.body.attachShadow({ mode: 'open' }).innerHTML = '<a href=/inner>a</a>'`,
      ),
      '/loop': script('for (;;);'),
      '/clock': script(`alert(1); setInterval(() => {
        document.body.textContent = 'tick' + 'tock' + Date.now(); fetch('/poll?' + Date.now()) }, 200)`),
      '/latin': reply(200, Buffer.from('<meta charset=latin1><p>caf\xe9', 'latin1')),
      '/routed': script(`history.replaceState(0, '', '/deep/')`) + links('leaf'),
    },
    { render: true, timeout: 10_000 },
  );
  expect(outcomes).toEqual({
    '/': 200,
    '/loop': 'render',
    '/clock': 200,
    '/latin': 200,
    '/routed': 200,
    '/deep/leaf': 404,
    '/shadow': 200,
    '/inner': 404,
  });
  expect(textOf(events, '/clock')).toContain('ticktock');
  expect(textOf(events, '/latin')).toContain('café');
  expect(filesIn(dir).join()).toContain('<meta charset="utf-8"></head><body><p>café');
});

test("a page's requests keep the crawl's rules, and the browser has no way round them", async () => {
  let strays = 0;
  const tcp = createServer((socket) => (strays++, socket.destroy())).listen(0, '127.0.0.1');
  const udp = createSocket('udp4', () => strays++).bind(0, '127.0.0.1');
  onTestFinished(() => void (tcp.close(), udp.close()));
  await Promise.all([once(tcp, 'listening'), once(udp, 'listening')]);
  const stray = `127.0.0.1:${(tcp.address() as AddressInfo).port}`;
  const other = await serve({ '/data': 'private' }, '127.0.0.2');
  let tries = 0;
  const { server, events } = await crawlSite(
    {
      '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /hidden'),
      '/': `<link rel=preconnect href=http://${stray}><link rel=prefetch href=http://${stray}/>
        <script type=speculationrules>{"prefetch":[{"urls":["http://${stray}/"]}]}</script>
        ${script(`
          new WebSocket('ws://${stray}'); open('http://${stray}'); navigator.sendBeacon('http://${stray}');
          navigator.serviceWorker.register('/worker.js');
          const peer = new RTCPeerConnection({ iceServers: [
            { urls: 'stun:127.0.0.1:${udp.address().port}' },
            { urls: 'turn:${stray}?transport=tcp', username: 'a', credential: 'b' }] });
          peer.createDataChannel(''); peer.setLocalDescription();
          Promise.all(['/hidden', '/ads', '/hop', '/flaky', '${other.origin}/data'].map((url) =>
            fetch(url).then((r) => r.text(), () => 'no'))).then((all) => (document.title = all));`)}`,
      '/hop': redirect('/hidden/too'),
      '/flaky': (request, response) => reply(tries++ ? 200 : 503, 'yes')(request, response),
    },
    { render: true, exclude: [/ads/], headers: { 'x-key': 'secret' }, delay: 300 },
  );
  expect(textOf(events, '/')).toContain('<title>no,no,no,yes,no</title>');
  expect(server.paths().toSorted()).toEqual(['/', '/flaky', '/flaky', '/hop']);
  expect(server.requests.every(({ headers }) => headers['x-key'] === 'secret')).toBe(true);
  expect(other.requests.map(({ headers }) => headers['x-key'])).toEqual([undefined, undefined]);
  const times = server.requests.map(({ at }) => at);
  expect(times.at(-1)! - times[0]!).toBeGreaterThan(3.5 * 300);
  expect(strays).toBe(0);
});

test('waitFor outlasts a quiet spell, and a wait for a tab takes none of the timeout', async () => {
  const server = await serve({
    '/never': 'Nothing',
    '/late': script(`setTimeout(() => (document.body.innerHTML = '<main>Here</main>'), 900)`),
  });
  const seeds = ['/never', '/late'].map((path) => server.origin + path);
  const options = { render: { waitFor: 'main', tabs: 1 }, timeout: 4000 };
  const { outcomes, events } = await crawlWeb(seeds, options);
  expect(outcomes).toEqual({ '/never': 'render', '/late': 200 });
  expect(textOf(events, '/late')).toContain('<body><main>Here');
  await expect(crawlWeb(seeds, { render: { waitFor: 'a[' } })).rejects.toThrow(
    /not a CSS selector/,
  );
});

test('check --no-external finds a link that a script makes, and asks no other host', async () => {
  const other = await serve({}, '127.0.0.2');
  const server = await serve({
    '/': script(`fetch('${other.origin}/'); document.body.innerHTML = '<a hr' + 'ef=/gone>x</a>'`),
  });
  const { code, stdout } = await rxcrawl(['check', server.origin, '--render', '--no-external']);
  expect(stdout).toContain('/gone');
  expect(code).toBe(1);
  expect(other.requests).toEqual([]);
});

test('a killed browser costs a retry, and the next one is closed at the end', async () => {
  const browser = tracedBrowser();
  let calls = 0;
  const api: Handler = (_request, response) =>
    calls++ ? response.end() : process.kill(browser.pid(), 'SIGKILL');
  const { outcomes, server } = await crawlSite(
    { '/': script(`fetch('/api')`), '/api': api },
    { render: { chromium: browser.path } },
  );
  expect(outcomes).toEqual({ '/': 200 });
  expect(server.paths()).toEqual(['/', '/api', '/', '/api']);
  await vi.waitFor(() => expect(() => process.kill(browser.pid(), 0)).toThrow(/ESRCH/), 20_000);
});

test('Ctrl-C closes the browser, and the command exits', async () => {
  const browser = tracedBrowser();
  const server = await serve({ '/': script(`fetch('/api')`), '/api': () => child.kill('SIGINT') });
  const args = ['crawl', server.origin, '--render', '--chromium', browser.path];
  const { child, done } = start(args, { cwd: scratch() });
  expect((await done).code).toBe(130);
  expect(() => process.kill(browser.pid(), 0)).toThrow(/ESRCH/);
});
