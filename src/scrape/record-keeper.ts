import type { CrawlEvent, RecordChange } from '../frontier/events.js';
import type { Outcome } from '../frontier/lease.js';
import { isGone } from '../frontier/rules/copy.js';
import type { FollowUp, Rules } from '../frontier/rules/rules.js';
import type { Entry, UrlStore } from '../frontier/storage/url-store.js';
import { groupBy } from '../group-by.js';
import { identitiesOf, type PageRecords } from '../store/records.js';
import { isPageStatus } from '../web/http/http.js';
import { originOf } from '../web/url/url.js';
import { Ledger } from './ledger.js';
import { commonestLoss, FEWEST_PAGES, LOSS, lossText, lostFields, MAX_CONTROLS } from './losses.js';
import { shelfOf, type Shelf, type Shelved } from './shelf.js';

/** The note that holds since when a round has had records in doubt. */
const SINCE = 'records-pending-since';

/** A page of a listing that fails may have the missing records, but is not waited for any longer than this. */
const PATIENCE = 24 * 3_600_000;
/** Each waiting event holds on to its results. Past this many, changes go with another page's event. */
const MAX_WAITING = 1000;

/** What a recrawl lends a keeper. */
export interface Revisiting {
  readonly requeue: (id: number) => void;
  /** When a page last answered; undefined for one that cannot be asked for again. */
  readonly checkedAt: (id: number) => number | undefined;
  /** Text that counts as no change. */
  readonly ignored: readonly RegExp[];
}

export type Urls = Pick<UrlStore, 'db' | 'get' | 'linksOf' | 'note' | 'setNote'>;
type Choices = Pick<Rules, 'force' | 'isOwnPipeline' | 'onTrouble'> & {
  readonly scheduler: { now(): number };
};

/**
 * Stores each page's records, and works out what has changed. Records that come, go or lose a field
 * stay pending until the queue has drained, since only the other pages can tell whether they have
 * moved, or whether the site has changed under the scraper. The events of their pages wait too.
 */
export class RecordKeeper {
  private readonly shelf: Shelf;
  /** A crawl's first records are no news. */
  private readonly isBaseline: boolean;
  /** The pages that were asked for since the queue last drained, each with whether it told anything. */
  private readonly visited = new Map<number, boolean>();
  private readonly asked = new Set<number>();
  private readonly waiting = new Map<number, CrawlEvent>();
  private last: { id: number; url: string; changes?: RecordChange[] } | undefined;
  private beganAt: number | undefined;
  private isInDoubt: boolean;
  private isUnused: boolean;
  private isFirstRound = true;
  /** By host, whether a page there has several records. */
  private readonly hasLists = new Map<string, boolean>();

  constructor(
    private readonly urls: Urls,
    private readonly rules: Choices,
    private readonly revisiting?: Revisiting,
  ) {
    this.shelf = shelfOf(urls);
    this.isInDoubt = this.shelf.ids('pending').length > 0;
    this.isUnused = !this.isInDoubt && !this.shelf.holds();
    this.isBaseline = !revisiting || this.isUnused;
  }

  /** A follow-up that also keeps records. */
  around(inner: FollowUp): FollowUp {
    return {
      changeOf: inner.changeOf?.bind(inner),
      settled: (entry, outcome) => {
        inner.settled?.(entry, outcome);
        this.settled(entry, outcome);
      },
      present: (event) => this.present(event),
      drained: (budget) => this.drained(budget),
      finish: () => this.release([]),
    };
  }

