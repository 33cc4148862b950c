import { expect, test } from 'vitest';
import { timeline, url } from './timeline.js';

test('a chain adds no depth, and its events come when it ends', () => {
  const { eventOf } = timeline(
    `
    events  ---(ABc|)
    a       ^!
    b       -^!
    c       --^!
    `,
    {
      pages: {
        a: { redirect: 'b', latency: 1 },
        b: { redirect: 'c', status: 301, latency: 1 },
        c: { latency: 1 },
      },
      depth: 0,
      legend: { A: 'a 302', B: 'b 301' },
    },
  );
  expect(eventOf('c')).toMatchObject({ depth: 0, redirects: [url('a'), url('b')] });
});

test('a target that is known is not fetched again', () => {
  timeline(
    `
    events  -a(B|)
    a       ^!
    `,
    {
      pages: { a: { links: ['b'], latency: 1 }, b: { redirect: 'a', latency: 1 } },
      legend: { B: 'b 302' },
    },
  );
});

test('a loop fails, once it has had a second chance', () => {
  timeline(
    `
    events  ---(BA|)
    a       ^!
    b       -^!
    a       --^!
    `,
    {
      pages: { a: { redirect: 'b', latency: 1 }, b: { redirect: 'a', latency: 1 } },
      legend: { A: 'a failed redirect-loop', B: 'b 302' },
    },
  );
});

test('a loop entered at several points has one event a URL', () => {
  const { labels } = timeline(
    `
    b  ^!
    b  ------^!
    `,
    {
      seeds: ['a', 'b'],
      pages: {
        a: { redirect: 'b', latency: 2 },
        b: { redirect: 'c', latency: 1 },
        c: { redirect: 'a', latency: 3 },
      },
    },
  );
  expect(labels.map((label) => label[0]).sort()).toEqual(['a', 'b', 'c']);
  expect(labels.filter((label) => label.endsWith('redirect-loop'))).toHaveLength(1);
});

test('a bounce that sets a cookie is no loop', () => {
  const { web } = timeline(
    `
    events  ---(Sa|)
    a       ^!
    s       -^!
    a       --^!
    `,
    {
      pages: {
        a: [{ redirect: 's', latency: 1 }, { latency: 1 }],
        s: { redirect: 'a', headers: { 'Set-Cookie': 'seen=1' }, latency: 1 },
      },
      legend: { S: 's 302' },
    },
  );
  expect(web.requests.at(-1)?.headers.cookie).toBe('seen=1');
});

test('nor is a page that redirects to itself once', () => {
  timeline(
    `
    events  --(a|)
    a       ^!
    a       -^!
    `,
    {
      pages: { a: [{ redirect: 'a', latency: 1 }, { latency: 1 }] },
    },
  );
});

test('an endless chain fails after 20 hops', () => {
  const { labels } = timeline(
    `
    p20  (^!)
    p21  never
    `,
    {
      seeds: ['p0'],
      pages: (name) => ({ redirect: `p${Number(name.slice(1)) + 1}` }),
      robots: false,
    },
  );
  expect(labels.at(-1)).toBe('p20 failed redirect-loop');
});

test('a target that robots.txt forbids is skipped', () => {
  timeline(
    `
    events  -(AB|)
    b       never
    `,
    {
      pages: {
        'robots.txt': { body: 'User-agent: *\nDisallow: /b' },
        a: { redirect: 'b', latency: 1 },
      },
      legend: { A: 'a 302', B: 'b skipped robots' },
    },
  );
});
