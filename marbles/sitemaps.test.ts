import { test } from 'vitest';
import { timeline, url } from './timeline.js';

const xml =
  (root: string, item: string) =>
  (...listed: string[]) => ({
    headers: { 'Content-Type': 'application/xml' },
    body: `<${root}>${listed.map((name) => `<${item}><loc>${url(name)}</loc></${item}>`).join('')}</${root}>`,
    latency: 2,
  });
const urlset = xml('urlset', 'url');
const index = xml('sitemapindex', 'sitemap');

test('sitemaps are not read unless asked for', () => {
  timeline(
    `
    events       -(a|)
    sitemap.xml  never
    `,
    {
      pages: { a: { latency: 1 }, 'sitemap.xml': urlset('b') },
    },
  );
});

test('their pages have depth 0; they have no event, and do not count', () => {
  timeline(
    `
    events       -a-(b|)
    sitemap.xml  ^-!
    b            --^!
    `,
    {
      pages: { a: { latency: 1 }, 'sitemap.xml': urlset('b'), b: { latency: 1 } },
      sitemap: true,
      depth: 0,
      maxPages: 2,
    },
  );
});

test('robots.txt can name an index', () => {
  timeline(
    `
    events       -a---(b|)
    all          ^-!
    part         --^-!
    sitemap.xml  never
    `,
    {
      pages: {
        'robots.txt': { body: `Sitemap: ${url('all')}` },
        all: index('part', 'all'),
        part: urlset('b'),
        a: { latency: 1 },
        b: { latency: 1 },
      },
      sitemap: true,
    },
  );
});

test('a sitemap works as a seed', () => {
  timeline(
    `
    events  ---(b|)
    `,
    {
      seeds: ['maps/sitemap.xml'],
      pages: { 'maps/sitemap.xml': urlset('b'), b: { latency: 1 } },
    },
  );
});

test('whatever its name', () => {
  timeline(
    `
    events  --a(b|)
    `,
    {
      pages: { a: urlset('b'), b: { latency: 1 } },
    },
  );
});

test('a site need not have one', () => {
  timeline(
    `
    events       -(a|)
    sitemap.xml  (^!)
    `,
    {
      pages: { a: { latency: 1 } },
      sitemap: true,
    },
  );
});

test('a missing one that redirects to the seed leaves the seed a page', () => {
  timeline(
    `
    events  ---a(b|)
    a       ^--!
    `,
    {
      pages: {
        'sitemap.xml': { redirect: 'a', latency: 1 },
        a: { links: ['b'], latency: 3 },
        b: { latency: 1 },
      },
      sitemap: true,
    },
  );
});

test('the same for a page that is linked later', () => {
  timeline(
    `
    events  ---ah(b|)
    `,
    {
      pages: {
        'sitemap.xml': { redirect: 'h', latency: 1 },
        a: { links: ['h'], latency: 3 },
        h: { links: ['b'], latency: 1 },
        b: { latency: 1 },
      },
      sitemap: true,
    },
  );
});

test('one that is named and missing is a failure', () => {
  timeline(
    `
    events  -(M|)
    `,
    {
      seeds: ['sitemap.xml'],
      pages: { 'sitemap.xml': { status: 404, latency: 1 } },
      legend: { M: 'sitemap.xml failed sitemap' },
    },
  );
});
