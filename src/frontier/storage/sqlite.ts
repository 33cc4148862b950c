import type { BodyStore } from '../../store/body-store.js';
import type { Database } from '../../store/database.js';
import { openForWriting, partialIn, type WritableFolder } from '../../store/folder.js';
import { noteOf, setNote } from '../../store/notes.js';
import { putAlso, type AlsoAnswer } from '../../store/records.js';
import { HAS_PAGE_STATUS, KEEP_FIRST_FETCH, linksOut, lostPages } from '../../store/saved-pages.js';
import type { Share } from '../../store/site-groups.js';
import { robotsUrl } from '../../web/robots/robots.js';
import { originsOf, siteOf, type Root } from '../../web/url/scope.js';
import { originOf } from '../../web/url/url.js';
import type { Frontier } from '../frontier.js';
import type { Outcome } from '../lease.js';
import { LocalFrontier } from '../local.js';
import {
  conditionOf,
  entryWith,
  QUEUE_ORDER,
  type Copy,
  type Entry,
  type Selection,
  type UrlStore,
} from './url-store.js';
import { MAX_WITNESSES } from '../scheduling/outage-watch.js';
import {
  columnsOf,
  ENTRY_COLUMNS,
  entryOf,
  IS_POST,
  ON_HOST,
  onlyTodoDiffers,
  SPREAD,
  type EntryRow,
} from './sqlite-rows.js';
import { IS_SEED, Role } from '../../store/roles.js';
import { isPageStatus, type Headers } from '../../web/http/http.js';
import { SqliteMemory } from '../barren/memory.js';

/**
 * A frontier in a crawl folder, which is made if need be. The crawl carries on from whatever the
 * folder holds, and `savePage()` saves into it.
 */
export const sqliteFrontier = (dir: string): Frontier =>
  folderFrontier(dir, { notes: {}, setAside: new Set() });

/** The same, for a run on some of the folder's sites. */
export function folderFrontier(dir: string, { notes, setAside }: Share): Frontier {
  return {
    kind: 'sqlite',
    spoolDir: partialIn(dir),
    open(rules) {
      const folder = openForWriting(dir);
      try {
        const urls = new SqliteUrlStore(folder, setAside);
        for (const [name, value] of Object.entries(notes)) urls.setNote(name, value);
        return new LocalFrontier(rules, urls);
      } catch (error) {
        folder.close();
        throw error;
      }
    },
  };
}

const SELECT = `SELECT ${ENTRY_COLUMNS} FROM urls WHERE id = ?`;

const PUT = `UPDATE urls SET depth = ?, roles = ?, redirects = ?, state = ?, todo = ?, reason = ?,
  location = ?, counted = ?, unread = ?, priority = ?, data = ?`;

const PUT_ONE = `${PUT} WHERE id = ?`;

const RECORD = `${PUT}, error_kind = ?, error = ?, status = ?, content_type = ?, bytes = ?,
  file = ?, noindex = ?, nofollow = ?, attempts = ?, fetched_at = ?, ${KEEP_FIRST_FETCH},
  elapsed_ms = ?, revision = ? WHERE id = ?`;

/** Entries kept in memory as well, written through. */
const RECENT_ENTRIES = 16_000;

class SqliteUrlStore implements UrlStore {
  /** With 16 in flight, a kill costs at most 48 fetches. */
  readonly batchSize = 32;
  readonly cacheSize = 50_000;
  readonly store: BodyStore;
  readonly db: Database;
  readonly memory: SqliteMemory;
  private readonly ids = new Map<string, number>();
  private readonly recent = new Map<number, Entry>();
  private revision: number;
  readonly isInRun: string;

