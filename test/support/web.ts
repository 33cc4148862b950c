import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crawl, extractLinks, fetchPage, savePage } from 'rxcrawl';
import type { CrawlEvent, CrawlOptions } from 'rxcrawl';
import { from, lastValueFrom, map, pipe, toArray } from 'rxjs';
import { expect } from 'vitest';
import { scratch } from './scratch.js';
import { serve, type Route } from './server.js';

/** A status, a kind of failure or a reason to skip. */
const outcomeOf = (event: CrawlEvent): number | string =>
  event.type === 'fetched'
    ? event.status
    : event.type === 'failed'
      ? event.error.kind
      : event.reason;

/** The outcome of each URL, of which there must be one. URLs on `origin` are given as paths. */
export function outcomesOf(events: readonly object[], origin: string) {
  const pairs = (events as CrawlEvent[]).map((event) => [
    event.url.startsWith(`${origin}/`) ? event.url.slice(origin.length) : event.url,
    outcomeOf(event),
  ]);
  const outcomes: Record<string, number | string> = Object.fromEntries(pairs);
  expect(Object.keys(outcomes)).toHaveLength(events.length);
  return outcomes;
}

/** Crawls and saves over real sockets. Each result is the page's text. */
export async function crawlWeb(seeds: string[], options: CrawlOptions = {}, dir = scratch()) {
  const pipeline = pipe(
    fetchPage(),
    savePage(dir),
    extractLinks(),
    map((page) => page.text()),
  );
  const events = await lastValueFrom(from(seeds).pipe(crawl(pipeline, options), toArray()));
  return { events, dir, outcomes: outcomesOf(events, new URL(seeds[0]!).origin) };
}

export async function crawlSite(routes: Record<string, Route>, options?: CrawlOptions, seed = '/') {
  const server = await serve(routes);
  return { server, ...(await crawlWeb([server.origin + seed], options)) };
}

/** The contents of every file under a folder. */
export const filesIn = (dir: string): Buffer[] =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
