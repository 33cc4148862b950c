import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'cheerio';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cssReferences } from '../../src/web/html/css.js';
import { htmlReferences } from '../../src/web/html/references.js';
import { baseOf } from '../../src/web/url/resolve.js';
import { rewriteHtml } from '../../src/export/mirror/rewrite-html.js';
import { rewriteCss } from '../../src/export/mirror/rewrite.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { file, links, redirect, serve } from '../support/server.js';

const PAGE = 'https://a.test/d/p';
const localise = (url: URL) => (url.pathname === '/saved' ? `../s.html${url.hash}` : undefined);
const rewritten = (html: string, url = PAGE) =>
  rewriteHtml(html, { url, encoding: 'UTF-8', xml: false, self: 'p.html', localise });

test.each([
  ['<a href=/saved#x>', '<a href=../s.html#x>'],
  ["<a href='x?a&amp;b#it&#39;s'>", "<a href='https://a.test/d/x?a&amp;b#it&#39;s'>"],
  ['<img srcset="/saved 1x, b 2x">', '<img srcset="../s.html 1x, https://a.test/d/b 2x">'],
  ['<p style="top:url(&quot;/saved&quot;)">', '<p style="top:url(&quot;../s.html&quot;)">'],
  ['<style>@import "x?a&b(";</style>', '<style>@import "https://a.test/d/x?a&b\\(";</style>'],
  [
    '<meta http-equiv=refresh content="1;url=/saved">',
    '<meta http-equiv=refresh content="1;url=../s.html">',
  ],
  ['<base href=/saved><a href="#x">', '<base href=p.html><a href="../s.html#x">'],
  ['<base href=/saved><a href id=a>', '<base href=p.html><a href ="../s.html" id=a>'],
  ['<form action=/saved>', '<form action=https://a.test/saved>'],
  ['<link rel=preload href=/saved CrossOrigin>', '<link rel=preload href=../s.html >'],
  ['<script integrity = "x" src=/saved></script>', '<script  src=../s.html></script>'],
  ['<img crossorigin src=/x>', '<img crossorigin src=https://a.test/x>'],
  ['<video crossorigin><source src=/saved>', '<video ><source src=../s.html>'],
  ['<meta charset=gbk>', '<meta charset=utf-8>'],
])('%s becomes %s', (html, expected) => {
  expect(rewritten(html)).toBe(expected);
});

test('what needs no other address stays as it is', () => {
  const html = `<a href="#x"><a href=""><a href="mailto:a b"><img src="data:,a b">
    <a href="http://["><!-- <a href=x> --><script>"<a href=x>"</script>`;
  expect(rewritten(html)).toBe(html);
});

test('url() and @import in a style sheet are rewritten', () => {
  const css = '@charset "gbk"; @import "/saved"; a { top: url(x\\)y); fill: url(#g) }';
  expect(rewriteCss(css, baseOf(PAGE, undefined, 'UTF-8'), localise)).toBe(
    '@charset "UTF-8"; @import "../s.html"; a { top: url(https://a.test/d/x\\)y); fill: url(#g) }',
  );
});

test('no character of an address breaks out of its place', () => {
  const html = `<a href=x><a href='x'><img srcset="x 1x"><p style=top:url(x)>
    <p style="top:url('x')"><style>a{top:url("x")}</style><b></b>`;
  const folder = fc.string({ unit: fc.constantFrom(...`'"()&;,<> =\`%é`.split(''), '&amp;') });
  fc.assert(
    fc.property(folder, (name) => {
      const url = new URL(`https://a.test/a${name}/p`).href;
      const copy = rewritten(html, url);
      const target = new URL('x', url).href;
      expect(htmlReferences(copy).references.map(({ href }) => href)).toEqual(
        Array(6).fill(target),
      );
      const $ = load(copy);
      expect($('a').attr()).toEqual({ href: target });
      expect(cssReferences($('p').attr('style')!)[0].href).toBe(target);
    }),
  );
});

test('links follow redirects and stripped parameters, and a lost file is a warning', async () => {
  const home = links('old#a', 'moved#a', 'd/b.html?utm=1', 'lost.png', 'gone?utm=1', 'loop');
  const { origin } = await serve({
    '/': home,
    '/old': redirect('/older'),
    '/older': redirect('/d/b.html'),
    '/moved': redirect('/d/b.html#z'),
    '/loop': redirect('/loop'),
    '/d/b.html': links('/'),
    '/lost.png': file('image/png', 'x'),
  });
  const cwd = scratch();
  const host = `127.0.0.1+${new URL(origin).port}`;
  const read = (...path: string[]) => readFileSync(join(cwd, ...path), 'utf8');
  const hrefsIn = (...path: string[]) =>
    htmlReferences(read('copy', ...path)).references.map(({ href }) => href);
  await rxcrawl(['crawl', `${origin}/`, `${origin}/old`, '--strip-param', 'utm'], { cwd });
  rmSync(join(cwd, 'crawl/pages', host, 'lost.png'));

  const ran = await rxcrawl(['export', '--format', 'mirror', '--to', 'copy'], { cwd });
  expect(ran.code).toBe(0);
  expect(ran.stderr).toMatch(/left out \S+lost\.png: \S+ is missing\nWrote 2 pages/);
  expect(hrefsIn(host, 'index.html')).toEqual([
    'd/b.html#a',
    'd/b.html#z',
    'd/b.html',
    `${origin}/lost.png`,
    `${origin}/gone?utm=1`,
    `${origin}/loop`,
  ]);
  expect(hrefsIn(host, 'd/b.html')).toEqual(['../index.html']);
  expect(hrefsIn('index.html')).toEqual([`${host}/index.html`, `${host}/d/b.html`]);

  symlinkSync(join(cwd, 'crawl/pages'), join(cwd, 'alias'));
  const refused = await rxcrawl(['export', '--format', 'mirror', '--to', 'alias'], { cwd });
  expect(refused.stderr).toContain('part of the crawl itself');
  expect(read('crawl/pages', host, 'index.html')).toBe(home);
});

test('lazy images and preloads are saved and rewritten', async () => {
  const { origin } = await serve({
    '/': '<link rel=modulepreload href=/m.js><link rel=preload href=/f.png><img src="data:," data-src=/a.png data-srcset="/b.png 2x">',
    '/m.js': file('text/javascript', ''),
    '*': file('image/png', 'png'),
  });
  const cwd = scratch();
  await rxcrawl(['crawl', origin, '--assets'], { cwd });
  await rxcrawl(['export', '--format', 'mirror', '--to', 'site'], { cwd });
  const page = join(cwd, 'site', origin.slice(7).replace(':', '+'), 'index.html');
  expect(readFileSync(page, 'utf8')).toContain(
    '<link rel=modulepreload href=m.js><link rel=preload href=f.png><img src="data:," data-src=a.png data-srcset="b.png 2x">',
  );
});
