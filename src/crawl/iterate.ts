import { EventEmitter, on } from 'node:events';
import {
  BehaviorSubject,
  combineLatest,
  from,
  map,
  NEVER,
  of,
  startWith,
  type ObservableInput,
} from 'rxjs';
import type { CrawlEvent } from '../frontier/events.js';
import type { LinkedPage, Pipeline } from '../pipeline/crawl.js';
import type { CrawlOptions } from '../pipeline/options.js';
import type { Seed } from '../pipeline/seed.js';
import { crawl } from './crawl.js';

/** How many events may wait for the reader before the crawl starts no more requests. */
const READ_AHEAD = 16;

/**
 * `crawl`, for `for await`. It holds the crawl to its reader's pace, and leaving the loop ends it.
 *
 * ```ts
 * for await (const event of iterate(['https://a.test/'])) await store(event);
 * ```
 */
export async function* iterate<Result = LinkedPage, Data = unknown>(
  seeds: Seed<Data> | ObservableInput<Seed<Data>>,
  pipeline?: Pipeline<Result, Data>,
  options: CrawlOptions = {},
): AsyncGenerator<CrawlEvent<Result, Data>, void, undefined> {
  const unread = new BehaviorSubject(0);
  const paused = combineLatest([unread, (options.paused ?? NEVER).pipe(startWith(false))]).pipe(
    map(([count, isPaused]) => isPaused || count >= READ_AHEAD),
  );
  const isOne = typeof seeds === 'string' || seeds instanceof URL || 'url' in seeds;
  const events = (isOne ? of(seeds as Seed<Data>) : from(seeds)).pipe(
    crawl(pipeline, { ...options, paused }),
  );

  // Node's `on` does the buffering that turns pushed events into an async iterable.
  const emitter = new EventEmitter();
  const reading = on(emitter, 'event', { close: ['end'] }) as AsyncIterable<
    [CrawlEvent<Result, Data>]
  >;
  const subscription = events.subscribe({
    next(event) {
      emitter.emit('event', event);
      unread.next(unread.value + 1);
    },
    error: (error: unknown) => emitter.emit('error', error),
    complete: () => emitter.emit('end'),
  });
  try {
    for await (const [event] of reading) {
      yield event;
      unread.next(unread.value - 1);
    }
  } finally {
    subscription.unsubscribe();
  }
}