  constructor(
    private readonly folder: WritableFolder,
    private readonly setAside: ReadonlySet<string>,
  ) {
    this.db = folder.db;
    this.isInRun = setAside.size > 0 ? 'host NOT IN temp.set_aside' : 'true';
    if (setAside.size > 0) {
      const origins = [...setAside].flatMap(originsOf);
      this.db.stage(
        'CREATE TEMP TABLE set_aside AS SELECT value FROM json_each(?)',
        JSON.stringify(origins),
      );
    }
    this.store = folder.store;
    this.memory = new SqliteMemory(folder.db);

    this.revision = this.db.value<number>('SELECT max(revision) FROM urls WHERE revision > 0') ?? 0;
  }

  idOf(key: string): number | undefined {
    return (
      this.ids.get(key) ??
      this.remember(key, this.db.value('SELECT id FROM urls WHERE coalesce(key, url) = ?', key))
    );
  }

  find(key: string): Entry | undefined {
    const id = this.idOf(key);
    return id === undefined ? undefined : this.get(id);
  }

  get(id: number): Entry {
    return this.recent.get(id) ?? this.keep(entryOf(this.db.get<EntryRow>(SELECT, id) as EntryRow));
  }

  pagesOf(host: string): string[] {
    const sql = `SELECT url FROM urls WHERE ${ON_HOST} AND ${HAS_PAGE_STATUS}
      AND roles != ${Role.action} LIMIT ${MAX_WITNESSES}`;
    const pages = this.db.all<{ url: string }>(sql, host).map(({ url }) => url);
    // A POST may not be sent again as a probe, so robots.txt stands in for it.
    const posted = `SELECT 1 FROM urls WHERE ${IS_POST} AND host = ? AND ${HAS_PAGE_STATUS} LIMIT 1`;
    return pages.length === 0 && this.db.value(posted, host) ? [robotsUrl(host)] : pages;
  }

  sampleOf(host: string, limit: number): Entry[] {
    const pages = `SELECT id FROM urls WHERE ${ON_HOST} AND ${HAS_PAGE_STATUS} AND location IS NULL
      AND roles & ${Role.linked}`;
    const seed = this.db.ids(`${pages} AND ${IS_SEED} ORDER BY length(url) LIMIT 1`, host);
    const order = `ORDER BY content_type NOT LIKE '%html%', ${SPREAD} LIMIT ?2`;
    const others = this.db.ids(`${pages} ${order}`, host, limit);
    return Array.from(new Set([...seed, ...others]), (id) => this.get(id));
  }

  peek(host: string): Entry | undefined {
    if (this.setAside.size > 0 && this.setAside.has(siteOf(`${host}/`))) return undefined;
    const sql = `SELECT id FROM urls WHERE todo = 'release' AND host = ? ORDER BY ${QUEUE_ORDER} LIMIT 1`;
    const row = this.db.get<{ id: number }>(sql, host);
    return row && this.get(row.id);
  }

