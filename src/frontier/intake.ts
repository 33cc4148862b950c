import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../errors.js';
import { has, Role } from '../store/roles.js';
import { leadsInto, mayBeDirectory, originsOf, siteOf } from '../web/url/scope.js';
import { originOf, stripParams } from '../web/url/url.js';
import { improvement, keyOf, linkCandidate, type Candidate } from './candidate.js';
import type { SkipReason } from './events.js';
import type { Lease, Outcome } from './lease.js';
import { redirectTarget } from './outcome.js';
import { fingerprint, obeysNofollowAt, provisionalSkips } from './rules/policy.js';
import { endOfChain } from './rules/redirects.js';
import { toRefetch } from './rules/copy.js';
import type { Rules } from './rules/rules.js';
import { isUnderWay, type Entry, type UrlStore, type UrlTable } from './storage/url-store.js';
import { shapeOf } from '../web/url/shape.js';

export interface IntakeListener {
  /** A host's queue has changed. */
  queued(origin: string): void;
  skipped(entry: Entry): void;
}

/** No more unsettled seeds than this are tracked, so that memory does not grow with a long list. */
const MAX_OPEN_SEEDS = 1000;

const outOfScope = (origin: string): string =>
  `follow() was given URLs on ${origin} that are outside the scope, and are skipped. A wider scope takes them in`;
const LATE_DATA =
  'a URL was queued with data after a plain link had led to it, so its visit had no data. Give the request a key of its own, or leave it out of extractLinks()';

/** Keeps a URL store's entries true to the rules as URLs arrive, paths shorten and the scope grows. */
export class Intake {
  /** URLs with no outcome yet. */
  queued = 0;
  /** Pages used up of the limit. */
  counted = 0;
  started = false;
  /** Hosts whose skipped URLs the scope may now take in; `undefined` stands for all hosts. */
  private readonly widened = new Set<string | undefined>();
  /** Seeds with no outcome yet. Their redirects may undo any skip, so `heldSkips` wait for them. */
  private readonly openSeeds = new Set<number>();
  private readonly heldSkips: number[] = [];

  constructor(
    private readonly rules: Rules,
    private readonly urls: UrlTable,
    private readonly listener: IntakeListener,
    /** Other processes have seeds with no outcome yet. The caller then announces the held skips itself. */
    private readonly awaitsOtherSeeds = false,
  ) {}

  /** Starts from what a URL store holds, as its only user. */
  takeOver(urls: UrlStore): void {
    const { rules } = this;
    for (const root of urls.roots()) rules.scope.add(root);
    for (const entry of urls.entries({ todo: 'settle' })) {
      urls.put({ ...entry, todo: 'release' });
    }
    rules.takeQueue(urls);
    this.queued = urls.count('queued');
    this.counted = rules.maxPages === Infinity ? 0 : rules.budget.spent(urls);
  }

  /** Applies this run's rules to what earlier runs left. Called when the first seeds are in. */
  carryOn(): void {
    const { rules, urls } = this;
    this.started = true;
    if (rules.hasCredentials()) {
      urls.setNote('credentials', 'used');
    } else if (urls.note('credentials')) {
      throw new UsageError(
        'this crawl was made with credentials, which are never stored. Give them again, or login pages could replace the saved copies',
        { remedy: 'credentials' },
      );
    }
    const changed = urls.note('policy') !== fingerprint(rules);
    if (changed || rules.retryFailed) {
      for (const entry of urls.entries({ passedOver: true })) this.rejudge(entry, entry, true);
    }
    for (const entry of urls.entries({ todo: 'retry' })) this.requeue(entry);
    for (const entry of toRefetch(urls, rules)) this.requeue(entry);
    urls.setNote('policy', fingerprint(rules));
    urls.setNote('assets', String(rules.assets));
    for (const [name, value] of Object.entries(rules.notes ?? {})) urls.setNote(name, value);
  }

  /** @param page The URL of the page that names it. */
  add(candidate: Candidate, page?: string): void {
    if (candidate.root === 'given') this.prepareFor(candidate);

    // Breadth-first, so that each stored page is gone through once.
    const work = [candidate];
    for (const seen of work) {
      const known = this.urls.find(seen.key);
      if (seen.root) this.widenScope(this.rootOf(seen, known), seen.root === 'given');
      if (!known) {
        this.insert(seen, page);
        continue;
      }
      const better = improvement(
        known,
        seen,
        known.state === 'fetched' || known.state === 'failed',
      );
      if (!better) continue;
      const entry = this.rejudge(known, { ...known, ...better });
      if (entry.state === 'queued') continue;
      if (entry.location) work.push(redirectTarget(entry, entry.location));
      for (const link of this.linksOf(entry)) work.push(link);
    }
  }

