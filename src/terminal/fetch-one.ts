import { filter, lastValueFrom, mergeMap, of, pipe, takeUntil, tap, type Observable } from 'rxjs';
import { crawl } from '../crawl/crawl.js';
import { FatalError, InterruptedError } from '../errors.js';
import { fetchPage } from '../operators/fetch-page.js';
import type { EngineOptions } from '../pipeline/settings.js';
import type { Fetch } from '../web/fetch.js';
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
  if (last?.type === 'failed')
    throw new FatalError(`${last.url} failed: ${last.error.message}`, { cause: last.error });
  if (last?.type === 'skipped')
    throw new FatalError(`${last.url} is ${adviceFor(last.reason, 'it')}`);
}