  insert(entry: Omit<Entry, 'id'>): Entry {
    const { url, key, request } = entry;
    const id = this.db.stage(
      `INSERT INTO urls (depth, roles, redirects, state, todo, reason, location, counted, unread,
        priority, data, url, key, host, request, referrer) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...columnsOf(entry),
      url,
      key === url ? null : key,
      entry.reason === 'invalid-url' ? '' : originOf(url),
      JSON.stringify(request) ?? null,
      entry.referrer ?? null,
    );
    this.remember(key, id);
    return this.keep(entryWith(id, entry));
  }

  put(entry: Entry): void {
    const before = this.recent.get(entry.id);
    this.keep(entry);
    // Most puts only take a URL off the queue, which should not cost the upkeep of every index.
    if (before && onlyTodoDiffers(before, entry)) {
      this.db.stage('UPDATE urls SET todo = ? WHERE id = ?', entry.todo ?? null, entry.id);
    } else {
      this.db.stage(PUT_ONE, ...columnsOf(entry), entry.id);
    }
  }

  record(entry: Entry, outcome: Outcome, links: readonly number[], now: number): void {
    const { lease, answer, error, noindex } = outcome;
    this.keep(entry);
    this.db.stage(
      RECORD,
      ...columnsOf(entry),
      entry.state === 'failed' ? (error?.kind ?? null) : null,
      entry.state === 'failed' ? (error?.message ?? null) : null,
      answer?.status ?? null,
      answer?.contentType ?? null,
      answer?.bytes ?? null,
      entry.file ?? null,
      Number(!!noindex),
      Number(!!entry.nofollow),
      lease ? lease.attempt + 1 : 0,
      now,
      lease ? now - lease.startedAt : null,
      ++this.revision,
      entry.id,
    );
    if (!answer) return;
    this.db.stage(
      'INSERT OR REPLACE INTO responses (id, status_text, headers, links) VALUES (?, ?, ?, ?)',
      entry.id,
      answer.statusText,
      JSON.stringify(answer.headers),
      JSON.stringify(links),
    );
  }

  copyOf(id: number): Copy | undefined {
    const sql = 'SELECT headers, bytes FROM urls JOIN responses USING (id) WHERE id = ?';
    const row = this.db.get<{ headers: string; bytes: number }>(sql, id);
    if (!row) return undefined;
    const { status, file, contentType = '' } = this.get(id);
    const copy = { headers: JSON.parse(row.headers) as Headers, contentType, bytes: row.bytes };
    if (!isPageStatus(status) || !file?.startsWith('pages/')) return copy;
    const found = this.store.find?.(file);
    // What is left of a file that was cut short must not pass for what the page said.
    const body = found && found.size >= row.bytes ? found : undefined;
    return { ...copy, body, isFileLost: found?.size !== row.bytes };
  }

  putAlso(answers: readonly AlsoAnswer[]): void {
    putAlso(this.db, answers);
  }

  linksOf(id: number): Iterable<number> {
    return linksOut(this.db, id);
  }

  *entries(which: Selection): Iterable<Entry> {
    const values = 'host' in which && which.host ? [which.host] : [];
    const where = [conditionOf(which), this.isInRun, ...values.map(() => 'host = ?')].join(' AND ');
    // The ids first, since the caller changes the rows that the query is about.
    const ids = this.db.ids(`SELECT id FROM urls WHERE ${where}`, ...values);
    for (const id of Int32Array.from(ids).sort()) yield this.get(id);
  }

  *lostPages(): Iterable<Entry> {
    for (const id of lostPages(this.folder.dir, this.db)) {
      const entry = this.get(id);
      if (!this.setAside.has(siteOf(entry.url))) yield entry;
    }
  }

  *hosts(): Iterable<string> {
    // One index seek a host, rather than a scan of the whole queue.
    const sql = `SELECT min(host) FROM urls WHERE todo = 'release' AND host > ?`;
    for (let host: string | undefined = ''; (host = this.db.value<string>(sql, host));) yield host;
  }

  count(what: 'queued' | 'counted'): number {
    const condition = what === 'queued' ? `todo = 'release'` : 'counted';
    return (
      this.db.value<number>(`SELECT count(*) FROM urls WHERE ${condition} AND ${this.isInRun}`) ?? 0
    );
  }

  *roots(): Iterable<Root> {
    const rows = this.db.rows<{ url: string; given: number }>('SELECT * FROM roots');
    for (const { url, given } of rows)
      if (!this.setAside.has(siteOf(url))) yield { url, given: given === 1 };
  }

  addRoot({ url, given }: Root): void {
    this.db.stage('INSERT INTO roots (url, given) VALUES (?, ?)', url, Number(given));
  }

  note(name: string): string | undefined {
    return noteOf(this.db, name);
  }

  setNote(name: string, value: string): void {
    setNote(this.db, name, value);
  }

  commit(): void {
    this.memory.flush();
    this.db.commit();
  }

  close(): void {
    this.folder.close();
  }

  private keep(entry: Entry): Entry {
    if (this.recent.size >= RECENT_ENTRIES) this.recent.clear();
    this.recent.set(entry.id, entry);
    return entry;
  }

  private remember(key: string, id: number | undefined): number | undefined {
    if (this.ids.size >= this.cacheSize) this.ids.clear();
    if (id !== undefined) this.ids.set(key, id);
    return id;
  }
}
