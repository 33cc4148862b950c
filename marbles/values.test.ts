import { extractLinks, fetchPage, savePage } from 'rxcrawl';
import { fakeStore } from 'rxcrawl/testing';
import { map, mergeMap, pipe } from 'rxjs';
import { expect, test } from 'vitest';
import { timeline } from './timeline.js';

test('every value is kept, and the last is the result', () => {
  const { eventOf } = timeline(
    `
    events  -(a|)
    `,
    {
      pages: { a: { body: '<i>1</i><i>2</i>', latency: 1 } },
      pipeline: pipe(
        fetchPage(),
        mergeMap(({ $ }) =>
          $('i')
            .toArray()
            .map((item) => $(item).text()),
        ),
      ),
    },
  );
  expect(eventOf('a')).toMatchObject({ results: ['1', '2'], result: '2' });
});

test('a map to a record keeps the links and the file', () => {
  const store = fakeStore();
  const { eventOf } = timeline(
    `
    events  -a(B|)
    `,
    {
      pages: { a: { links: ['b'], latency: 1 }, b: { status: 404, latency: 1 } },
      pipeline: pipe(
        fetchPage(),
        savePage('pages'),
        extractLinks(),
        map(({ status }) => ({ status })),
      ),
      store,
      legend: { B: 'b 404' },
    },
  );
  expect(store.files.size).toBe(1);
  expect(eventOf('a')).toMatchObject({ file: [...store.files.keys()][0], result: { status: 200 } });
});
