import { isOnlySitemap } from '../../store/roles.js';
import { originOf } from '../../web/url/url.js';
import type { Entry } from '../../frontier/storage/url-store.js';
import type { Calendar, Due, Listing, Version } from './calendar.js';
import type { Plan } from './plan.js';

/** Keeps what a revisit needs, but no history: nothing could read it. */
export class MemoryCalendar implements Calendar {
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