  private settled(entry: Entry, outcome: Outcome): void {
    const { shelf } = this;
    const { id, url } = entry;
    this.beganAt ??= outcome.lease?.startedAt;
    this.last = undefined;
    this.isUnused &&= !outcome.records;
    const stored = this.isUnused ? undefined : shelf.get(id);
    const given = this.recordsAfter(entry, outcome, stored);
    const hasFailed = !!outcome.error || (!!outcome.lease && !outcome.change);
    if (this.revisiting && (stored || given || this.asked.has(id)))
      this.visited.set(id, !hasFailed);
    if (!given) return;
    const records = { ...given, isOwn: this.rules.isOwnPipeline };
    const isAsStored =
      given.digest &&
      given.digest === stored?.digest &&
      !(stored.pending ?? stored.repeats ?? stored.isOutdated);
    if (isAsStored && given.keys?.[0] === stored.keys?.[0] && records.isOwn === stored.isOwn)
      return;
    const isFirst = stored?.items.length ? stored.isOutdated : this.isBaseline;
    if (isFirst || (!stored && given.items.length === 0))
      return void new Ledger(shelf).put(id, records);
    if (stored && !this.raisesDoubt(id, stored, given)) {
      this.last = { id, url, changes: this.apply([[id, records]]).map(([, change]) => change) };
      return;
    }
    shelf.put(id, { ...(stored ?? { items: [], isList: given.isList }), pending: records });
    if (!this.urls.note(SINCE)) this.urls.setNote(SINCE, String(this.beganAt ?? 0));
    this.isInDoubt = true;
    this.last = { id, url };
  }

  /** What a visit says that a page's records are; undefined if it says nothing. */
  private recordsAfter(
    { status = 0 }: Entry,
    { records, answer, error }: Outcome,
    stored: Shelved | undefined,
  ): PageRecords | undefined {
    if (error || !answer || records || !stored) return error ? undefined : records;
    const { items, keys, digest, isList } = stored;
    // A repeat is judged again, as the page that it repeated may have changed.
    if (answer.status === 304)
      return stored.pending ?? (stored.repeats ? { items, keys, digest, isList } : undefined);
    const isDropped = stored.isOwn && this.rules.isOwnPipeline && isPageStatus(answer.status);
    return isGone(status) || isDropped ? { items: [], isList } : undefined;
  }

  private raisesDoubt(id: number, stored: Shelved, given: PageRecords): boolean {
    if (stored.digest === given.digest && given.digest && !stored.repeats) return false;
    if (stored.repeats) return stored.digest !== given.digest;
    if (lostFields(stored.items, given.items).length > 0) return true;
    const [before, after] = [stored, given].map(({ items, keys }) =>
      items
        .map((fields, at) => keys?.[at] ?? (this.isListing(id) ? JSON.stringify(fields) : ''))
        .sort()
        .join('\n'),
    );
    return stored.items.length !== given.items.length || before !== after;
  }

  private isListing(id: number): boolean {
    const { isList, pending, items } = this.shelf.get(id) ?? {};
    if ((items?.length ?? 0) > 1) return true;
    const host = originOf(this.shelf.urlOf(id));
    if (!(isList ?? pending?.isList)) return false;
    if (!this.hasLists.has(host)) this.hasLists.set(host, this.shelf.holds(host));
    return this.hasLists.get(host)!;
  }

  private apply(updates: readonly [number, Shelved][]): [page: number, RecordChange][] {
    const ledger = new Ledger(this.shelf);
    const listings = new Set(updates.map(([id]) => id).filter((id) => this.isListing(id)));
    for (const [id, records] of updates) ledger.put(id, records);
    const at = this.rules.scheduler.now();
    return ledger
      .changes((id) => listings.has(id), this.revisiting?.ignored ?? [])
      .map(({ page, ...change }) => [page, this.shelf.log({ ...change, at })]);
  }

  private present(event: CrawlEvent): CrawlEvent | undefined {
    const { last, waiting } = this;
    if (last?.url !== event.url || event.type !== 'fetched') return event;
    this.last = undefined;
    if (last.changes)
      return last.changes.length > 0 ? { ...event, recordChanges: last.changes } : event;
    if (waiting.size >= MAX_WAITING) return event;
    const earlier = waiting.get(last.id);
    waiting.set(last.id, event);
    return earlier;
  }