  /** A request with `data` wins over a plain link to its URL. A revisit takes the newest from the page that gave it. */
  offerData({ key, data }: Candidate, page: Lease): void {
    const { urls, rules } = this;
    const known = urls.find(key);
    if (!known || isDeepStrictEqual(known.data, data)) return;
    if (known.data !== undefined && (rules.wantsPages || !this.speaksFor(known, page))) return;
    const entry = this.replace(known, { ...known, data });
    if (entry.todo === 'release' || entry.state === 'skipped') return;
    if (!rules.wantsPages && !entry.todo && !entry.request?.method)
      this.replace(entry, { ...entry, todo: 'release' });
    else if (known.data === undefined) rules.warn?.(LATE_DATA);
  }

  /** Whether `page` may replace a URL's data. Two listings may disagree, so the one that found the URL decides for as long as it links there. */
  private speaksFor({ id, referrer }: Entry, page: Lease): boolean {
    const first =
      referrer === undefined || referrer === page.url
        ? undefined
        : this.urls.find(keyOf({ url: referrer }));
    return referrer !== undefined && !(first && [...this.urls.linksOf(first.id)].includes(id));
  }

  /** Widens the scope to the parent directory if a seed such as `/guide` has turned out to be a page. */
  settleRoot({ url }: Candidate, location: string | undefined): void {
    if (mayBeDirectory(url) && !leadsInto(url, location)) this.widenScope(url, false);
  }

  /** Takes in the URLs that a wider scope now holds, and announces those that none will. */
  rescope(): void {
    for (const host of this.widened.has(undefined) ? [undefined] : this.widened) {
      for (const entry of this.urls.entries({ passedOver: true, host })) this.rejudge(entry, entry);
    }
    this.widened.clear();
    for (const id of this.holdsSkips ? [] : this.heldSkips.splice(0)) {
      const entry = this.urls.get(id);
      if (entry.todo === 'announce' && entry.reason) this.skip(entry, entry.reason);
    }
  }

  /** Stores an outcome and its links, which were added before. Returns the entry as it now stands. */
  record(before: Entry, entry: Entry, outcome: Outcome): Entry {
    const { lease, found = [] } = outcome;
    const links = new Set<number>();
    for (const link of lease?.mode === 'sitemap' ? [] : found) {
      const id = this.urls.idOf(link.key);
      if (id !== undefined) links.add(has(link, Role.embedded) ? -id : id);
    }
    this.updateCounts(before, entry);
    this.urls.record(entry, outcome, [...links], this.rules.scheduler.now());
    if (before.todo === 'release') this.listener.queued(originOf(entry.url));
    // A shorter path or another role may have turned up while it was being fetched.
    if (lease && entry.depth < lease.depth) for (const link of this.linksOf(entry)) this.add(link);
    return entry.unread ? this.rejudge(entry, entry) : entry;
  }

  skip(entry: Entry, reason: SkipReason): void {
    const skipped = { ...entry, ...this.skipping(reason) };
    this.replace(entry, skipped);
    if (!skipped.todo) this.listener.skipped(skipped);
  }

  /** Queues a host's parked URLs again that have one of these queries, as a sample has brought something. */
  revive(host: string, queries: readonly string[]): void {
    for (const entry of this.urls.entries({ passedOver: true, host }))
      if (entry.reason === 'barren' && queries.includes(shapeOf(entry.url).query))
        this.requeue(entry);
  }

  /** Offers a URL again without the query parameters that this run drops. */
  addStripped({ url: given, depth, roles, data, priority, request, referrer }: Entry): void {
    const url = stripParams(given, this.rules.stripParam);
    this.add(
      { url, key: keyOf({ url }, request), depth, roles, data, priority, request },
      referrer,
    );
  }

  requeue(before: Entry, entry = before): Entry {
    const fresh = { reason: undefined, location: undefined, counted: false, unread: false };
    return this.replace(before, { ...entry, ...fresh, state: 'queued', todo: 'release' });
  }

  replace(before: Entry, entry: Entry): Entry {
    this.updateCounts(before, entry);
    this.urls.put(entry);
    if (entry.todo === 'release' || before.todo === 'release') {
      this.listener.queued(originOf(entry.url));
    }
    return entry;
  }

  /** Has the next `rescope` look at the skipped URLs that a root at this URL could take in. */
  reconsider(url: string): void {
    const hosts = this.rules.scope.mode === 'domain' ? [undefined] : originsOf(siteOf(url));
    for (const host of hosts) this.widened.add(host);
  }

  private get holdsSkips(): boolean {
    return this.openSeeds.size > 0 || this.awaitsOtherSeeds;
  }

