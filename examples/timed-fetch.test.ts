// Marble-tests the operator beside it: npx vitest run examples/timed-fetch
import { crawl, extractLinks } from 'rxcrawl';
import { fakeWeb } from 'rxcrawl/testing';
import { map, mergeMap, of, pipe } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { timedFetch } from './timed-fetch.js';

test('times each page on its own', () => {
  const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  scheduler.run(({ expectObservable, expectSubscriptions }) => {
    const http = fakeWeb({
      'https://a.test/': { links: ['/slow', '/quick'], latency: 3 },
      'https://a.test/slow': { latency: 5 },
      'https://a.test/quick': { latency: 2 },
    });
    const pipeline = pipe(
      timedFetch(),
      extractLinks(),
      map((page) => page.elapsed),
    );

    const times = of('https://a.test/').pipe(
      crawl(pipeline, { http }),
      mergeMap((event) => event.results),
    );

    const slow = '    ---^----!';
    const expected = '---a-q--(s|)';
    expectObservable(times).toBe(expected, { a: 3, q: 2, s: 5 });
    expectSubscriptions(http.subscriptions('https://a.test/slow')).toBe(slow);
  });
});
