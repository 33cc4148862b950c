import fc from 'fast-check';
import { expect, it } from 'vitest';
import { robotsTags } from '../../../src/web/robots/robots.js';

it.each([
  [[], false, false],
  [['index, follow'], false, false],
  [['NONE'], true, true],
  [['NoIndex'], true, false],
  [['noindex nofollow'], true, true],
  [['otherbot: noindex, nofollow'], false, false],
  [['otherbot: noindex', 'nofollow'], false, true],
  [['noindex, otherbot: nofollow'], true, false],
  [['otherbot: noindex, RxCrawl: nofollow'], false, true],
  [['max-image-preview: none'], false, false],
  [['max-image-preview:none, nofollow'], false, true],
  [['unavailable_after: Friday, 25-Jun-10 15:00:00 PST, noindex'], true, false],
  [['unavailable_after: 2030-01-01T10:00:00+01:00, nofollow'], false, true],
])('%j: noindex %s, nofollow %s', (values, noindex, nofollow) => {
  expect(robotsTags(values, 'rxcrawl')).toEqual({ noindex, nofollow });
});

it('finds a directive whatever the other values hold', () => {
  fc.assert(
    fc.property(
      fc.array(fc.string()),
      (noise) => robotsTags([...noise, 'noindex'], 'rxcrawl').noindex,
    ),
  );
});