  /** Settles what is pending, or else queues the pages that are needed for that. */
  private drained(budget: number): CrawlEvent[] {
    const { shelf, urls, rules } = this;
    const ids = this.isInDoubt ? shelf.ids('pending') : [];
    const now = rules.scheduler.now();
    const since = Number(urls.note(SINCE) || now);
    const isFresh = (id: number): boolean =>
      this.visited.get(id) ?? (this.revisiting?.checkedAt(id) ?? Infinity) > since;

    const stillThere = ids.filter((id) => isPageStatus(urls.get(id).status));
    const loss = rules.force ? undefined : commonestLoss(shelf, stillThere);
    const scraped = loss ? shelf.ids('all').filter((id) => givesRows(shelf.get(id)!)) : [];
    const checked = scraped.filter((id) => shelf.get(id)!.pending ?? isFresh(id));
    const wanted = Math.min(Math.max(2 * FEWEST_PAGES, 2 * (loss?.pages ?? 0) + 1), MAX_CONTROLS);
    const controls = scraped
      .filter((id) => !isFresh(id) && !this.visited.has(id))
      .slice(0, Math.max(wanted - checked.length, 0));
    const isBroken = !!loss && loss.pages >= FEWEST_PAGES && loss.pages > checked.length / 2;
    if (loss && !isBroken && urls.note(LOSS)) {
      // The site may have been mended in the middle of this round, so earlier answers do not count.
      urls.setNote(LOSS, '');
      urls.setNote(SINCE, String(now));
      for (const id of ids) for (const each of [this.visited, this.asked]) each.delete(id);
      return this.drained(budget);
    }
    const stale = isBroken ? [] : [...ids, ...this.neighboursOf(ids)].filter((id) => !isFresh(id));
    // What an earlier run left pending is asked for again: the scraper may have been mended since.
    const leftOver = this.isFirstRound ? ids : [];
    const unasked = [...leftOver, ...controls, ...stale].filter((id) => this.mayAsk(id));
    if (budget > 0 && unasked.length > 0) {
      for (const id of new Set(unasked)) {
        this.asked.add(id);
        this.revisiting?.requeue(id);
      }
      return [];
    }

    const isUnsure = (stale.length > 0 || controls.length > 0) && now - since < PATIENCE;
    const settled = isBroken || isUnsure ? [] : ids;
    const changes = this.apply(settled.map((id) => [id, shelf.get(id)!.pending!]));
    if (this.isInDoubt) {
      urls.setNote(LOSS, isBroken ? JSON.stringify(loss) : '');
      if (isBroken || !isUnsure) urls.setNote(SINCE, '');
    }
    if (isBroken) rules.onTrouble?.(lossText(loss));
    this.isInDoubt = settled.length < ids.length;
    this.isFirstRound = false;
    this.beganAt = undefined;
    for (const each of [this.visited, this.asked, this.hasLists]) each.clear();
    return this.release(changes);
  }

  private mayAsk(id: number): boolean {
    const isIdle = (this.urls.get(id).todo ?? 'retry') === 'retry';
    const isKnown = this.revisiting?.checkedAt(id) !== undefined;
    return isIdle && isKnown && !this.asked.has(id) && !this.visited.has(id);
  }

  /** The pages that the records of these may have moved to or come from. */
  private neighboursOf(ids: readonly number[]): number[] {
    const { shelf, urls } = this;
    const listings = ids.filter((id) => this.isListing(id));
    const hosts = new Set(listings.map((id) => originOf(shelf.urlOf(id))));
    const lists = [...hosts].flatMap((listsOf) => shelf.ids({ listsOf }));
    return [
      ...lists.filter((id) => !isGone(urls.get(id).status ?? 0)),
      // A listing that has grown has a last page that was missing before.
      ...[...new Set(lists.flatMap((id) => [...urls.linksOf(id)]))].filter(
        (link) => link > 0 && isGone(urls.get(link).status ?? 0) && !urls.get(link).location,
      ),
      ...ids.flatMap((id) => shelf.get(id)!.repeats ?? []),
    ];
  }

  /** The waiting events, each with the records that its page now has, and with their changes. */
  private release(changes: readonly [page: number, RecordChange][]): CrawlEvent[] {
    const [first] = this.waiting.keys();
    const byPage = groupBy(changes, ([page]) => (this.waiting.has(page) ? page : first));
    const events = Array.from(this.waiting, ([id, event]) => {
      const records = this.shelf.get(id)!;
      const recordChanges = byPage.get(id)?.map(([, change]) => change);
      const shown = records.repeats ? { items: [] } : records;
      return { ...event, records: shown.items, identities: identitiesOf(shown), recordChanges };
    });
    this.waiting.clear();
    return events;
  }
}

const givesRows = ({ items, repeats }: Shelved): boolean => items.length > 0 && !repeats;
