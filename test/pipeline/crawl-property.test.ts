import fc from 'fast-check';
import { crawl, memoryFrontier, sqliteFrontier, type CrawlEvent, type CrawlOptions } from 'rxcrawl';
import { fakeWeb, type FakePage } from 'rxcrawl/testing';
import { from } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { describe, expect, test } from 'vitest';
import { openForReading } from '../../src/store/folder.js';
import { peakOf } from '../support/frontier-contract.js';
import { scratch } from '../support/scratch.js';

const HOSTS = 3;
const urlOf = (node: number) => `https://h${node % HOSTS}.test/${node}`;

const worlds = fc.integer({ min: 1, max: 18 }).chain((size) => {
  const node = fc.nat(size - 1);
  const page = fc.record({
    kind: fc.constantFrom(
      'page',
      'page',
      'page',
      'page',
      'flaky',
      'redirect',
      'redirect',
      'gone',
      'broken',
    ),
    links: fc.array(node, { minLength: 1, maxLength: 4 }),
    latency: fc.oneof(fc.nat(5), fc.nat(900)),
  });
  return fc.record({
    nodes: fc.array(page, { minLength: size, maxLength: size }),
    seeds: fc.array(node, { minLength: 1, maxLength: 3 }),
    depth: fc.constantFrom(0, 1, 2, 3, 4, Infinity),
    concurrency: fc.integer({ min: 1, max: 8 }),
    hostConcurrency: fc.integer({ min: 1, max: 4 }),
    delay: fc.constantFrom(0, 0, 7),
  });
});
type World = typeof worlds extends fc.Arbitrary<infer T> ? T : never;

function answersOf({ kind, links, latency }: World['nodes'][number]): FakePage[] {
  const page = { links: links.map(urlOf), latency };
  if (kind === 'redirect') return [{ redirect: urlOf(links[0]), latency }];
  if (kind === 'gone') return [{ ...page, status: 404 }];
  if (kind === 'broken') return [{ error: 'tls', latency }];
  return kind === 'flaky' ? [{ status: 503, latency }, page] : [page];
}

/** The depth of each URL that a plain BFS meets, those just past the limit too. */
function bfs({ nodes, seeds, depth: limit }: World) {
  const depths = new Map<string, number>();
  for (let depth = 0, level = [...seeds]; level.length > 0; depth++) {
    const next: number[] = [];
    for (const node of level) {
      if (depths.has(urlOf(node))) continue;
      depths.set(urlOf(node), depth);
      const { kind, links } = nodes[node];
      if (depth > limit) continue;
      if (kind === 'redirect') level.push(links[0]);
      if (kind === 'page' || kind === 'flaky') next.push(...links);
    }
    level = next;
  }
  return depths;
}

/** Crawls in virtual time, and checks what must hold of any crawl. */
function run({ nodes, seeds, ...limits }: World, options: CrawlOptions) {
  const http = fakeWeb(Object.fromEntries(nodes.map((node, id) => [urlOf(id), answersOf(node)])));
  const events: CrawlEvent[] = [];
  let end: unknown;
  new TestScheduler(() => {}).run(() => {
    from(seeds.map(urlOf))
      .pipe(crawl(undefined, { http, scope: 'all', ...limits, ...options }))
      .subscribe({
        next: (event) => events.push(event),
        error: (error) => (end = error),
        complete: () => (end = 'complete'),
      });
  });
  expect(end).toBe('complete');
  expect(new Set(urlsOf(events)).size).toBe(events.length);
  expect(peakOf(http.requests)).toBeLessThanOrEqual(limits.concurrency);
  for (let host = 0; host < HOSTS; host++) {
    const own = http.requests.filter(({ url }) => url.startsWith(`https://h${host}.`));
    expect(peakOf(own)).toBeLessThanOrEqual(limits.hostConcurrency);
    const gaps = own.slice(1).map(({ start }, index) => start - own[index].start);
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(limits.delay);
  }
  nodes.forEach(({ kind }, id) => {
    const most = kind === 'flaky' ? 2 : kind === 'redirect' ? Infinity : 1;
    expect(http.subscriptions(urlOf(id)).length).toBeLessThanOrEqual(most);
  });
  return events;
}

const urlsOf = (events: CrawlEvent[]) => events.map(({ url }) => url).sort();
const taken = (events: CrawlEvent[]) => events.filter(({ type }) => type !== 'skipped');
const pagesIn = (events: CrawlEvent[]) =>
  taken(events).filter((event) => !('location' in event && event.location)).length;
const within = (world: World) =>
  [...bfs(world)].flatMap(([url, depth]) => (depth <= world.depth ? [url] : [])).sort();

describe.each([
  ['memory', memoryFrontier, 300],
  ['SQLite', () => sqliteFrontier(scratch()), 30],
])('random webs on the %s frontier', (_name, newFrontier, numRuns) => {
  test('a crawl takes what a BFS takes, whatever the timing', () => {
    const property = fc.property(worlds, (world) => {
      const depths = bfs(world);
      const events = run(world, { frontier: newFrontier() });
      expect(urlsOf(events)).toEqual([...depths.keys()].sort());
      expect(urlsOf(taken(events))).toEqual(within(world));
      // An event has the shortest path known by then; a shorter one may follow.
      for (const { url, depth } of events) expect(depth).toBeGreaterThanOrEqual(depths.get(url)!);
      for (const { depth } of taken(events)) expect(depth).toBeLessThanOrEqual(world.depth);
    });
    fc.assert(property, { numRuns });
  });

  test('the page limit is exact, and a second crawl takes the rest', () => {
    const property = fc.property(worlds, fc.nat(10), (world, maxPages) => {
      const frontier = newFrontier();
      const first = run(world, { frontier, maxPages });
      const rest = run(world, { frontier });
      expect(pagesIn(first)).toBeLessThanOrEqual(maxPages);
      if (pagesIn(first) < maxPages) expect(urlsOf(taken(first))).toEqual(within(world));
      expect([...new Set(urlsOf(taken([...first, ...rest])))]).toEqual(within(world));
    });
    fc.assert(property, { numRuns });
  });
});

test('the stored depth of each URL is its shortest path', () => {
  const property = fc.property(worlds, (world) => {
    const dir = scratch();
    run(world, { frontier: sqliteFrontier(dir) });
    const db = openForReading(dir);
    const rows = [...db.rows<{ url: string; depth: number }>('SELECT url, depth FROM urls')];
    db.close();
    expect(new Map(rows.map(({ url, depth }) => [url, depth]))).toEqual(bfs(world));
  });
  fc.assert(property, { numRuns: 60 });
});
