import {
  concatMap,
  from,
  map,
  mergeMap,
  of,
  tap,
  toArray,
  type Observable,
  type OperatorFunction,
} from 'rxjs';
import type { Fetch } from '../web/fetch.js';
import { isPageStatus } from '../web/http/http.js';
import { variantOf } from '../web/http/queued-request.js';
import { withoutSecretHeaders } from '../web/http/secrets.js';
import { fold } from './facts.js';
import { widen, type Page } from './task.js';

/**
 * Saves each 2xx body untouched and atomically, and adds its `file`. Other pages pass without one.
 *
 * ```text
 * page   p|
 * store  --f|
 * out    --s|
 * ```
 *
 * @param dir The folder to save under; `file` is relative to it. Without it, pages go to the crawl
 *   folder of a `sqliteFrontier`. The crawl's `store` option takes the place of both.
 */
export function savePage<P extends Page>(
  dir?: string,
): OperatorFunction<P, P & { readonly file: string | undefined }> {
  return mergeMap((page) => {
    const { lease, facts, services } = page.crawl.context();
    if (!isPageStatus(page.status) || services.wants?.file(page) === false)
      return of(widen(page, { file: undefined }));
    const variant = lease.request && variantOf(lease.request);
    const { savedAs } = page as Fetch;
    const saving = savedAs
      ? of(savedAs)
      : services
          .save(variant ? widen(page, { variant }) : page, dir)
          .pipe(tap((file) => facts.push({ type: 'saved', file, bytes: page.body.size })));
    return saving.pipe(
      mergeMap((file) => {
        facts.push({ type: 'kept', dir });
        const saved = widen(page, { file });
        const hasAlso = facts.some(({ type }) => type === 'also');
        return hasAlso ? saveAlso(page, dir).pipe(map(() => saved)) : of(saved);
      }),
    );
  });
}

/** @internal Saves the answers that `fetchAlso` has got for a page, and that are not saved yet. */
export function saveAlso({ crawl }: Page, dir: string | undefined): Observable<unknown> {
  const { facts, services } = crawl.context();
  const done = new Set(fold(facts).also?.map(({ key }) => key));
  return from(
    facts.flatMap((fact) =>
      fact.type === 'also' && !done.has(fact.answer.key) ? fact.answer : [],
    ),
  ).pipe(
    concatMap((answer) => {
      const { key, status, body } = answer;
      const head = { key, status, headers: withoutSecretHeaders(answer.headers) };
      return isPageStatus(status) && !services.keepsOnePerUrl
        ? services
            .save({ ...answer, variant: `also ${answer.variant ?? ''}` }, dir)
            .pipe(map((file) => ({ ...head, file })))
        : of({ ...head, body: body.bytes().toString('base64') });
    }),
    tap((answer) => facts.push({ type: 'savedAlso', answer })),
    toArray(),
  );
}
