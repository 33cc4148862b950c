import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { WARCParser } from 'warcio';
import { expect, onTestFinished, test } from 'vitest';
import { findChromium } from '../../src/web/browser/find.js';
import { sharedBrowser } from '../support/shared.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, redirect, reply, serve, type Route } from '../support/server.js';
import { crawlSite } from '../support/web.js';

const APP = {
  '/': '<style></style><body onload="document.body.append(`!`)"><script src=/app.js></script>',
  '/app.js': file(
    'text/javascript',
    `document.styleSheets[0].insertRule('h1 { color: rgb(1, 2, 3) }');
     const sheet = new CSSStyleSheet();
     sheet.replaceSync('h1 { margin-top: 7px }');
     document.adoptedStyleSheets = [sheet];
     document.body.insertAdjacentHTML('beforeend', '<h1>Route ' + location.hash + '</h1>' +
       ['#/', '#/glazes', '#!kilns', '#top'].map((href) => '<a href="' + href + '">go</a>').join(''));`,
  ),
};

test('routes are pages of their own only when rendered, and survive a redirect', async () => {
  const routes = { ...APP, '/old': redirect('/') };
  const { server, events, outcomes } = await crawlSite(routes, { render: true }, '/old#/clay');
  expect(outcomes).toEqual({
    '/old#/clay': 302,
    '/#/clay': 200,
    '/': 200,
    '/#/glazes': 200,
    '/#!kilns': 200,
  });
  const glazes = events.find(({ url }) => url.endsWith('glazes'));
  expect(glazes).toMatchObject({ result: expect.stringContaining('<h1>Route #/glazes</h1>') });
  expect(new Set(server.paths())).toEqual(new Set(['/old', '/', '/app.js']));
  expect((await crawlSite({ '/': '<a href="#/glazes">' })).outcomes).toEqual({ '/': 200 });
});

test('a WARC and a mirror show a rendered site as it was, styles and routes included', async () => {
  const { origin } = await serve(APP);
  const cwd = scratch();
  await rxcrawl(['crawl', origin, '--render', '--assets'], { cwd });
  await rxcrawl(['export', '--format', 'warc', '--to', 'site.warc.gz'], { cwd });
  await rxcrawl(['export', '--format', 'mirror', '--to', 'site'], { cwd });
  const archive: Record<string, Route> = {};
  for await (const record of new WARCParser([readFileSync(join(cwd, 'site.warc.gz'))])) {
    if (record.warcType !== 'response') continue;
    const headers = Object.fromEntries(record.httpHeaders!.headers);
    archive[record.warcTargetURI!.slice(origin.length)] = reply(
      200,
      await record.readFully(true),
      headers,
    );
  }
  const replay = await serve(archive);

  const browser = await sharedBrowser();
  onTestFinished(() => browser.close());
  const tab = await browser.newPage();
  await tab.route(`${origin}/**`, (route) => route.abort());
  const mirror = `file://${cwd}/site/${origin.slice(7).replace(':', '+')}/index.html`;
  for (const start of [replay.origin, mirror]) {
    await tab.goto(start);
    expect(await tab.innerText('body')).toMatch(/^Route\s+gogogogo!$/);
    const style = `(({ color, marginTop }) => color + marginTop)(getComputedStyle(document.querySelector('h1')))`;
    expect(await tab.evaluate(style)).toBe('rgb(1, 2, 3)7px');
    await tab.click('a >> nth=1');
    await tab.waitForURL(/glazes/);
    expect(await tab.locator('h1').allInnerTexts()).toEqual(['Route #/glazes']);
  }
});

test('when the first browser cannot start, the next is tried', async () => {
  const bin = scratch();
  const broken = '#!/bin/sh\necho "No usable sandbox" >&2\ntouch "$0.ran"\nexit 1\n';
  writeFileSync(join(bin, 'chromium'), broken, { mode: 0o755 });
  symlinkSync(findChromium()!, join(bin, 'chrome'));
  const { origin } = await serve(APP);
  const env = { PATH: bin + delimiter + process.env.PATH, RXCRAWL_CHROMIUM: '' };
  expect((await rxcrawl(['get', origin, '--render'], { env })).stdout).toContain('<h1>Route');
  expect(readFileSync(join(bin, 'chromium.ran'), 'utf8')).toBe('');
});
