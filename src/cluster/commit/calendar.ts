import type { Change, Failure } from '../../frontier/events.js';
import type { Outcome } from '../../frontier/lease.js';
import { isGone } from '../../frontier/rules/copy.js';
import type { Entry } from '../../frontier/storage/url-store.js';
import type { Calendar, Listing, Version } from '../../recrawl/calendar/calendar.js';
import type { Plan } from '../../recrawl/calendar/plan.js';
import { outlineOf, type Outline } from '../../scrape/losses.js';
import type { Harvest } from '../../store/records.js';

/** What a URL's row holds for its next visit. */
export interface Dates {
  readonly plan?: Plan;
  readonly listing?: Listing;
  /** Of its latest version. */
  readonly digest?: string;
  readonly outline?: Outline;
}

/** What one commit adds to a URL's history. `pull` goes through these in their order. */
export interface Episode extends Harvest {
  readonly versions?: readonly (Version & { readonly at: number })[];
  readonly visit?: {
    readonly startedAt: number;
    readonly at: number;
    readonly status?: number;
    readonly change?: Change;
    readonly error?: Pick<Failure, 'kind' | 'message'>;
  };
  /** Records have come or gone, or have lost a field, which only the host's other pages can explain. */
  readonly doubt?: 'moved' | 'lost';
}

/** Changes to the dates of the URLs that have been read, and the history that goes with them. */
export class SharedCalendar implements Calendar {
  readonly changed = new Map<number, Dates>();
  readonly history = new Map<number, Episode>();

  constructor(
    private readonly stored: (id: number) => Dates | undefined,
    readonly sample: Calendar['sample'] = () => undefined,
  ) {}

  datesOf(id: number): Dates {
    return this.changed.get(id) ?? this.stored(id) ?? {};
  }

  planOf = (id: number): Plan | undefined => this.datesOf(id).plan;
  listingOf = (id: number): Listing | undefined => this.datesOf(id).listing;
  digestOf = (id: number): string | undefined => this.datesOf(id).digest;
  setPlan = (id: number, plan: Plan): void => this.set(id, { plan });
  setListing = (id: number, listing: Listing): void => this.set(id, { listing });

  addVisit(id: number, at: number, { lease, answer, change, error }: Outcome): void {
    const told = {
      status: answer?.status,
      change,
      error: error && { kind: error.kind, message: error.message },
    };
    this.add(id, { visit: { startedAt: lease?.startedAt ?? at, at, ...told } });
  }

  addVersion(id: number, at: number, version: Version): void {
    this.set(id, { digest: version.digest });
    this.add(id, { versions: [...(this.history.get(id)?.versions ?? []), { ...version, at }] });
  }

  /** Each URL that a recrawl settles gets an episode, which shows that its round has asked for it. */
  addHarvest(
    { id, status = 0 }: Entry,
    { records, also, error }: Outcome,
    isRevisit: boolean,
  ): void {
    if (!isRevisit && !(records ?? also)) return;
    const before = this.datesOf(id).outline;
    const after = error
      ? before
      : records
        ? outlineOf(records)
        : isGone(status)
          ? undefined
          : before;
    if (after !== before) this.set(id, { outline: after });
    const isLost = before?.fields.some((name) => !after?.fields.includes(name));
    const doubt = isLost ? 'lost' : before?.identities === after?.identities ? undefined : 'moved';
    this.add(id, { records, also, doubt: isRevisit ? doubt : undefined });
  }

  private set(id: number, dates: Dates): void {
    this.changed.set(id, { ...this.datesOf(id), ...dates });
  }

  private add(id: number, episode: Episode): void {
    this.history.set(id, { ...this.history.get(id), ...episode });
  }
}
