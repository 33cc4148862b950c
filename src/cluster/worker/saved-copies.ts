import { Readable } from 'node:stream';
import { from, map, mergeMap, of } from 'rxjs';
import type { LeasedRequest } from '../../frontier/lease.js';
import {
  isUnderWay,
  type Copies,
  type Copy,
  type Entry,
} from '../../frontier/storage/url-store.js';
import { NO_BODY } from '../../web/http/body.js';
import { isPageStatus, type HttpStep } from '../../web/http/http.js';
import { originOf } from '../../web/url/url.js';
import { SharedCalendar, type Episode } from '../commit/calendar.js';
import type { WriteSet } from '../commit/write-set.js';
import type { Claimed } from '../database/url-table.js';

/** A larger page is compared as one that was not saved. */
const MAX_BYTES = 64 * 2 ** 20;

export interface CopySource {
  bodies(ids: readonly number[]): Promise<ReadonlyMap<number, Buffer>>;
  /** Some of the pages nearest to a host's seed. */
  sample(origin: string): Promise<readonly Claimed[]>;
}

type Held = Claimed & { loading?: Promise<unknown>; body?: Buffer };

/** What the crawl has of the URLs in a worker's hands. A body is read only when an answer needs it. */
export class SavedCopies implements Copies {
  source!: CopySource;
  readonly calendar = new SharedCalendar((id) => this.held.get(id)?.dates);
  private readonly held = new Map<number, Held>();
  private readonly samples = new Map<string, { ids: number[]; loading: Promise<unknown> }>();
  /** The bodies that the next query will ask for. */
  private waiting: { ids: number[]; loading: Promise<unknown> } | undefined;
  private reading: Promise<unknown> = Promise.resolve();

  /** @param readsUnchanged Whether the pipeline gets the saved copy of a page that answers 304. */
  constructor(private readonly readsUnchanged: boolean) {}

  get(id: number): Entry {
    return this.held.get(id)?.entry as Entry;
  }

  copyOf(id: number): Copy | undefined {
    const held = this.held.get(id);
    if (!held?.headers) return undefined;
    const { headers, bytes: size, entry } = held;
    const copy = { headers, bytes: size, contentType: entry.contentType ?? '' };
    if (!hasFile(held)) return copy;
    const bytes = (): Buffer => held.body ?? NO_BODY.bytes();
    const body = { size, bytes, stream: () => Readable.from([bytes()]) };
    return { ...copy, isFileLost: false, body: size > MAX_BYTES ? undefined : body };
  }

  sampleOf(origin: string): Entry[] {
    return (this.samples.get(origin)?.ids ?? []).map((id) => this.get(id));
  }

  /** Holds an answer back until the copy that it is to be compared with is here. */
  readonly step: HttpStep = (next) => (request: LeasedRequest) => {
    const { lease, url, headers } = request;
    const isControl = lease?.mode === 'control';
    if (url !== lease?.url || !(isControl || this.held.get(lease.id)?.headers))
      return next(request);
    const ids = isControl ? (this.samples.get(lease.host)?.ids ?? []) : [lease.id];
    const load = (): Promise<unknown> =>
      Promise.all([this.loadSample(lease.host), ...ids.map((id) => this.loadBody(id))]);
    // Then the database is asked while the site is.
    if (this.readsUnchanged || !(headers['if-none-match'] ?? headers['if-modified-since']))
      load().catch(() => {});
    return next(request).pipe(
      mergeMap((response) =>
        response.status === 304 && !this.readsUnchanged
          ? of(response)
          : from(load()).pipe(map(() => response)),
      ),
    );
  };

  add(claimed: Claimed): void {
    this.held.set(claimed.entry.id, { ...claimed });
  }

  /** What a visited page's old copy said, if the visit had to work that out. */
  takeVersions(id: number): Episode['versions'] {
    const { history, changed } = this.calendar;
    const { versions } = history.get(id) ?? {};
    for (const each of [history, changed]) each.delete(id);
    return versions;
  }

  /** Follows a commit. A sample must not show a page as it was before. */
  update({ changed, recorded }: WriteSet, isInHand: (entry: Entry) => boolean): void {
    for (const entry of changed.values()) {
      const held = this.held.get(entry.id);
      if (!held) continue;
      const { answer } = recorded.get(entry.id)?.outcome ?? {};
      if (answer)
        this.add({ entry, dates: held.dates, headers: answer.headers, bytes: answer.bytes });
      else Object.assign(held, { entry });
      const isSample = this.samples.get(originOf(entry.url))?.ids.includes(entry.id);
      if (!isSample && !isUnderWay(entry) && !isInHand(entry)) this.held.delete(entry.id);
    }
  }

  forget(origin: string): void {
    this.samples.delete(origin);
    for (const [id, { entry }] of this.held)
      if (entry.url.startsWith(`${origin}/`)) this.held.delete(id);
  }

  private loadSample(origin: string): Promise<unknown> {
    const known = this.samples.get(origin);
    if (known) return known.loading;
    const ids: number[] = [];
    const loading = this.source.sample(origin).then((pages) => {
      for (const page of this.samples.get(origin)?.ids === ids ? pages : []) {
        if (!this.held.has(page.entry.id)) this.add(page);
        ids.push(page.entry.id);
      }
    });
    this.samples.set(origin, { ids, loading });
    return loading;
  }

  /** One query runs at a time, for all the bodies that were asked for during the last. */
  private loadBody(id: number): Promise<unknown> | undefined {
    const held = this.held.get(id);
    if (!held || held.loading || !hasFile(held) || held.bytes > MAX_BYTES) return held?.loading;
    if (!this.waiting) {
      const ids: number[] = [];
      this.reading = this.reading.then(async () => {
        this.waiting = undefined;
        for (const [each, body] of await this.source.bodies(ids))
          Object.assign(this.held.get(each) ?? {}, { body });
      });
      this.waiting = { ids, loading: this.reading };
    }
    this.waiting.ids.push(id);
    return (held.loading = this.waiting.loading);
  }
}

const hasFile = ({ entry }: Claimed): boolean =>
  isPageStatus(entry.status) && entry.file !== undefined;
