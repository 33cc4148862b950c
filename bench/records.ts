// What it costs a recrawl to work out ten changes among many records: npm run bench:records [RECORDS]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EMPTY, lastValueFrom, mergeMap, of, pipe, toArray } from 'rxjs';
import {
  crawl,
  extractLinks,
  extractRecords,
  fetchPage,
  recrawl,
  sqliteFrontier,
} from '../src/index.js';
import { RecordKeeper } from '../src/scrape/record-keeper.js';
import { fakeWeb } from '../src/testing.js';

const RECORDS = Number(process.argv[2] ?? 100_000);
const PER_PAGE = 50;
const TARGET_MS = 1000;
const HOME = 'https://shop.test/';

const items = Array.from({ length: RECORDS }, (_, at) => ({ sku: `A${at}`, price: 1 }));
const http = fakeWeb(({ url }) => {
  const pages = Array.from(
    { length: Math.ceil(RECORDS / PER_PAGE) },
    (_, at) => `${HOME}${at}.json`,
  );
  if (url === HOME) return { links: pages };
  const first = pages.indexOf(url) * PER_PAGE;
  const body = JSON.stringify(items.slice(first, first + PER_PAGE));
  return first < 0 ? undefined : { body, headers: { 'content-type': 'application/json' } };
});
const pipeline = pipe(
  fetchPage(),
  extractLinks(),
  extractRecords(
    (page) => (page.url === HOME ? undefined : (JSON.parse(page.text()) as typeof items)),
    { key: 'sku' },
  ),
);

/** All time that is spent in the keeper counts, also on the pages that have not changed. */
let spent = 0;
const keeper = RecordKeeper.prototype as unknown as Record<string, (...args: unknown[]) => unknown>;
for (const name of ['settled', 'present', 'drained']) {
  const method = keeper[name]!;
  keeper[name] = function (...args) {
    const began = performance.now();
    const result = method.apply(this, args);
    spent += performance.now() - began;
    return result;
  };
}

const dir = mkdtempSync(join(tmpdir(), 'rxcrawl-records-'));
await of(HOME)
  .pipe(crawl(pipeline, { http, frontier: sqliteFrontier(dir) }))
  .forEach(() => {});

const spread = (at: number): number => Math.floor(((at + 0.5) * RECORDS) / 10);
const CASES = {
  'ten prices change': (at: number) => items[spread(at)]!.price++,
  'five come and five go, and half the items shift': (at: number) =>
    at % 2 ? items.splice(spread(at), 1) : items.splice(spread(at), 0, { sku: `N${at}`, price: 1 }),
};
for (const [name, change] of Object.entries(CASES)) {
  for (let at = 0; at < 10; at++) change(at);
  spent = 0;
  const found = await lastValueFrom(
    EMPTY.pipe(
      recrawl(pipeline, { http, all: true, frontier: sqliteFrontier(dir) }),
      mergeMap((event) => (event.type === 'fetched' && event.recordChanges) || []),
      toArray(),
    ),
  );
  console.log(
    `${name}: ${found.length} changes among ${RECORDS} records, in ${Math.round(spent)} ms`,
  );
  if (found.length !== 10 || spent > TARGET_MS) process.exitCode = 1;
}
rmSync(dir, { recursive: true });
