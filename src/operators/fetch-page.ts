import { map, mergeMap, subscribeOn, take, type Observable, type OperatorFunction } from 'rxjs';
import { PageError } from '../errors.js';
import { canHaveLinks, requestFor } from '../frontier/lease.js';
import { fetchOf, type Fetch } from '../web/fetch.js';
import type { Task } from './task.js';
import { widen } from './widen.js';

/**
 * Requests the task's URL and emits the page, whatever its status. A redirect is emitted as it is,
 * and its target becomes a task of its own. An attempt that will be retried emits nothing.
 *
 * ```text
 * task   t|
 * HTTP   ---r|
 * page   ---p|
 * ```
 */
export function fetchPage<T extends Task>(): OperatorFunction<T, T & Fetch> {
  return mergeMap((task) => responseTo(task).pipe(map((page) => widen(task, page))));
}

/** The frontier has allowed one request, to one URL. A pipeline that asks again gets the same answer. */
function responseTo({ url, crawl }: Task): Observable<Fetch> {
  const { lease, recorder, services } = crawl.context();
  if (url !== lease.url) {
    const message = `a task's url cannot change before fetchPage(); rewrite links in extractLinks()`;
    throw new PageError('pipeline', message);
  }
  if (recorder.request) {
    services.warn(
      'fetchPage() gives the same answer again, so retry() and repeat() after it make no request. Use retryPage()',
    );
    // Later on the scheduler, so that an endless `retry()` still meets the deadline.
    return recorder.response.pipe(subscribeOn(crawl.scheduler));
  }

  recorder.request = services
    .http({
      ...requestFor(lease, services.rules.delay, services.maxSize),
      onOvertime: (time) => (recorder.overtime += time),
    })
    .pipe(
      take(1),
      map((response) => {
        const page = fetchOf(url, response, services.defaultEncoding, services.routes);
        if (canHaveLinks(lease, page)) services.scanner.begin(url, page);
        return page;
      }),
    )
    .subscribe(recorder.response);
  return recorder.response;
}
