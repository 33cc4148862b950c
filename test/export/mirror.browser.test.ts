import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sharedBrowser } from '../support/shared.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, redirect, serve } from '../support/server.js';

let browser: Browser;
beforeAll(async () => {
  browser = await sharedBrowser();
});
afterAll(() => browser.close());

const latin = (text: string) => Buffer.from(text, 'latin1');
const image = (width: number) =>
  file('image/svg+xml', `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="9"/>`);

test('a mirror shows its styles, images and text from disk, and its links lead on', async () => {
  const sheet = '@import "/css/More.css?v=1"; h1 { background: url(/img/back) }';
  const integrity = `sha256-${createHash('sha256').update(sheet).digest('base64')}`;
  const { origin } = await serve({
    '/': `<!doctype html><base href="/img/">
      <meta http-equiv="Content-Security-Policy" content="default-src http:">
      <link rel=stylesheet href="/css/main.css" integrity="${integrity}" crossorigin>
      <h1>Été</h1><img crossorigin=anonymous src="50%25 it's.svg?a=%3F&amp;b=1">
      <img srcset="a,b.svg 1x"><a href="/old#end">on</a>`,
    '/css/main.css': file('text/css', sheet),
    '/css/More.css?v=1': file('text/css; charset=latin1', latin('h1::after { content: "ü" }')),
    '/img/back': image(1),
    "/img/50%25%20it's.svg?a=%3F&b=1": image(7),
    '/img/a,b.svg': image(8),
    '/old': redirect('/legacy'),
    '/legacy': file(
      'text/html; charset=windows-1252',
      latin(`<meta charset=koi8-r><link rel=stylesheet href=bare.css><h1>caf\xe9 \x80</h1>
        <script src=bare.js></script><a href=x.xhtml?a&amp;b>on</a>`),
    ),
    '/bare.css': file('text/css', latin('h1::after { content: "ñ" }')),
    '/bare.js': file('text/javascript', latin('document.title = "å"')),
    '/x.xhtml?a&b': file(
      'application/xhtml+xml',
      latin(`<?xml version="1.0" encoding="ISO-8859-1"?>
        <html xmlns="http://www.w3.org/1999/xhtml"><head><base href="/img/"/>
        <style>h1 { background: url(gone?a&amp;b) }</style></head>
        <body><h1>Grüße</h1><img crossorigin="" src="a,b.svg"/><a href="gone?a&amp;b">x</a></body></html>`),
    ),
  });
  const cwd = scratch();
  await rxcrawl(['crawl', `${origin}/`, '--assets'], { cwd });
  const ran = await rxcrawl(['export', '--format', 'mirror', '--to', 'a #copy'], { cwd });
  expect(ran.stderr).toBe('Wrote 10 pages to a #copy\n');

  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.route(/^(?!file:)/, (route) => route.abort());
  const failed: string[] = [];
  page.on('requestfailed', (request) => failed.push(request.url()));
  const seen = () =>
    page.evaluate(`({
      text: document.querySelector('h1').textContent,
      after: getComputedStyle(document.querySelector('h1'), '::after').content,
      widths: [...document.images].map((image) => image.naturalWidth),
    })`);

  await page.goto(pathToFileURL(join(cwd, 'a #copy/index.html')).href, { waitUntil: 'commit' });
  await page.waitForURL(/\+\d+\/index\.html$/);
  expect(await seen()).toEqual({ text: 'Été', after: '"ü"', widths: [7, 8] });

  await page.click('a');
  await page.waitForURL(/legacy~\.html#end$/);
  expect(await seen()).toEqual({ text: 'café €', after: '"ñ"', widths: [] });
  expect(await page.title()).toBe('å');
  expect(failed).toEqual([]);

  await page.click('a');
  await page.waitForURL(/\.xhtml$/);
  expect(await seen()).toEqual({ text: 'Grüße', after: 'none', widths: [8] });
  expect(await page.locator('parsererror').count()).toBe(0);
  expect(await page.getAttribute('a', 'href')).toBe(`${origin}/img/gone?a&b`);
});