  /** Notes a seed's credentials, and queues it again if an earlier run could not get it. */
  private prepareFor(seed: Candidate): void {
    const { urls } = this;
    if (this.started) {
      if (this.rules.hasCredentials()) urls.setNote('credentials', 'used');
      return;
    }
    const known = urls.find(seed.key);
    const end = known && endOfChain(known, (key) => urls.find(key));
    if (!end || end.reason === 'invalid-url' || end.todo === 'settle') return;
    if (end.request?.method && end.state !== 'skipped') return;
    if (end.state !== 'fetched' || (end.status ?? 0) >= 400) this.requeue(end);
  }

  private insert(seen: Candidate, page: string | undefined): void {
    const { skip } = this.rules.judge(seen);
    const initial = skip ? this.skipping(skip) : ({ state: 'queued', todo: 'release' } as const);
    const { url, key, depth, roles, data, priority, redirects } = seen;
    // Many servers give an image only to their own pages.
    const request =
      seen.request ?? (page && has(seen, Role.embedded) ? { referrer: page } : undefined);
    const { state } = initial;
    const isHeld = !initial.todo && this.holdsSkips;
    const todo = isHeld ? 'announce' : initial.todo;
    const entry = this.urls.insert({
      url,
      key,
      depth,
      roles,
      data,
      priority,
      request,
      redirects,
      referrer: seen.referrer ?? page,
      state,
      reason: skip,
      todo,
    });
    if (isHeld) this.heldSkips.push(entry.id);
    this.updateCounts(undefined, entry);
    if (skip === 'scope' && has(seen, Role.followed)) this.rules.warn?.(outOfScope(originOf(url)));
    if (!skip) this.listener.queued(originOf(entry.url));
    else if (!entry.todo) this.listener.skipped(entry);
  }

  /** Stores `entry`, and queues it if it was passed over for a reason that no longer holds. */
  private rejudge(before: Entry, entry: Entry, newRun = false): Entry {
    const { reason, unread } = entry;
    // Only another run can change the mind of the host or of the pipeline.
    const isFinal =
      reason === 'robots' ||
      reason === 'private-address' ||
      reason === 'filtered' ||
      (reason === 'barren' && entry.roles === before.roles);
    if (unread || (reason && (newRun || !isFinal))) {
      const { mode, skip } = this.rules.judge(entry);
      if (unread ? mode === 'page' : mode) return this.requeue(before, entry);
      if (reason && skip !== reason) {
        if (skip === 'stripped') this.addStripped(entry);
        return this.replace(before, { ...entry, reason: skip });
      }
    }
    return entry === before ? entry : this.replace(before, entry);
  }

  /** A settled page's links, from the URL store: no refetch is needed. */
  private *linksOf(entry: Entry): Iterable<Candidate> {
    for (const link of this.urls.linksOf(entry.id)) {
      const { url, key, roles } = this.urls.get(Math.abs(link));
      const nofollow = entry.nofollow && obeysNofollowAt(entry.url, this.rules);
      const action = roles === Role.action;
      yield linkCandidate({ url, key, embedded: link < 0, action }, entry.depth, nofollow);
    }
  }

  /** The scope only grows, so `/guide` stands for `/guide/` until its answer shows otherwise. */
  private rootOf(seen: Candidate, known: Entry | undefined): string {
    const { url } = seen;
    const isAsTyped = seen.root === 'given' || leadsInto(seen.redirects?.at(-1) ?? '', url);
    if (!has(seen, Role.seed) || !isAsTyped || !mayBeDirectory(url)) return url;
    const isOpen = (!known || isUnderWay(known)) && this.openSeeds.size < MAX_OPEN_SEEDS;
    return isOpen || leadsInto(url, known?.location) ? `${url}/` : url;
  }

  private widenScope(url: string, given: boolean): void {
    const { scope } = this.rules;
    const wasInside = scope.contains(url) && scope.hasSite(url);
    const root = scope.add({ url, given });
    if (root) this.urls.addRoot(root);
    if (!wasInside) this.reconsider(url);
  }

  private skipping(reason: SkipReason): Pick<Entry, 'state' | 'reason' | 'todo'> {
    const todo = provisionalSkips(this.rules).includes(reason) ? 'announce' : undefined;
    return { state: 'skipped', reason, todo };
  }

  private updateCounts(before: Entry | undefined, entry: Entry): void {
    if (!isUnderWay(entry) || !has(entry, Role.seed)) this.openSeeds.delete(entry.id);
    else if (this.openSeeds.size < MAX_OPEN_SEEDS) this.openSeeds.add(entry.id);
    this.queued += Number(isUnderWay(entry)) - Number(isUnderWay(before));
    this.counted += this.rules.budget.ofEntry(entry) - this.rules.budget.ofEntry(before);
  }
}
