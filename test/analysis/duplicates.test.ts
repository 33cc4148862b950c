import fc from 'fast-check';
import { of } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { markDuplicates } from '../../src/analysis/duplicates/mark-duplicates.js';
import { duplicatesText, duplicateGroups } from '../../src/analysis/duplicates/duplicates.js';
import { jsonArray } from '../../src/text/format/printable.js';
import { runAtOnce } from '../../src/interruption.js';
import { regroup } from '../../src/analysis/duplicates/regroup.js';
import { Crowd } from '../../src/text/similarity/crowd.js';
import { cosine as cosineOf, shinglesOf } from '../../src/text/similarity/shingles.js';
import { mayReach, sketchOf } from '../../src/text/similarity/sketch.js';
import { documentOf, putDocument, removeDocument } from '../../src/analysis/documents.js';
import { NO_TEXT } from '../../src/web/page-text.js';
import { listedProducts } from '../support/listings.js';
import { seededRandom } from '../support/random.js';
import { libraryOf } from '../support/text-library.js';

function library(texts) {
  const db = libraryOf(texts);
  onTestFinished(() => db.close());
  return db;
}

const groups = (texts, threshold = 0.9) => runAtOnce(duplicateGroups(library(texts), threshold));
const urls = (texts) => groups(texts).map((group) => group.urls.join(' '));
const marks = (db) => {
  runAtOnce(regroup(db));
  return db.all('SELECT duplicate_of FROM documents ORDER BY id').map((row) => row.duplicate_of);
};
const words = (count, from = 0) => Array.from({ length: count }, (_, index) => `w${from + index}`);
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The cosine of two of the texts, worked out on strings. */
function cosines(texts) {
  const sets = texts.map(
    (text) =>
      new Set(
        text
          .split(' ')
          .map((_, at, all) => all.slice(at, at + 3).join())
          .slice(0, -2),
      ),
  );
  const table = sets.map((a, row) =>
    sets
      .slice(0, row + 1)
      .map((b) => [...a].filter((run) => b.has(run)).length / Math.sqrt(a.size * b.size)),
  );
  return (a, b) => table[Math.max(a, b)][Math.min(a, b)];
}
const pairsOf = (ids) => ids.flatMap((a, at) => ids.slice(at + 1).map((b) => [a, b]));

const chain = [0, 7, 14].map((from) => words(102, from).join(' '));

test('the ends of a chain are in no group together', () => {
  expect(groups(chain)).toEqual([
    { urls: ['0', '1'], similarity: 0.93 },
    { urls: ['1', '2'], similarity: 0.93 },
  ]);
  expect(marks(library([...chain, chain[1]]))).toEqual([null, 0, null, 0]);
});

test('a pair exactly at the threshold is a group', () => {
  expect(urls([0, 10].map((from) => words(102, from).join(' ')))).toEqual(['0 1']);
});

test('marks follow the documents when they change', () => {
  const db = library(chain);
  runAtOnce(regroup(db));
  db.stage('DELETE FROM documents WHERE id = 0');
  expect(marks(db)).toEqual([null, 1]);
});

test('short texts match by their words, and empty ones match nothing', () => {
  expect(urls(['Hi', 'hi!', 'hi you', 'you hi', 'Hi, you', '', '…'])).toEqual(['0 1', '2 4']);
});

test('Chinese texts that differ by a character are near', () => {
  const text = many(120, (index) => String.fromCodePoint(0x4e00 + index * 7)).join('');
  expect(urls([text, text.slice(0, 60), `${text}。完`])).toEqual(['0 2']);
});

test('files with no text match by their hash', () => {
  const db = library(['', '', '']);
  db.stage("UPDATE documents SET hash = 'bytes:' || (id % 2)");
  expect(runAtOnce(duplicateGroups(db, 0.9))).toEqual([{ urls: ['0', '2'], similarity: 1 }]);
  expect(marks(db)).toEqual([null, null, 0]);
});

// Compared in pairs, 2,500 pages would be refused.
test.each([
  ['nothing', () => words(80), 1],
  ['a number', (page) => words(80).with(40, `${page}`), 75 / 78],
  ['a word anywhere', (page) => words(80).with(page % 80, `${page}`), 72 / 78],
  ['variant', (page) => [...words(80, (page % 2) * 6), page], 72 / 79],
])('thousands of pages that differ in %s are one group', (_, make, similarity) => {
  const found = groups(many(2500, (page) => make(page).join(' ')));
  expect(found.map((group) => group.urls.length)).toEqual([2500]);
  expect(found[0].similarity).toBeCloseTo(similarity, 6);
});

test('a pair is found among many pages that are almost near', () => {
  const forms = many(500, (page) => [...words(88), ...words(14, 100 * (page + 1))].join(' '));
  expect(urls([...forms, `${forms[400]} more`])).toEqual(['400 500']);
});

