import type { BodyStore } from '../../store/body-store.js';
import type { AlsoAnswer } from '../../store/records.js';
import { HAS_PAGE_STATUS } from '../../store/saved-pages.js';
import { isPageStatus, type Headers } from '../../web/http/http.js';
import type { Root } from '../../web/url/scope.js';
import type { Candidate } from '../candidate.js';
import type { CrawlEvent, SkipReason } from '../events.js';
import type { Visit } from '../lease.js';
import type { Body } from '../../web/http/body.js';
import type { Database } from '../../store/database.js';
import type { Memory } from '../barren/memory.js';

/** What the frontier knows of one URL. */
export interface Entry extends Candidate {
  readonly id: number;
  readonly state: 'queued' | CrawlEvent['type'];
  /**
   * What is left to do. `release`: it is in the queue. `settle`: it is out, and awaits its outcome.
   * `announce`: its `skipped` event is still to be emitted. `later`: it is set aside until the next
   * crawl. `retry`: the next run queues it again. `wait`: a cluster's recrawl queues it once the
   * pages that give it `data` are done.
   */
  readonly todo?: 'release' | 'settle' | 'announce' | 'later' | 'retry' | 'wait';
  readonly reason?: SkipReason;
  readonly location?: string;
  readonly status?: number;
  readonly contentType?: string;
  readonly file?: string;
  /** It has used up one page of the limit. */
  readonly counted?: boolean;
  /** It is HTML that was not fetched as a page, so its links are unknown. */
  readonly unread?: boolean;
  readonly nofollow?: boolean;
}

export const isUnderWay = (entry: Entry | undefined): boolean =>
  entry?.todo === 'release' || entry?.todo === 'settle';

/** An entry with every field present, so that its copies share one hidden class and stay quick. */
export const entryWith = (id: number, fields: Omit<Entry, 'id'>): Entry => ({
  id,
  url: fields.url,
  key: fields.key,
  depth: fields.depth,
  roles: fields.roles,
  data: fields.data,
  priority: fields.priority,
  request: fields.request,
  redirects: fields.redirects,
  referrer: fields.referrer,
  state: fields.state,
  todo: fields.todo,
  reason: fields.reason,
  location: fields.location,
  status: fields.status,
  contentType: fields.contentType,
  file: fields.file,
  counted: fields.counted ?? false,
  unread: fields.unread ?? false,
  nofollow: fields.nofollow ?? false,
});

/** The last answer that a URL gave, as far as it was kept. */
export interface Copy {
  readonly headers: Headers;
  /** Such as `text/html`. */
  readonly contentType: string;
  readonly bytes: number;
  /** Its saved file, if it is a page and that is whole. */
  readonly body?: Body;
  /** It has a file in the store, which is missing or is not the one that these headers came with. */
  readonly isFileLost?: boolean;
}

/** The queue alone, as the dispatcher needs it. */
export interface Queue {
  readonly memory: Memory;
  /** The host's next URL to release. */
  peek(host: string): Entry | undefined;
  put(entry: Entry): void;
  /** The URLs of a few pages that the host has given. They may be asked for again, so none is marked as an action. */
  pagesOf(host: string): readonly string[];
}

/** What is known of a crawl's URLs, as the rules read and change it. It holds no rules itself. */
export interface UrlTable {
  find(key: string): Entry | undefined;
  idOf(key: string): number | undefined;
  get(id: number): Entry;
  insert(entry: Omit<Entry, 'id'>): Entry;
  put(entry: Entry): void;
  /** `put`, with the visit that settled the URL. Links are ids, negative when embedded. */
  record(entry: Entry, outcome: Partial<Visit>, links: readonly number[], now: number): void;
  putAlso?(answers: readonly AlsoAnswer[]): void;
  linksOf(id: number): Iterable<number>;
  /** Each of these may be changed while it is gone through. */
  entries(which: Selection): Iterable<Entry>;
  /** The saved pages whose files are missing or short. */
  lostPages?(): Iterable<Entry>;

  addRoot(root: Root): void;
  note(name: string): string | undefined;
  setNote(name: string, value: string): void;
}

/** What a crawl has kept of the URLs that it asks for again. */
export interface Copies {
  get(id: number): Entry;
  copyOf(id: number): Copy | undefined;
  /** Some pages that a host has given to a GET, with its seed first. */
  sampleOf(host: string, limit: number): Entry[];
  commit?(): void;
}

/** The storage behind a frontier in one process. */
export interface UrlStore extends UrlTable, Queue, Copies {
  /** Outcomes that may share one commit. */
  readonly batchSize: number;
  /** How many keys may be remembered in front of it. */
  readonly cacheSize: number;
  readonly store?: BodyStore;
  /** The database that it is in, where a job may keep tables of its own. */
  readonly db?: Database;
  /** A condition on the table `urls`: not on a site that this run sets aside. */
  readonly isInRun?: string;

  /** The hosts that have URLs to release. */
  hosts(): Iterable<string>;
  count(what: 'queued' | 'counted'): number;
  roots(): Iterable<Root>;

  commit(): void;
  close(): void;
}

export type Selection =
  | { readonly todo: NonNullable<Entry['todo']> }
  /** Skipped or unread; on one host, or on all. */
  | { readonly passedOver: true; readonly host?: string }
  /** Fetched or failed. */
  | { readonly tried: true }
  /** A page that was fetched, but not saved. */
  | { readonly unsaved: true };

/** Whatever its host. */
export function isSelected(
  { todo, state, unread, status, file }: Entry,
  which: Selection,
): boolean {
  if ('todo' in which) return todo === which.todo;
  if ('unsaved' in which) return state === 'fetched' && isPageStatus(status) && file === undefined;
  if ('tried' in which) return state === 'fetched' || state === 'failed';
  return state === 'skipped' || !!unread;
}

/** A selection as a condition on the table `urls`, in SQLite or PostgreSQL, whatever its host. */
export function conditionOf(which: Selection): string {
  if ('todo' in which) return `todo = '${which.todo}'`;
  if ('tried' in which) return `state IN ('fetched', 'failed')`;
  if ('unsaved' in which) return `state = 'fetched' AND ${HAS_PAGE_STATUS} AND file IS NULL`;
  return `(state = 'skipped' OR unread)`;
}

// The order of the queue, in code and in SQL: the highest priority, then the shallowest, then the
// one with the fewest parameters, then the oldest.

interface Place {
  readonly url: string;
  readonly priority?: number;
  readonly depth: number;
  readonly id: number;
}

export const queueOrder = (a: Place, b: Place): number =>
  (b.priority ?? 0) - (a.priority ?? 0) ||
  a.depth - b.depth ||
  paramsOf(a) - paramsOf(b) ||
  a.id - b.id;

const paramsOf = ({ url }: Place): number => (url.includes('=') ? url.split('=').length - 1 : 0);

/** Each database has an index in this order. */
export const QUEUE_ORDER = `priority DESC, depth, (length(url) - length(replace(url, '=', ''))), id`;
