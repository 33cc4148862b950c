import TinyQueue from 'tinyqueue';
import { FatalError } from '../../errors.js';
import { isPageStatus } from '../../web/http/http.js';
import type { Root } from '../../web/url/scope.js';
import { originOf } from '../../web/url/url.js';
import type { Frontier } from '../frontier.js';
import type { Outcome } from '../lease.js';
import { LocalFrontier } from '../local.js';
import {
  entryWith,
  isSelected,
  queueOrder,
  type Copy,
  type Entry,
  type Selection,
  type UrlStore,
} from './url-store.js';
import { MAX_WITNESSES } from '../scheduling/outage-watch.js';
import { has, Role } from '../../store/roles.js';
import { isHtml } from '../../web/http/content-type.js';
import { HeapMemory } from '../barren/memory.js';

/**
 * A frontier that lives in memory. It remembers: a second crawl that is given the same one carries
 * on where the first stopped.
 */
export function memoryFrontier(): Frontier {
  const urls = new MemoryUrlStore();
  return { kind: 'memory', open: (rules) => new LocalFrontier(rules, urls.open()) };
}

/** All that it takes to ask for a page conditionally, and to decode it. */
const KEPT_HEADERS = new Set(['etag', 'last-modified', 'content-type']);

/** Its multiples spread evenly. */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

class MemoryUrlStore implements UrlStore {
  readonly batchSize = 1;
  readonly cacheSize = Infinity;
  readonly memory = new HeapMemory();
  private readonly all: Entry[] = [];
  private readonly ids = new Map<string, number>();
  private readonly links = new Map<number, Int32Array>();
  /** May hold outdated copies, which `peek` drops. */
  private readonly queues = new Map<string, TinyQueue<Entry>>();
  /** By host, the ids of all that was ever skipped or unread. */
  private readonly passedOver = new Map<string, Set<number>>();
  /** By host, the ids of the pages that it has given to a GET. */
  private readonly given = new Map<string, number[]>();
  private readonly copies = new Map<number, Copy>();
  private readonly rootList: Root[] = [];
  private readonly notes = new Map<string, string>();
  private isOpen = false;

  open(): this {
    if (this.isOpen) throw new FatalError('another crawl is using this frontier');
    this.isOpen = true;
    return this;
  }

  close(): void {
    this.isOpen = false;
  }

  commit(): void {}

  idOf(key: string): number | undefined {
    return this.ids.get(key);
  }

  find(key: string): Entry | undefined {
    const id = this.ids.get(key);
    return id === undefined ? undefined : this.get(id);
  }

  get(id: number): Entry {
    return this.all[id - 1] as Entry;
  }

  insert(fields: Omit<Entry, 'id'>): Entry {
    const entry = entryWith(this.all.length + 1, fields);
    this.ids.set(entry.key, entry.id);
    this.put(entry);
    return entry;
  }

  put(entry: Entry): void {
    this.all[entry.id - 1] = entry;
    const host = originOf(entry.url);
    if (isSelected(entry, { passedOver: true })) {
      this.passedOver.set(host, (this.passedOver.get(host) ?? new Set<number>()).add(entry.id));
    }
    if (entry.todo !== 'release') return;
    const queue = this.queues.get(host) ?? new TinyQueue<Entry>([], queueOrder);
    this.queues.set(host, queue);
    queue.push(entry);
  }

  record(entry: Entry, { answer }: Outcome, links: readonly number[]): void {
    const before = this.all[entry.id - 1];
    this.put(entry);
    this.links.set(entry.id, Int32Array.from(links));
    if (!answer) return;
    const host = originOf(entry.url);
    const given = this.given.get(host) ?? [];
    const wasGiven = isPageStatus(before?.status);
    if (!wasGiven && isPageStatus(answer.status) && !entry.request?.method) given.push(entry.id);
    this.given.set(host, given);
    const headers = Object.entries(answer.headers).filter(([name]) => KEPT_HEADERS.has(name));
    const { contentType, bytes } = answer;
    this.copies.set(entry.id, { headers: Object.fromEntries(headers), contentType, bytes });
  }

  copyOf(id: number): Copy | undefined {
    return this.copies.get(id);
  }

  linksOf(id: number): Iterable<number> {
    return this.links.get(id) ?? [];
  }

  pagesOf(host: string): readonly string[] {
    const pages = this.givenBy(host).filter(({ roles }) => roles !== Role.action);
    return pages.slice(0, MAX_WITNESSES).map(({ url }) => url);
  }

  sampleOf(host: string, limit: number): Entry[] {
    const pages = this.givenBy(host).filter(
      (page) => isPageStatus(page.status) && !page.location && has(page, Role.linked),
    );
    const seeds = pages.filter((page) => has(page, Role.seed));
    const rank = ({ id, contentType = '' }: Entry): number =>
      Number(!isHtml(contentType)) + ((id * GOLDEN_RATIO) % 1);
    const seed = seeds.sort((a, b) => a.url.length - b.url.length).slice(0, 1);
    return [...new Set([...seed, ...pages.sort((a, b) => rank(a) - rank(b)).slice(0, limit)])];
  }

  peek(host: string): Entry | undefined {
    const queue = this.queues.get(host);
    for (let entry; (entry = queue?.peek()); queue?.pop()) {
      if (entry === this.get(entry.id)) return entry;
    }
    return undefined;
  }

  *entries(which: Selection): Iterable<Entry> {
    const host = 'host' in which && which.host;
    const some = host && Array.from(this.passedOver.get(host) ?? [], (id) => this.get(id));
    for (const entry of some || this.all) if (isSelected(entry, which)) yield entry;
  }

  hosts(): Iterable<string> {
    return this.queues.keys();
  }

  count(what: 'queued' | 'counted'): number {
    return this.all.filter((entry) =>
      what === 'counted' ? entry.counted : entry.todo === 'release',
    ).length;
  }

  roots(): Iterable<Root> {
    return this.rootList;
  }

  addRoot(root: Root): void {
    this.rootList.push(root);
  }

  note(name: string): string | undefined {
    return this.notes.get(name);
  }

  setNote(name: string, value: string): void {
    this.notes.set(name, value);
  }

  private givenBy(host: string): Entry[] {
    return (this.given.get(host) ?? []).map((id) => this.get(id));
  }
}
