import type { Outcome } from '../../frontier/lease.js';
import {
  conditionOf,
  entryWith,
  isSelected,
  type Entry,
  type UrlTable,
  type Selection,
} from '../../frontier/storage/url-store.js';
import { groupBy } from '../../group-by.js';
import type { Plan } from '../../recrawl/calendar/plan.js';
import type { Root } from '../../web/url/scope.js';
import { originOf } from '../../web/url/url.js';
import type { Recorded } from '../database/rows.js';
import { SharedCalendar, type Dates } from './calendar.js';

/** A write set that runs out of ids counts on from here, above all real ones, and is thrown away. */
const STAND_IN = 2 ** 31;

/** The part of a crawl that a transaction has read. */
export class ReadSet {
  readonly entries = new Map<number, Entry>();
  readonly dates = new Map<number, Dates>();
  /** A sample, by origin. */
  readonly plans = new Map<string, readonly Plan[]>();
  /** Undefined for a key that the crawl does not have. */
  readonly ids = new Map<string, number | undefined>();
  readonly links = new Map<number, readonly number[]>();
  /** The conditions and origins of `MissingReads` that have been read in full. */
  readonly selections = new Set<string>();

  constructor(
    /** From earlier transactions: a key's id never changes. */
    readonly knownIds: ReadonlyMap<string, number>,
  ) {}

  add(entry: Entry, dates: Dates): void {
    this.dates.set(entry.id, dates);
    this.entries.set(entry.id, entry);
    this.ids.set(entry.key, entry.id);
  }
}

/** What must be read before the rules can be applied. */
export class MissingReads {
  readonly keys = new Set<string>();
  readonly ids = new Set<number>();
  readonly linksOf = new Set<number>();
  /** Conditions in SQL. */
  readonly conditions = new Set<string>();
  /** The origins whose skipped and unread URLs are wanted. */
  readonly passedOverAt = new Set<string>();
  readonly plansAt = new Set<string>();

  get isEmpty(): boolean {
    return (Object.values(this) as Set<unknown>[]).every(({ size }) => size === 0);
  }
}

/**
 * Changes to a read set. The rules are synchronous and the database is not, so where they ask for
 * what has not been read, a write set answers "nothing" and notes the missing read. It is then
 * thrown away, and the rules are applied again once all that was missing is read.
 */
export class WriteSet implements UrlTable {
  readonly missing = new MissingReads();
  readonly changed = new Map<number, Entry>();
  readonly recorded = new Map<number, Recorded>();
  readonly calendar = new SharedCalendar(
    (id) => (this.get(id) ? this.reads.dates.get(id) : void this.missing.ids.add(id)),
    (origin) => this.reads.plans.get(origin) ?? void this.missing.plansAt.add(origin),
  );
  readonly inserted = new Map<string, number>();
  private passedOver: Map<string, number[]> | undefined;

  constructor(
    readonly reads: ReadSet,
    /** These outlast the write set, as the scope that took them in does. */
    private readonly roots: Root[],
    readonly notes: Record<string, string>,
    /** For new URLs. */
    private readonly spareIds: readonly number[],
  ) {}

  find(key: string): Entry | undefined {
    const id = this.inserted.get(key) ?? this.reads.ids.get(key);
    if (id !== undefined) return this.get(id);
    if (!this.reads.ids.has(key)) this.missing.keys.add(key);
    return undefined;
  }

  idOf(key: string): number | undefined {
    return this.reads.knownIds.get(key) ?? this.find(key)?.id;
  }

  get(id: number): Entry {
    return (this.changed.get(id) ?? this.reads.entries.get(id)) as Entry;
  }

  insert(fields: Omit<Entry, 'id'>): Entry {
    const { size } = this.inserted;
    const entry = entryWith(this.spareIds[size] ?? STAND_IN + size, fields);
    this.inserted.set(entry.key, entry.id);
    this.put(entry);
    return entry;
  }

  put(entry: Entry): void {
    this.changed.set(entry.id, entry);
    if (isPassedOver(entry)) this.passedOver = undefined;
  }

  record(entry: Entry, outcome: Outcome, links: readonly number[], now: number): void {
    this.put(entry);
    this.recorded.set(entry.id, { outcome, links, now });
  }

  linksOf(id: number): Iterable<number> {
    const links = this.recorded.get(id)?.links ?? this.reads.links.get(id);
    if (!links && this.get(id).status !== undefined) this.missing.linksOf.add(id);
    const unread = (links ?? []).map(Math.abs).filter((target) => !this.get(target));
    for (const target of unread) this.missing.ids.add(target);
    return links && unread.length === 0 ? links : [];
  }

  *entries(which: Selection): Iterable<Entry> {
    const host = 'host' in which ? which.host : undefined;
    const name = host ?? conditionOf(which);
    const missing = host ? this.missing.passedOverAt : this.missing.conditions;
    if (!this.reads.selections.has(name)) return void missing.add(name);
    for (const id of host ? this.passedOverAt(host) : this.allIds()) {
      const entry = this.get(id);
      if (isSelected(entry, which)) yield entry;
    }
  }

  addRoot(root: Root): void {
    this.roots.push(root);
  }

  note(name: string): string | undefined {
    return this.notes[name];
  }

  setNote(name: string, value: string): void {
    this.notes[name] = value;
  }

  private allIds(): Set<number> {
    return new Set([...this.reads.entries.keys(), ...this.changed.keys()]);
  }

  private passedOverAt(host: string): readonly number[] {
    this.passedOver ??= groupBy(
      [...this.allIds()].filter((id) => isPassedOver(this.get(id))),
      (id) => originOf(this.get(id).url),
    );
    return this.passedOver.get(host) ?? [];
  }
}

const isPassedOver = (entry: Entry): boolean => isSelected(entry, { passedOver: true });
