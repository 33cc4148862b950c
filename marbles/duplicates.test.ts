import { fetchPage } from 'rxcrawl';
import { map, pipe } from 'rxjs';
import { expect, test } from 'vitest';
import { markDuplicates } from '../src/analysis/duplicates/mark-duplicates.js';
import { timeline, url } from './timeline.js';

const names = ['a', 'b', 'c', 'd', 'e', 'f'];
const story = Array.from({ length: 60 }, (_, index) => `word${index}`).join(' ');

test.each([
  [undefined, [url('b'), undefined, url('b'), undefined, undefined, undefined]],
  [1, [undefined, undefined, url('b'), undefined, undefined, undefined]],
])('at threshold %s, the first page to arrive is the original', (threshold, expected) => {
  const { eventOf } = timeline('events  -bacde(f|)', {
    seeds: names,
    hostConcurrency: 6,
    pages: {
      a: { body: `${story} again`, latency: 2 },
      b: { body: story, latency: 1 },
      c: { body: story.toUpperCase(), latency: 3 },
      d: { body: 'Something else', latency: 4 },
      e: { body: '…', latency: 5 },
      f: { body: '…', latency: 6 },
    },
    pipeline: pipe(
      fetchPage(),
      map((page) => ({ url: page.url, mainText: page.text() })),
      markDuplicates({ threshold }),
    ),
  });
  expect(names.map((name) => eventOf(name).result.duplicateOf)).toEqual(expected);
});
