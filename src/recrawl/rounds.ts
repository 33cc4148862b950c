import type { Due } from '../frontier/calendar/calendar.js';
import type { Bounds } from '../frontier/calendar/plan.js';
import type { Planner } from '../frontier/calendar/planner.js';
import type { Prior } from '../frontier/calendar/rate.js';
import type { UrlStore } from '../frontier/storage/url-store.js';
import { bestBuys } from './revisit-plan.js';

/** Which settled URLs a recrawl takes, and within which bounds it plans their next visits. */
export interface Revisit extends Bounds {
  readonly all: boolean;
  readonly watch: boolean;
}

/** Puts settled URLs back in the queue when they are due. */
export class Rounds {
  /** When `look` has something to do. */
  private nextLook = -Infinity;
  /** All that was due by this time has been queued. */
  private lookedUntil = -Infinity;
  private readonly sitemaps = new Set<number>();
  private sitemapsQueuedAt = -Infinity;
  private takesAll: boolean;
  private awaitsSitemaps = false;

  constructor(
    private readonly revisit: Revisit,
    private readonly urls: UrlStore,
    private readonly requeue: (id: number) => void,
    private readonly planner: Planner,
    private readonly priorFor: (host: string) => Prior,
  ) {
    this.takesAll = revisit.all;
  }

  /** When to `look` again; undefined if only a URL's outcome can give it more to do. */
  wakeAt(now: number): number | undefined {
    if (this.awaitsSitemaps) return this.sitemapsAreIn() ? now : undefined;
    const at = this.revisit.watch ? Math.min(this.nextLook, this.planner.earliest) : this.nextLook;
    return at < Infinity ? at : undefined;
  }

  /** @param budget How many more URLs may be queued. */
  look(now: number, budget: number): void {
    if (now < (this.wakeAt(now) ?? Infinity) || budget <= 0) return;

    const after = Math.min(this.lookedUntil, this.planner.earliest - 1);
    const until = this.takesAll ? Infinity : now;
    // Sitemaps go first, as they may say which pages are worth it.
    if (!this.awaitsSitemaps) {
      for (const { id, isSitemap } of this.urls.calendar.due(after, until))
        if (isSitemap) this.sitemaps.add(id);
      this.awaitsSitemaps = this.sitemaps.size > 0;
      this.sitemapsQueuedAt = now;
      if (this.awaitsSitemaps) return this.queue(this.sitemaps);
    }
    const pages = this.pages(after, until);
    this.queue(
      Int32Array.from(budget === Infinity ? pages : bestBuys(pages, budget, now), ({ id }) => id),
    );

    this.awaitsSitemaps = this.takesAll = false;
    // Sitemaps that fell due meanwhile are for the next round.
    this.lookedUntil = this.sitemapsQueuedAt;
    this.planner.earliest = Infinity;
    const next = this.revisit.watch ? this.urls.calendar.nextDue(this.lookedUntil) : undefined;
    this.nextLook = next ?? Infinity;
  }

  private sitemapsAreIn(): boolean {
    for (const id of this.sitemaps) {
      if (this.urls.get(id).todo) return false;
      this.sitemaps.delete(id);
    }
    return true;
  }

  private *pages(after: number, until: number): Iterable<Due & { prior: Prior }> {
    for (const due of this.urls.calendar.due(after, until)) {
      if (!due.isSitemap) yield { ...due, prior: this.priorFor(due.host) };
    }
  }

  private queue(ids: Iterable<number>): void {
    for (const id of ids) this.requeue(id);
  }
}
