import { crawl } from 'rxcrawl';
import { fakeWeb } from 'rxcrawl/testing';
import { from } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { timeline } from './timeline.js';

test('robots.txt comes first, once a host', () => {
  timeline(
    `
    events      --Ba(c|)
    robots.txt  ^-!
    a           --^!
    b           never
    `,
    {
      seeds: ['a', 'b'],
      pages: {
        'robots.txt': { body: 'User-agent: *\nDisallow: /b', latency: 2 },
        a: { links: ['c'], latency: 1 },
        c: { latency: 1 },
      },
      legend: { B: 'b skipped robots' },
    },
  );
});

test('robots: false does not ask', () => {
  timeline(
    `
    events      -(b|)
    robots.txt  never
    `,
    {
      seeds: ['b'],
      pages: {
        'robots.txt': { body: 'User-agent: *\nDisallow: /b', latency: 2 },
        b: { latency: 1 },
      },
      robots: false,
    },
  );
});

test('it is asked for again after a day', () => {
  timeline(
    `
    seeds       a 1440m (b|)
    events      -a 1440m (B|)
    robots.txt  (^!)
    robots.txt  1440m -^!
    `,
    {
      pages: {
        'robots.txt': [{}, { body: 'User-agent: *\nDisallow: /b', latency: 1 }],
        a: { latency: 1 },
      },
      legend: { B: 'b skipped robots' },
    },
  );
});

test('403 allows everything', () => {
  timeline(
    `
    events  -(a|)
    `,
    {
      pages: { 'robots.txt': { status: 403 }, a: { latency: 1 } },
    },
  );
});

test('5xx is retried, and nothing is fetched meanwhile', () => {
  timeline(
    `
    robots.txt  ^!
    robots.txt  500ms -^!
    a           500ms --^!
    `,
    {
      pages: { 'robots.txt': [{ status: 500, latency: 1 }, { latency: 1 }], a: { latency: 1 } },
    },
  );
});

test('if it stays 5xx, the URLs fail and say why', () => {
  const { eventOf } = timeline(
    `
    events  1500ms (A|)
    a       never
    `,
    {
      pages: { 'robots.txt': { status: 500 } },
      legend: { A: 'a failed robots' },
    },
  );
  expect(eventOf('a')).toMatchObject({
    error: { message: expect.stringContaining('answered 500') },
  });
});

test('its redirect is followed', () => {
  timeline(
    `
    events  ---(B|)
    rules   -^-!
    `,
    {
      seeds: ['b'],
      pages: {
        'robots.txt': { redirect: 'rules', latency: 1 },
        rules: { body: 'User-agent: *\nDisallow: /b', latency: 2 },
      },
      legend: { B: 'b skipped robots' },
    },
  );
});

test('a nofollow meta tag stops the links of its page', () => {
  timeline(
    `
    events  -(aB|)
    b       never
    `,
    {
      pages: { a: { body: '<meta name="robots" content="nofollow">', links: ['b'], latency: 1 } },
      legend: { B: 'b skipped nofollow' },
    },
  );
});

test('so does the header, until another page links there', () => {
  timeline(
    `
    events  -a-c(b|)
    b       ---^!
    `,
    {
      seeds: ['a', 'c'],
      pages: {
        a: { headers: { 'X-Robots-Tag': 'nofollow' }, links: ['b'], latency: 1 },
        c: { links: ['b'], latency: 3 },
        b: { latency: 1 },
      },
    },
  );
});

test('rel=nofollow on one link is followed', () => {
  timeline(
    `
    events  -a(b|)
    `,
    {
      pages: { a: { body: '<a rel="nofollow" href="b">b</a>', latency: 1 }, b: { latency: 1 } },
    },
  );
});

test('a host that is done is let go once thousands of others are, and is then met as a new one', () => {
  const hosts = Array.from({ length: 2100 }, (_, n) => `https://h${n}.test/`);
  const last = hosts.at(-1);
  const http = fakeWeb(({ url }) =>
    url === last ? { links: [`${hosts[0]}late`, `${hosts.at(-2)}late`] } : {},
  );
  new TestScheduler(() => {}).run(
    () =>
      void from(hosts)
        .pipe(crawl({ http, scope: 'all', concurrency: 1 }))
        .subscribe(),
  );
  const asked = (host) =>
    http.requests
      .filter(({ url }) => url.startsWith(host))
      .map(({ url }) => url.slice(host.length));
  expect(asked(hosts[0])).toEqual(['robots.txt', '', 'robots.txt', 'late']);
  expect(asked(hosts.at(-2))).toEqual(['robots.txt', '', 'late']);
});
