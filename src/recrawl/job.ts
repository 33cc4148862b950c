import { last, map, mergeMap, of, tap } from 'rxjs';
import { isProbe, type Lease, type LeasedRequest } from '../frontier/lease.js';
import { THIS_RUN } from '../frontier/rules/budget.js';
import type { Rules, Strategy } from '../frontier/rules/rules.js';
import type { Copies, Copy, Entry, UrlTable } from '../frontier/storage/url-store.js';
import { asksToRender, type Job, type Settings } from '../pipeline/settings.js';
import { RecordKeeper } from '../scrape/record-keeper.js';
import { shelfOf } from '../scrape/shelf.js';
import { isShell } from '../web/html/shell.js';
import { discardBody } from '../web/http/body.js';
import { isHtml, sniffMediaType } from '../web/http/content-type.js';
import { isPageStatus, type HttpResponse, type HttpStep } from '../web/http/http.js';
import type { Reading } from '../web/page-text.js';
import { calendarOf } from './calendar/planner.js';
import {
  compare,
  conditionsFor,
  previousCopy,
  type Comparison,
  type PreviousCopy,
} from './compare.js';
import { applyBounds, Revisits } from './revisits.js';
import { Rounds, type Revisit } from './rounds.js';

/** What makes a crawl a recrawl: conditional requests, comparing, and queueing what falls due. */
export function recrawlJob(
  revisit: Revisit,
  rules: Rules,
  settings: Settings,
  how: Reading & { readonly ignored: readonly RegExp[] },
  copies: () => Copies,
): Job {
  const reading = { ...how, defaultEncoding: settings.defaultEncoding };
  const comparisons = new WeakMap<Lease, Comparison>();
  const run = { bounds: revisit, scheduler: settings.scheduler, comparisons, priors: new Map() };
  // `followUp` replaces this. A cluster's worker has no `followUp`, and takes every page to have records.
  let isScraped = (_id: number): boolean => true;

  const conditions: HttpStep = (next) => (request: LeasedRequest) => {
    const { lease } = request;
    if (!lease?.id || isProbe(lease) || lease.mode === 'sitemap' || request.url !== lease.url)
      return next(request);
    const urls = copies();
    const previous = previousCopy(urls, lease.id, settings.savesPage?.(lease.url));
    // A rendered page is asked for unconditionally: its HTML can stay the same while its scripts show something new.
    const isRendered =
      previous &&
      isHtml(previous.contentType) &&
      (asksToRender(settings) || (settings.render && isSavedShell(previous)));
    // A pipeline reads records from the page, so with no saved copy to give it, a 304 will not do.
    const copy = settings.isOwnPipeline ? savedCopy(urls.get(lease.id), previous) : undefined;
    const needsBody = settings.isOwnPipeline && !copy && isScraped(lease.id);
    const headers =
      isRendered || needsBody
        ? request.headers
        : { ...conditionsFor(previous), ...request.headers };
    return next({ ...request, headers }).pipe(
      mergeMap((response) => {
        if (response.status === 304 && copy) return of({ ...response, copy });
        if (!isPageStatus(response.status)) return of(response);
        const page = { ...response, contentType: sniffMediaType(response) };
        return compare(page, previous, reading).pipe(
          tap({
            next: (comparison) => comparisons.set(lease, comparison),
            // If the visit ends while a PDF is read, nothing else knows of its temporary file.
            unsubscribe: () => discardBody(response.body),
          }),
          last(),
          map(() => response),
        );
      }),
    );
  };
  const followUp: Strategy['followUp'] = (urls, requeue) => {
    isScraped = (id) => shelfOf(urls).get(id) !== undefined;
    applyBounds(urls, revisit);
    const revisits = new Revisits(urls, run);
    const rounds = new Rounds(revisit, urls, requeue, revisits.planner, (host) =>
      revisits.priorFor(host),
    );
    const checkedAt = (id: number): number | undefined => calendarOf(urls).planOf(id)?.checkedAt;
    return {
      ...new RecordKeeper(urls, rules, { requeue, checkedAt, ignored: how.ignored }).around(
        revisits,
      ),
      queueDue: (now, budget) => rounds.queueDue(now, budget),
      wakeAt: (now) => rounds.wakeAt(now),
    };
  };
  const sharedFollowUp: Strategy['sharedFollowUp'] = (urls, isFirst) => {
    if (isFirst) {
      applyBounds(urls, revisit);
      urls.setNote(
        'ignored',
        JSON.stringify(how.ignored.map(({ source, flags }) => [source, flags])),
      );
    }
    return new Revisits(urls, run);
  };
  const strategy = { budget: THIS_RUN, takeQueue, wantsPages: false, rounds: revisit };
  return { conditions, strategy: { ...strategy, followUp, sharedFollowUp } };
}

/** A shell that an earlier run could not render. Few are large, so large files are not read. */
const isSavedShell = ({ body }: Copy): boolean =>
  !!body && body.size < 16_384 && isShell(body.bytes());

function savedCopy(
  { status, file }: Entry,
  previous: PreviousCopy | undefined,
): HttpResponse['copy'] {
  if (!previous?.body || !status || file === undefined) return undefined;
  const headers = { 'content-type': previous.contentType, ...previous.headers };
  return { status, statusText: 'OK', headers, body: previous.body, file };
}

/**
 * A recrawl must not run on into all that a limited crawl left queued, so that is set aside until the
 * next crawl. Settled URLs that an earlier run had queued again leave, as this one finds them anew.
 */
function takeQueue(urls: UrlTable): void {
  const followsCrawl = urls.note('run') !== 'recrawl';
  for (const entry of urls.entries({ todo: 'release' })) {
    if (entry.state !== 'queued') urls.put({ ...entry, todo: undefined });
    else if (followsCrawl) urls.put({ ...entry, todo: 'later' });
  }
  for (const entry of urls.entries({ todo: 'wait' })) urls.put({ ...entry, todo: undefined });
  urls.setNote('run', 'recrawl');
}
