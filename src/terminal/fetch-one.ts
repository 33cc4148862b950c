import { filter, lastValueFrom, mergeMap, of, pipe, takeUntil, tap, type Observable } from 'rxjs';
import { crawl } from '../crawl/crawl.js';
import { FatalError, InterruptedError } from '../errors.js';
import type { Failed, Skipped } from '../frontier/events.js';
import { fetchPage } from '../operators/fetch-page.js';
import type { EngineOptions } from '../pipeline/settings.js';
import type { Fetch } from '../web/fetch.js';
import { isSuccess } from '../web/http/http.js';
import { adviceFor } from './summary/advice.js';

/** Hands `use` the page at the end of a URL's redirects, wherever those lead. Throws if there is none. */
export async function fetchOne(
  seed: string,
  options: EngineOptions,
  stop: Observable<unknown>,
  use: (url: string, page: Fetch) => Promise<void>,
): Promise<void> {
  const pipeline = pipe(
    fetchPage(),
    filter((page) => page.location === undefined),
    mergeMap((page) => use(page.url, page)),
  );
  let isStopped = false;
  const anywhere = { scope: 'all', deadline: Infinity, seedsArePages: true } as const;
  const last = await lastValueFrom(
    of({ url: seed }).pipe(
      crawl(pipeline, { ...options, ...anywhere }),
      filter((event) => event.type !== 'fetched' || event.location === undefined),
      takeUntil(stop.pipe(tap(() => (isStopped = true)))),
    ),
    { defaultValue: undefined },
  );
  if (isStopped) throw new InterruptedError('interrupted');
  if (last && last.type !== 'fetched') throw errorOf(last);
}

/** For a command that is about one URL, which has given no answer. */
export const errorOf = (event: Failed | Skipped): FatalError =>
  event.type === 'failed'
    ? new FatalError(`${event.url} failed: ${event.error.message}`, { cause: event.error })
    : new FatalError(`${event.url} is ${adviceFor(event.reason, 'it')}`);

export function requireSuccess(url: string, { status, statusText }: Fetch): void {
  if (!isSuccess(status)) throw new FatalError(`${url} answered ${status} ${statusText}`);
}
