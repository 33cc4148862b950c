import { keyOf } from '../frontier/candidate.js';
import { groupBy } from '../group-by.js';
import type { Due } from './calendar/calendar.js';
import type { Bounds } from './calendar/plan.js';
import { agendaOf, type Planner } from './calendar/planner.js';
import type { Prior } from './calendar/rate.js';
import { isUnderWay, type Entry, type UrlStore } from '../frontier/storage/url-store.js';
import { bestBuys } from './learning.js';

/** Which settled URLs a recrawl takes, and within which bounds it plans their next visits. */
export interface Revisit extends Bounds {
  readonly all: boolean;
  readonly watch: boolean;
}

/**
 * Puts settled URLs back in the queue when they are due. A round queues the due sitemaps, waits for
 * their outcomes, and then queues the due pages. Without `watch` there is one round.
 */
export class Rounds {
  /** When `queueDue` next has something to do. */
  private nextLook = -Infinity;
  /** All that was due by this time has been queued. */
  private lookedUntil = -Infinity;

  private sitemapsQueuedAt = -Infinity;
  private takesAll: boolean;
  /** The URLs that an unfinished `all` run did not reach. They go first, so that several short runs cover the site. */
  private readonly leftOver = new Set<number>();
  /** The URLs whose outcomes the round is waiting for. */
  private awaited = new Set<number>();
  /** Pages that wait for those which give them their `data`, in the order in which they may go. */
  private waves: number[][] = [];
  /** When each of those was last checked, as the round began. */
  private checked = new Map<number, number | undefined>();
  private stage: 'left over' | 'sitemaps' | 'pages' = 'left over';

  constructor(
    private readonly revisit: Revisit,
    private readonly urls: UrlStore,
    private readonly requeue: (id: number) => void,
    private readonly planner: Planner,
    private readonly priorFor: (host: string) => Prior,
  ) {
    this.takesAll = revisit.all;
    if (!revisit.all || urls.note('run') !== 'recrawl') return;
    for (const todo of ['release', 'settle'] as const) {
      for (const { id, state } of urls.entries({ todo }))
        if (state !== 'queued') this.leftOver.add(id);
    }
  }

  /** When to call `queueDue` again; undefined if only a URL's outcome can give it more to do. */
  wakeAt(now: number): number | undefined {
    if (this.awaited.size > 0 || this.waves.length > 0)
      return this.areAwaitedSettled() ? now : undefined;
    const at = this.revisit.watch ? Math.min(this.nextLook, this.planner.earliest) : this.nextLook;
    return at < Infinity ? Math.max(at, now) : undefined;
  }

  /** @param budget How many more URLs may be queued. */
  queueDue(now: number, budget: number): void {
    if (now < (this.wakeAt(now) ?? Infinity) || budget <= 0) return;

    if (this.waves.length > 0) return this.queueWave();
    const after = Math.min(this.lookedUntil, this.planner.earliest - 1);
    const until = this.takesAll ? Infinity : now;
    if (this.stage === 'left over') {
      this.stage = 'sitemaps';
      if (budget === Infinity && this.leftOver.size > 0) return this.queueFirst(this.leftOver);
      this.leftOver.clear();
    }
    // Sitemaps go before pages, as they may say which pages are worth it.
    if (this.stage === 'sitemaps') {
      this.stage = 'pages';
      this.sitemapsQueuedAt = now;
      const sitemaps: number[] = [];
      for (const { id, isSitemap } of agendaOf(this.urls).due(after, until))
        if (isSitemap) sitemaps.push(id);
      if (sitemaps.length > 0) return this.queueFirst(sitemaps);
    }
    const pages = this.pages(after, until);
    this.queueInWaves(
      Int32Array.from(budget === Infinity ? pages : bestBuys(pages, budget, now), ({ id }) => id),
    );

    this.stage = 'sitemaps';
    this.takesAll = false;
    this.leftOver.clear();
    // Sitemaps that fell due meanwhile are for the next round.
    this.lookedUntil = this.sitemapsQueuedAt;
    this.planner.earliest = Infinity;
    const next = this.revisit.watch ? agendaOf(this.urls).nextDue(this.lookedUntil) : undefined;
    this.nextLook = next ?? Infinity;
  }

  /** A page goes after the one that queued it with `data`, due or not, so that its data is the newest. */
  private queueInWaves(ids: Int32Array): void {
    const { urls } = this;
    const late: Entry[] = [];
    const all = new Set(ids);
    for (const id of all) {
      const entry = urls.get(id);
      const { data, referrer } = entry;
      const source =
        data !== undefined && referrer ? urls.find(keyOf({ url: referrer })) : undefined;
      if (source && !source.todo && agendaOf(urls).planOf(source.id)) all.add(source.id);
      if (source) late.push(entry);
      else this.requeue(id);
    }
    const byDepth = groupBy(
      late.sort((a, b) => a.depth - b.depth),
      ({ depth }) => depth,
    );
    this.waves = Array.from(byDepth.values(), (wave) => wave.map(({ id }) => id));
    if (late.length > 0) this.awaited = new Set([...all].filter((id) => isUnderWay(urls.get(id))));
    this.checked = new Map(late.map(({ id }) => [id, agendaOf(urls).planOf(id)?.checkedAt]));
  }

  /** New data has had some of them fetched already. */
  private queueWave(): void {
    const { urls } = this;
    const wave = this.waves.shift() ?? [];
    for (const id of wave) {
      const isDone = agendaOf(urls).planOf(id)?.checkedAt !== this.checked.get(id);
      if (!isDone && !isUnderWay(urls.get(id))) this.requeue(id);
    }
    this.awaited = new Set(this.waves.length > 0 ? wave : []);
  }

  /** Queues URLs that must be settled before the round goes on. */
  private queueFirst(ids: Iterable<number>): void {
    this.awaited = new Set(ids);
    this.nextLook = -Infinity;
    for (const id of this.awaited) this.requeue(id);
  }

  private areAwaitedSettled(): boolean {
    for (const id of this.awaited) {
      if (isUnderWay(this.urls.get(id))) return false;
      this.awaited.delete(id);
    }
    return true;
  }

  private *pages(after: number, until: number): Iterable<Due & { prior: Prior }> {
    for (const due of agendaOf(this.urls).due(after, until)) {
      if (!due.isSitemap && !this.leftOver.has(due.id))
        yield { ...due, prior: this.priorFor(due.host) };
    }
  }
}
