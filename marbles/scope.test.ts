import { expect, test } from 'vitest';
import { timeline } from './timeline.js';

test('by default the crawl keeps under the directory of its seed', () => {
  timeline(
    `
    events                   -(aCX)(b|)
    c                        never
    //other.test/robots.txt  never
    `,
    {
      seeds: ['docs/a'],
      pages: {
        'docs/a': { links: ['b', '/c', '//other.test/x'], latency: 1 },
        'docs/b': { latency: 5 },
      },
      legend: { C: 'c skipped scope', X: 'x skipped scope' },
    },
  );
});

test.each([
  ['host', ['a', 'b', 'c']],
  ['domain', ['a', 'b', 'c', 'd']],
  ['all', ['a', 'b', 'c', 'd', 'e']],
] as const)('scope %s', (scope, fetched) => {
  const links = ['/b', 'http://www.site.test/c', '//sub.site.test/d', '//other.test/e'];
  const { labels } = timeline('docs/a  (^!)', {
    seeds: ['docs/a'],
    pages: (name) => (name === 'a' ? { links } : {}),
    scope,
  });
  expect(labels.filter((label) => !label.includes('skipped')).sort()).toEqual(fetched);
});

test("a seed's redirect widens the scope and never narrows it", () => {
  timeline(
    `
    events  --(Ah)b(c|)
    `,
    {
      seeds: ['old/a'],
      pages: {
        'old/a': { redirect: '/new/h', latency: 1 },
        'new/h': { links: ['/old/b', 'c'], latency: 1 },
        'old/b': { latency: 4 },
        'new/c': { latency: 5 },
      },
      legend: { A: 'a 302' },
    },
  );
});

test('a URL that a slow seed brings into the scope has one event', () => {
  timeline(
    `
    events  -a---x(Bh|)
    new/x   ----^!
    `,
    {
      seeds: ['one/a', 'two/b'],
      pages: {
        'one/a': { links: ['/new/x'], latency: 1 },
        'two/b': { redirect: '/new/h', latency: 4 },
        'new/x': { latency: 1 },
        'new/h': { latency: 2 },
      },
      legend: { B: 'b 302' },
    },
  );
});

test("a seed's redirect out of its domain is not followed", () => {
  timeline(
    `
    events          -(XA|)
    //other.test/x  never
    `,
    {
      pages: { a: { redirect: '//other.test/x', latency: 1 } },
      legend: { A: 'a 302', X: 'x skipped scope' },
    },
  );
});

test('an endless path is cut off as a trap', () => {
  const { labels } = timeline(
    `
    loop/a  (^!)
    `,
    {
      seeds: ['loop/a'],
      pages: () => ({ links: ['loop/a'] }),
    },
  );
  expect(labels.filter((label) => label !== 'a')).toEqual(['a skipped trap']);
});

test.each([
  [{ redirect: '/guide/' }, 'x skipped scope'],
  [{ redirect: 'https://www.site.test/guide' }, 'x skipped scope'],
  [{ links: ['/guide/'] }, 'x'],
])('the seed /guide is a directory if it redirects to one: %o', (guide, outside) => {
  const home = { links: ['b', '/x'] };
  const { labels } = timeline('guide  (^!)', {
    seeds: ['guide'],
    pages: {
      guide,
      'guide/': home,
      'guide/b': {},
      x: {},
      '//www.site.test/guide': { redirect: 'https://site.test/guide/' },
    },
  });
  expect(labels).toEqual(expect.arrayContaining(['b', outside]));
});
