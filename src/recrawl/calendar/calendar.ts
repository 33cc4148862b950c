import type { Outcome } from '../../frontier/lease.js';
import type { Plan } from './plan.js';
import { isOnlySitemap } from '../../store/roles.js';
import { originOf } from '../../web/url/url.js';
import type { Entry } from '../../frontier/storage/url-store.js';

/** What a page said at one time. */
export interface Version {
  /** A hash of the bytes, or for a page with text `METHOD.HASH`, where METHOD names how the text was read. */
  readonly digest: string;
  readonly text?: string;
  readonly title?: string;
}

/** What a sitemap last said of a URL. */
export interface Listing {
  readonly modifiedAt: number;
  /** It announces a change that no visit has seen yet. */
  readonly isNews: boolean;
}

export interface Due {
  readonly id: number;
  readonly host: string;
  readonly plan: Plan;
  readonly isSitemap: boolean;
  readonly announced: boolean;
}

/** When each URL of a URL store is due again, and its history. */
export interface Calendar {
  planOf(id: number): Plan | undefined;
  setPlan(id: number, plan: Plan): void;
  /** Some plans of one host; undefined if they have yet to be read. */
  sample(host: string, limit: number): Iterable<Plan> | undefined;

  listingOf(id: number): Listing | undefined;
  setListing(id: number, listing: Listing): void;

  /** Of a URL's latest version; undefined until a revisit has had to work it out. */
  digestOf(id: number): string | undefined;
  /** The text of a URL's latest version, where that is kept. */
  textOf?(id: number): string | undefined;
  /** An outcome with no `change` is stored as a visit that told nothing about the page. */
  addVisit(id: number, at: number, outcome: Outcome): void;
  addVersion(id: number, at: number, version: Version): void;
}

/** A calendar that one process has all of. */
export interface Agenda extends Calendar {
  /** The settled URLs that are due in this span, its start left out. Nothing may change meanwhile. */
  due(after: number, until: number): Iterable<Due>;
  nextDue(after: number): number | undefined;
}

/** Keeps what a revisit needs, but no history: nothing could read it. */
export class MemoryCalendar implements Agenda {
  private readonly plans = new Map<number, Plan>();
  private readonly listings = new Map<number, Listing>();
  private readonly digests = new Map<number, string>();

  constructor(private readonly entryOf: (id: number) => Entry) {}

  planOf(id: number): Plan | undefined {
    return this.plans.get(id);
  }

  setPlan(id: number, plan: Plan): void {
    this.plans.set(id, plan);
  }

  *due(after: number, until: number): Iterable<Due> {
    for (const [id, plan] of this.plans) {
      const entry = this.entryOf(id);
      if (
        plan.dueAt <= after ||
        plan.dueAt > until ||
        (entry.todo ?? 'retry') !== 'retry' ||
        entry.state === 'skipped'
      )
        continue;
      const announced = this.listings.get(id)?.isNews ?? false;
      yield {
        id,
        plan,
        announced,
        host: originOf(entry.url),
        isSitemap: isOnlySitemap(entry),
      };
    }
  }

  nextDue(after: number): number | undefined {
    let next = Infinity;
    for (const { plan } of this.due(after, Infinity)) next = Math.min(next, plan.dueAt);
    return next < Infinity ? next : undefined;
  }

  *sample(host: string, limit: number): Iterable<Plan> {
    for (const [id, plan] of this.plans) {
      if (originOf(this.entryOf(id).url) === host && limit-- > 0) yield plan;
    }
  }

  listingOf(id: number): Listing | undefined {
    return this.listings.get(id);
  }

  setListing(id: number, listing: Listing): void {
    this.listings.set(id, listing);
  }

  digestOf(id: number): string | undefined {
    return this.digests.get(id);
  }

  addVisit(): void {}

  addVersion(id: number, _at: number, { digest }: Version): void {
    this.digests.set(id, digest);
  }
}
