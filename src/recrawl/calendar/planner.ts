import type { SchedulerLike } from 'rxjs';
import { has, Role } from '../../store/roles.js';
import { httpDate } from '../../web/http/http.js';
import type { Outcome } from '../../frontier/lease.js';
import type { Entry, UrlStore, UrlTable } from '../../frontier/storage/url-store.js';
import { firstPlan, withBounds, type Bounds, type Plan } from './plan.js';
import { MemoryCalendar, type Agenda, type Calendar } from './calendar.js';
import { SqliteCalendar } from './sqlite-calendar.js';

type PlanFor = (now: number, modifiedAt: number | undefined) => Plan;

type Urls = Pick<UrlStore, 'get' | 'db' | 'isInRun'>;

const agendas = new WeakMap<Urls, Agenda>();

/** The calendar that goes with a URL store: in its database, or else in memory for as long as it lives. */
export function agendaOf(urls: Urls): Agenda {
  const agenda =
    agendas.get(urls) ??
    (urls.db
      ? new SqliteCalendar(urls.db, urls.isInRun)
      : new MemoryCalendar((id) => urls.get(id)));
  agendas.set(urls, agenda);
  return agenda;
}

/** A cluster's URLs bring their own. */
export const calendarOf = (urls: Urls & { readonly calendar?: Calendar }): Calendar =>
  urls.calendar ?? agendaOf(urls);

/** Gives each URL that is settled the time when it is due again. */
export class Planner {
  /** The earliest due time that has been set since this was last reset. */
  earliest = Infinity;
  private hasListings: boolean;

  constructor(
    private readonly urls: UrlTable,
    private readonly scheduler: SchedulerLike,
    private readonly bounds: Bounds,
  ) {
    this.hasListings = urls.note('listings') !== undefined;
    const [stored, ours] = [urls.note('bounds'), boundsNote(bounds)];
    if (stored !== ours) urls.setNote('bounds', stored === undefined ? ours : 'mixed');
  }

  /** @param planFor A page's plan. By default, that of one which has been seen just once. */
  settled(
    entry: Entry,
    { lease, answer, change, found = [] }: Outcome,
    planFor: PlanFor = (now, modifiedAt) => firstPlan(now, modifiedAt, this.bounds),
  ): void {
    const calendar = calendarOf(this.urls);
    const now = this.scheduler.now();
    for (const { key, modifiedAt } of found) if (modifiedAt) this.list(key, modifiedAt, now);
    // Only a GET is safe to send again without the user asking.
    if (entry.state === 'skipped' || entry.request?.method) return;

    const listing = this.hasListings ? calendar.listingOf(entry.id) : undefined;
    if (listing?.isNews && change) calendar.setListing(entry.id, { ...listing, isNews: false });
    const modifiedAt =
      listing?.modifiedAt ?? (httpDate(answer?.headers['last-modified']) || undefined);
    // A sitemap is due as soon as the bounds allow: it costs one request, and may tell of many pages.
    const plan =
      has(entry, Role.sitemap) && lease?.mode !== 'page'
        ? withBounds({ checkedAt: now, interval: 0, dueAt: now }, this.bounds)
        : planFor(now, modifiedAt);
    this.plan(entry.id, plan);
  }

  /** A sitemap's lastmod. One that has moved on makes its page due as soon as the bounds allow. */
  private list(key: string, modifiedAt: number, now: number): void {
    const calendar = calendarOf(this.urls);
    const id = this.urls.idOf(key);
    const before = id === undefined ? undefined : calendar.listingOf(id);
    if (id === undefined || before?.modifiedAt === modifiedAt) return;
    if (!this.hasListings) this.urls.setNote('listings', 'some');
    this.hasListings = true;

    const plan = calendar.planOf(id);
    const isNews = plan !== undefined && modifiedAt > (before?.modifiedAt ?? plan.checkedAt);
    calendar.setListing(id, { modifiedAt, isNews });
    if (!isNews) return;
    const soonest = Math.max(plan.checkedAt + this.bounds.minInterval, now);
    if (soonest < plan.dueAt) this.plan(id, { ...plan, dueAt: soonest });
  }

  private plan(id: number, plan: Plan): void {
    calendarOf(this.urls).setPlan(id, plan);
    this.earliest = Math.min(this.earliest, plan.dueAt);
  }
}

/** The note that says which bounds all stored plans keep to. It is `mixed` if they differ. */
export const boundsNote = ({ minInterval, maxInterval }: Bounds): string =>
  `${minInterval} ${maxInterval}`;
