import { map, mergeMap, subscribeOn, take, type Observable, type OperatorFunction } from 'rxjs';
import { PageError } from '../errors.js';
import { canHaveLinks, requestFor } from '../frontier/lease.js';
import { fetchOf, type Fetch } from '../web/fetch.js';
import { widen, type Page, type Task } from './task.js';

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
export function fetchPage<T extends Task>(): OperatorFunction<T, T & Fetch>;
export function fetchPage<Data>(): OperatorFunction<Task<Data>, Page<Data>>;
export function fetchPage(): OperatorFunction<Task, Page> {
  return mergeMap((task) =>
    responseTo(task).pipe(map((page) => widen(task, copies.get(page) ?? page))),
  );
}

/** The engine hears a 304, and the pipeline gets the copy that it stands for. */
const copies = new WeakMap<Fetch, Fetch>();

/** The frontier has allowed one request, to one URL. A pipeline that asks again gets the same answer. */
function responseTo({ url, crawl }: Task): Observable<Fetch> {
  const { lease, services, facts, response, lifetime } = crawl.context();
  if (url !== lease.url) {
    const message = `a task's url cannot change before fetchPage(); rewrite links in extractLinks()`;
    throw new PageError('pipeline', message);
  }
  if (facts.some(({ type }) => type === 'requested')) {
    services.warn(
      'fetchPage() gives the same answer again, so retry() and repeat() after it make no request. Use retryPage()',
    );
    // Later on the scheduler, so that an endless `retry()` still meets the deadline.
    return response.pipe(subscribeOn(crawl.scheduler));
  }

  facts.push({ type: 'requested' });
  const onOvertime = (time: number): unknown => facts.push({ type: 'extended', time });
  const request = services
    .http(widen(requestFor(lease, services.rules.delay, services.maxSize), { onOvertime }))
    .pipe(
      take(1),
      map((received) => {
        const page = fetchOf(url, received, services.defaultEncoding, services.routes);
        const { copy } = received;
        if (copy)
          copies.set(page, {
            ...fetchOf(url, copy, services.defaultEncoding, services.routes),
            savedAs: copy.file,
          });
        if (canHaveLinks(lease, page)) services.scanner.begin(url, page);
        return page;
      }),
    );
  lifetime.add(request.subscribe(response));
  return response;
}
