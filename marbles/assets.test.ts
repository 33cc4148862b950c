import { expect, test } from 'vitest';
import { timeline } from './timeline.js';

const image = { headers: { 'Content-Type': 'image/png' }, latency: 1 };

test('assets are left alone by default', () => {
  timeline(
    `
    events  -(a|)
    i       never
    `,
    {
      pages: { a: { body: '<img src=i>', latency: 1 } },
    },
  );
});

test('they are fetched at the depth limit and outside the prefix, with what styles name', () => {
  timeline(
    `
    events  -as(i|)
    i       --^!
    `,
    {
      seeds: ['docs/a'],
      pages: {
        'docs/a': { body: '<link rel=stylesheet href=/s>', latency: 1 },
        s: { headers: { 'Content-Type': 'text/css' }, body: 'p{background:url(i)}', latency: 1 },
        i: image,
      },
      assets: true,
      depth: 0,
    },
  );
});

test('other hosts must be named', () => {
  timeline(
    `
    events        -a(iX|)
    //ads.test/x  never
    `,
    {
      pages: {
        a: { body: '<img src=//cdn.test/i><img src=//ads.test/x>', latency: 1 },
        '//cdn.test/i': image,
      },
      assets: true,
      assetHosts: [/^cdn\./],
      legend: { X: 'x skipped scope' },
    },
  );
});

test('an asset leads to no pages', () => {
  timeline(
    `
    events  -a(h|)
    c       never
    `,
    {
      pages: { a: { body: '<img src=h>', latency: 1 }, h: { links: ['c'], latency: 1 } },
      assets: true,
    },
  );
});

test('until a link makes it a page, which has one event', () => {
  timeline(
    `
    events  -a--bh(c|)
    h       -^!
    h       ----^!
    `,
    {
      pages: {
        a: { body: '<img src=h>', links: ['b'], latency: 1 },
        b: { links: ['h'], latency: 3 },
        h: { links: ['c'], latency: 1 },
        c: { latency: 1 },
      },
      assets: true,
    },
  );
});

test("an asset gets its page as Referer, cut short as by a browser's default policy", () => {
  const body = '<img src=i><img src=//cdn.test/j><img src=http://cdn.test/k><a href=b></a>';
  const { web } = timeline('i  (^!)', {
    pages: { a: { body } },
    assets: true,
    assetHosts: [/cdn/],
    robots: false,
  });
  expect(
    Object.fromEntries(web.requests.map(({ url, headers }) => [url.at(-1), headers.referer])),
  ).toEqual({
    i: 'https://site.test/a',
    j: 'https://site.test/',
  });
});