test.each([0.5, 0.7, 0.9, 0.97])('groups agree with brute force at %s', (threshold) => {
  const random = seededRandom(`groups ${threshold}`);
  const pick = (count) => Math.floor(random() * count);
  const texts = many(260, (page) => {
    const text = words(150 - pick(4), page < 200 ? (page % 2) * 8 : 1000 * (page % 9));
    const edits = pick(page % 3 ? 2 : 160 * (1 - threshold));
    for (let edit = 0; edit < edits; edit++) text[pick(146)] = `x${pick(50)}`;
    return text.join(' ');
  });
  const cosine = cosines(texts);
  const together = new Set();
  for (const group of groups(texts, threshold)) {
    const pairs = pairsOf(group.urls.map(Number));
    const lowest = pairs.reduce((least, pair) => Math.min(least, cosine(...pair)), 1);
    expect(group.similarity).toBeGreaterThanOrEqual(threshold);
    expect(group.similarity).toBeLessThanOrEqual(lowest + 1e-12);
    for (const pair of pairs) together.add(pair.join());
  }
  const near = pairsOf([...texts.keys()]).filter((pair) => cosine(...pair) >= threshold);
  expect(near.length).toBeGreaterThan(1000);
  expect(together.size / near.length).toBeGreaterThanOrEqual(0.99);
  const marked = [...marks(library(texts)).entries()].filter(([, first]) => first !== null);
  expect(marked.filter((pair) => cosine(...pair) < 0.9)).toEqual([]);
});

test('the crowd index misses no pair', () => {
  const text = fc.array(fc.constantFrom('a', 'b', 'c'), {
    minLength: 3,
    maxLength: 30,
    size: 'max',
  });
  const cases = [fc.array(text, { minLength: 20, maxLength: 30 }), fc.constantFrom(0.5, 0.75, 0.9)];
  fc.assert(
    fc.property(...cases, (lists, threshold) => {
      const texts = lists.map((list) => list.join(' '));
      const cosine = cosines(texts);
      const crowd = new Crowd(threshold);
      texts.map(shinglesOf).forEach((shingles, id) => {
        const found = new Set(crowd.candidates(shingles));
        const near = many(id, Number).filter((other) => cosine(id, other) >= threshold);
        expect(near.filter((other) => !found.has(other))).toEqual([]);
        crowd.add(id, shingles);
      });
    }),
    { numRuns: 30 },
  );
});

test.each([0.49, 90, NaN])('the threshold %s is refused', (threshold) => {
  expect(() => markDuplicates({ threshold })).toThrow('is not a threshold from 0.5 to 1');
});

test('a page that comes again is no copy of itself', () => {
  const page = { url: 'a', mainText: 'the same' };
  const seen = [];
  of(page, page, { ...page, url: 'b' })
    .pipe(markDuplicates())
    .subscribe(({ duplicateOf }) => seen.push(duplicateOf));
  expect(seen).toEqual([undefined, undefined, 'a']);
});

test('the reports', () => {
  const found = [
    { urls: ['a', 'b\x1b'], similarity: 0.9999 },
    { urls: ['a', 'c'], similarity: 0.93 },
  ];
  expect([...duplicatesText(found, 0.9)].join('')).toBe(
    '2 pages, similarity 0.999\n  a\n  b\ufffd\n\n2 pages, similarity 0.93\n  a\n  c\n\n3 pages in 2 groups\n',
  );
  for (const list of [found, []]) expect(JSON.parse([...jsonArray(list)].join(''))).toEqual(list);
});

test('after any edits, the marks are those of a library made afresh', () => {
  const text = fc.nat(12).map((from) => (from === 12 ? '' : words(102, from * 4).join(' ')));
  const edit = fc.tuple(fc.nat(9), fc.option(text));
  const put = (db, id, text) =>
    putDocument(db, { id, url: String(id), noindex: 0 }, documentOf({ ...NO_TEXT, text }));
  fc.assert(
    fc.property(fc.array(fc.array(edit, { maxLength: 4 }), { minLength: 8 }), (rounds) => {
      const db = library([]);
      const texts = many(10, () => null);
      for (const edits of rounds) {
        for (const [id, text] of edits) {
          texts[id] = text;
          if (text === null) removeDocument(db, id);
          else put(db, id, text);
        }
        const cosine = cosines(texts.map((text) => text ?? ''));
        const originals = [];
        const expected = [...texts.keys()]
          .filter((id) => texts[id] !== null)
          .map((id) => {
            const first = originals.find((other) => cosine(other, id) >= 0.9);
            if (first === undefined) originals.push(id);
            return first ?? null;
          });
        expect(marks(db)).toEqual(expected);
      }
    }),
    { numRuns: 60 },
  );
});

test('one changed listing page makes only a few texts be read, and gets the mark of a whole pass', () => {
  const texts = many(2100, (page) => listedProducts(page).join(' '));
  const db = library(texts);
  const before = marks(db);
  const put = (text) =>
    putDocument(db, { id: 2099, url: '2099', noindex: 0 }, documentOf({ ...NO_TEXT, text }));
  put(`${texts[0]} more`);
  expect(marks(db)).toEqual(before.with(2099, 0));
  put(texts[2099]);
  const reads = vi.spyOn(db, 'value');
  expect(marks(db)).toEqual(before);
  expect(reads.mock.calls.length).toBeLessThan(10);
});

test('sketches never rule out a pair that reaches the threshold', () => {
  const range = fc.tuple(fc.integer({ min: 3, max: 400 }), fc.nat(40));
  fc.assert(
    fc.property(range, range, fc.constantFrom(0.5, 0.9, 1), (one, other, made) => {
      const [a, b] = [one, other].map(([size, from]) => shinglesOf(words(size, from).join(' ')));
      expect(mayReach(sketchOf(a, made), sketchOf(b, made), cosineOf(a, b))).toBe(true);
    }),
    { numRuns: 300 },
  );
});
