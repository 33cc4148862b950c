import { crawl, type CrawlEvent, type CrawlOptions, type Seed, type Task } from 'rxcrawl';
import { fakeWeb, type FakePage } from 'rxcrawl/testing';
import { from, map, tap, type OperatorFunction } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect } from 'vitest';

/** `b` is https://site.test/b, and `//other.test/x` is on another host. */
export const url = (name: string) => new URL(name, 'https://site.test/').href;

export interface Setup extends CrawlOptions {
  pages: Record<string, FakePage | FakePage[]> | ((name: string) => FakePage | undefined);
  /** Default: `a`. */
  seeds?: (string | Exclude<Seed, string | URL>)[];
  pipeline?: OperatorFunction<Task<never>, unknown>;
  /** What letters stand for, such as `{ B: 'b skipped depth' }`. Any other is its own page's 200. */
  legend?: Record<string, string>;
}

/**
 * Runs a crawl under the TestScheduler and holds it to a diagram, one marble string a row.
 *
 *     seeds, paused, until   inputs (`paused` takes t and f)
 *     subscription           when the consumer subscribes and unsubscribes
 *     events                 what the crawl emits
 *     any other name         one request for that URL, from ^ to !; or `never`
 */
export function timeline(diagram: string, setup: Setup) {
  const { pages, seeds = ['a'], pipeline, legend = {}, ...options } = setup;
  const rows = new Map<string, string[]>();
  for (const line of diagram.trim().split('\n').filter(Boolean)) {
    const [name, ...marbles] = line.trim().split(/ +/);
    rows.set(name, [...(rows.get(name) ?? []), marbles.join(' ')]);
  }
  const take = (name: string) => {
    const marbles = rows.get(name)?.[0];
    rows.delete(name);
    return marbles;
  };
  const web = fakeWeb(
    typeof pages === 'function'
      ? (request) => pages(nameOf(request.url))
      : Object.fromEntries(Object.entries(pages).map(([name, page]) => [url(name), page])),
  );
  const events: CrawlEvent[] = [];

  const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  scheduler.run(({ cold, expectObservable, expectSubscriptions }) => {
    const [given, paused, until, expected] = ['seeds', 'paused', 'until', 'events'].map(take);
    const crawling = (given ? cold<string>(given) : from(seeds)).pipe(
      map((seed) => (typeof seed === 'string' ? url(legend[seed] ?? seed) : seed)),
      crawl(pipeline, {
        http: web,
        paused: paused ? cold(paused, { t: true, f: false }) : undefined,
        until: until ? cold(until) : undefined,
        ...options,
      }),
      tap((event) => events.push(event)),
      map(labelOf),
    );
    const letters = Object.fromEntries(Array.from(expected ?? '', (letter) => [letter, letter]));
    if (expected === undefined) crawling.subscribe();
    else expectObservable(crawling, take('subscription')).toBe(expected, { ...letters, ...legend });
    for (const [name, requests] of rows) {
      expectSubscriptions(web.subscriptions(url(name))).toBe(
        requests[0] === 'never' ? [] : requests,
      );
    }
  });
  return {
    web,
    events,
    labels: events.map(labelOf),
    eventOf: (name: string) => events.find((event) => event.url === url(name)),
    /** When the requests for pages began. */
    starts: web.requests.filter((r) => !r.url.endsWith('/robots.txt')).map((r) => r.start),
  };
}

/** `p0`, `p1` and so on. */
export const names = (count: number, prefix = 'p') =>
  Array.from({ length: count }, (_, index) => `${prefix}${index}`);

const nameOf = (address: string) => address.slice(address.lastIndexOf('/') + 1);

function labelOf(event: CrawlEvent) {
  const name = nameOf(event.url);
  if (event.type === 'skipped') return `${name} skipped ${event.reason}`;
  if (event.type === 'failed') return `${name} failed ${event.error.kind}`;
  return event.status === 200 ? name : `${name} ${event.status}`;
}
