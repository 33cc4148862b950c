import { crawl } from 'rxcrawl';
import { fakeStore, fakeWeb } from 'rxcrawl/testing';
import { mergeMap, of } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import shop from './shop.js';

test('each tea gets its price', () => {
  const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  scheduler.run(({ expectObservable }) => {
    const http = fakeWeb({
      'https://a.test/': { body: '<li class=tea><a href=assam.html>', latency: 2 },
      'https://a.test/assam.html': { body: '<h1>Assam</h1>', latency: 3 },
      'https://a.test/prices/Assam': { json: 6, latency: 1 },
    });

    const teas = of('https://a.test/').pipe(
      crawl(shop, { http, store: fakeStore() }),
      mergeMap((event) => (event.type === 'fetched' && event.records) || []),
    );

    expectObservable(teas).toBe('------(a|)', { a: { name: 'Assam', price: 6 } });
  });
});
