// Where a crawl's records lie. A shelf holds no rules.
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { UrlStore } from '../frontier/storage/url-store.js';
import type { Database } from '../store/database.js';
import { recordsIn, type PageRecords, type RecordsRow } from '../store/records.js';
import type { RecordChange } from '../frontier/events.js';
import { originOf } from '../web/url/url.js';

/** One page's records. */
export interface Shelved extends PageRecords {
  /** The id of a plainer page with the same text and records. This one then gives no rows. */
  readonly repeats?: number;
  /** What it gave at its last visit, while that is in doubt. */
  readonly pending?: PageRecords;
  /** A pipeline of the user's made them, and not a selector. */
  readonly isOwn?: boolean;
  /** They were made by selectors that have been replaced since. */
  readonly isOutdated?: boolean;
}

export interface Shelf {
  urlOf(id: number): string;
  get(id: number): Shelved | undefined;
  put(id: number, records: Shelved): void;
  /** The ids of all pages, of those with pending records, or of a host's lists, in rising order. */
  ids(which: 'all' | 'pending' | { readonly listsOf: string }): number[];
  /** Whether some page has records; or with a host, whether one there has several. */
  holds(host?: string): boolean;
  /** The pages that have a key or a digest. */
  holdersOf(token: string): number[];
  /** Adds to the history, and gives the change its id. */
  log(change: Omit<RecordChange, 'id'>): RecordChange;
}

const tokensOf = (records: Shelved | undefined): Set<string> =>
  new Set(
    records && !records.repeats
      ? [records.digest, ...(records.keys ?? [])].filter((token) => typeof token === 'string')
      : [],
  );

export class MemoryShelf implements Shelf {
  private readonly rows = new Map<number, Shelved>();
  private readonly holders = new Map<string, Set<number>>();
  private changes = 0;

  constructor(readonly urlOf: (id: number) => string) {}

  get(id: number): Shelved | undefined {
    return this.rows.get(id);
  }

  put(id: number, records: Shelved): void {
    for (const token of tokensOf(this.rows.get(id))) this.holders.get(token)?.delete(id);
    for (const token of tokensOf(records))
      this.holders.set(token, (this.holders.get(token) ?? new Set<number>()).add(id));
    this.rows.set(id, records);
  }

  ids(which: Parameters<Shelf['ids']>[0]): number[] {
    const fits = ([id, { pending, isList }]: [number, Shelved]): boolean =>
      typeof which === 'object'
        ? !!isList && originOf(this.urlOf(id)) === which.listsOf
        : which === 'all' || !!pending;
    return Array.from([...this.rows].filter(fits), ([id]) => id).sort((a, b) => a - b);
  }

  holds(host?: string): boolean {
    const ids = this.ids(host ? { listsOf: host } : 'all');
    return ids.some((id) => this.get(id)!.items.length > (host ? 1 : 0));
  }

  holdersOf(token: string): number[] {
    return [...(this.holders.get(token) ?? [])];
  }

  log(change: Omit<RecordChange, 'id'>): RecordChange {
    return { id: String(++this.changes), ...change };
  }
}

type Row = RecordsRow & { readonly repeats: number | null; readonly pending: string | null };

/** Rows that rxcrawl 0.1 stored do not say whether they are a list. */
const IS_LIST = `coalesce(facts ->> 'isList', facts IS NULL AND json_array_length(fields) > 1)`;
const ON_HOST = 'FROM records CROSS JOIN urls USING (id) WHERE host = ?';

export class SqliteShelf implements Shelf {
  /** Records that have been in doubt, since those are looked at a dozen times before they are settled. */
  private readonly doubted = new LRUCache<number, Shelved>({
    maxSize: 100_000,
    sizeCalculation: ({ items }) => items.length + 1,
  });

  constructor(private readonly db: Database) {}

  urlOf(id: number): string {
    return this.db.value<string>('SELECT url FROM urls WHERE id = ?', id)!;
  }

  get(id: number): Shelved | undefined {
    if (this.doubted.has(id)) return this.doubted.get(id);
    const row = this.db.get<Row>('SELECT * FROM records WHERE id = ?', id);
    const pending = row?.pending ? (JSON.parse(row.pending) as PageRecords) : undefined;
    return row && { ...recordsIn(row), repeats: row.repeats ?? undefined, pending };
  }

  put(id: number, records: Shelved): void {
    const { db } = this;
    const { items, repeats = null, pending, ...facts } = records;
    const [before, after] = [tokensOf(this.get(id)), tokensOf(records)];
    if (pending ?? this.doubted.has(id)) this.doubted.set(id, records);
    for (const token of before)
      if (!after.delete(token))
        db.stage('DELETE FROM holders WHERE token = ? AND id = ?', token, id);
    for (const token of after) db.stage('INSERT INTO holders VALUES (?, ?)', token, id);
    db.stage(
      'INSERT OR REPLACE INTO records (id, fields, facts, repeats, pending) VALUES (?, ?, ?, ?, ?)',
      id,
      JSON.stringify(items),
      JSON.stringify(facts),
      repeats,
      JSON.stringify(pending) ?? null,
    );
  }

  ids(which: Parameters<Shelf['ids']>[0]): number[] {
    if (typeof which === 'object')
      return this.db.ids(`SELECT id ${ON_HOST} AND ${IS_LIST} ORDER BY id`, which.listsOf);
    const condition = which === 'pending' ? 'WHERE pending IS NOT NULL' : '';
    return this.db.ids(`SELECT id FROM records ${condition} ORDER BY id`);
  }

  holds(host?: string): boolean {
    return host
      ? !!this.db.value(`SELECT 1 ${ON_HOST} AND json_array_length(fields) > 1`, host)
      : !!this.db.value(`SELECT 1 FROM records WHERE fields != '[]'`);
  }

  holdersOf(token: string): number[] {
    return this.db.ids('SELECT id FROM holders WHERE token = ?', token);
  }

  log(change: Omit<RecordChange, 'id'>): RecordChange {
    const { url, key, at, before, after } = change;
    const id = randomUUID();
    this.db.stage(
      'INSERT INTO record_changes (id, url, key, change, at, before, after) VALUES (?, ?, ?, ?, ?, ?, ?)',
      id,
      url,
      key,
      change.change,
      at,
      JSON.stringify(before) ?? null,
      JSON.stringify(after) ?? null,
    );
    return { id, ...change };
  }
}

const shelves = new WeakMap<object, Shelf>();

/** The shelf that goes with a URL store: in its database, or else in memory for as long as it lives. */
export function shelfOf(urls: Pick<UrlStore, 'db' | 'get'>): Shelf {
  const shelf =
    shelves.get(urls) ??
    (urls.db ? new SqliteShelf(urls.db) : new MemoryShelf((id) => urls.get(id).url));
  shelves.set(urls, shelf);
  return shelf;
}
