import { availableParallelism } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { AsyncSubject, from, Observable, of } from 'rxjs';
import type { Writer } from '../store/body-store.js';
import { Threads } from '../threads.js';
import type { PageLinks } from '../web/html/page-links.js';
import { discardBody, memoryBody, spooledBody, type Body } from '../web/http/body.js';
import type { HttpResponse } from '../web/http/http.js';
import type { HandedOver, RequestThread } from '../web/http/node/handover.js';
import type { Link } from '../web/url/link.js';
import type { Fetched, jobs, LinkOptions, Scan, Scanning, Source } from './page-worker.js';

/** A thread costs about as much to start as this many jobs do, so a small crawl starts none. */
const JOBS_TO_START = 200;
/** Below this, scanning here costs less than sending the page to the thread. */
const LEAST_SCAN_BYTES = 2048;
/** Above this, the copy would cost too much memory. */
const MOST_BYTES = 8 * 2 ** 20;
/** Few enough that both threads have work while 16 pages are under way. */
const BATCH = 4;

/**
 * A second thread for the heavy parts of a visit: its request, finding links and writing files.
 * `scan` and `write` return undefined when the caller had better do the work itself.
 */
export class PageThread implements RequestThread {
  isReady = false;
  private readonly thread = new Threads<typeof jobs>(
    () => new URL('page-worker.js', import.meta.url),
    { batch: BATCH, resourceLimits: { maxYoungGenerationSizeMb: 12 } },
  );
  private asked = 0;
  private requests = 0;
  private lastCancel: Promise<unknown> = Promise.resolve();
  /** Set once the pipeline has asked for links. The thread then scans each page that it fetches. */
  private scanning: Scanning | undefined;
  private readonly scanned = new WeakMap<Body, { source: Source; links: PageLinks }>();
  private table: Link[] = [];

  fetch(job: HandedOver, onBytes?: (count: number) => void): Observable<HttpResponse> {
    return new Observable((subscriber) => {
      const id = ++this.requests;
      let isOver = false;
      this.thread.run('fetch', { id, job, scanning: this.scanning }, onBytes).then(
        (fetched) => {
          isOver = true;
          if (!fetched) return;
          const response = this.responseOf(fetched);
          if (subscriber.closed) discardBody(response.body);
          subscriber.next(response);
          subscriber.complete();
        },
        (error: unknown) => {
          isOver = true;
          subscriber.error(error);
        },
      );
      return () => {
        if (!isOver) this.lastCancel = this.thread.run('cancel', id).catch(() => {});
      };
    });
  }

  /** Starts at once, before anything subscribes. */
  scan(body: Body, source: Source, options: LinkOptions): Observable<PageLinks> | undefined {
    this.scanning ??= { options, defaultEncoding: source.defaultEncoding };
    const done = this.scanned.get(body);
    // A step of the chain may have given the body to another URL, or changed its headers.
    if (done && isDeepStrictEqual(done.source, source)) return of(done.links);
    if (!this.takes(body) || body.size < LEAST_SCAN_BYTES) return undefined;
    const scan = this.thread.run('scan', { options, source, bytes: copyOf(body) });
    const links = new AsyncSubject<PageLinks>();
    from(scan.then((found) => this.linksOf(found))).subscribe(links);
    return links;
  }

  readonly write: Writer = (body, placement) =>
    this.takes(body)
      ? from(this.thread.run('write', { ...placement, bytes: copyOf(body) }))
      : undefined;

  close(): void {
    this.isReady = false;
    this.asked = Infinity;
    // A download that is cancelled removes its temporary file.
    void this.lastCancel.then(() => this.thread.end());
  }

  private takes(body: Body): boolean {
    if (++this.asked === JOBS_TO_START && availableParallelism() > 1) {
      this.thread.run('start', undefined).then(
        () => (this.isReady = this.asked < Infinity),
        // A bundler may have left its file out, and then callers do the work.
        () => {},
      );
    }
    return this.isReady && !body.spool && body.size <= MOST_BYTES;
  }

  private responseOf({ head, bytes, spool, source, scan }: Fetched): HttpResponse {
    const body = spool ? spooledBody(spool.path, spool.size) : memoryBody(Buffer.from(bytes));
    if (source && scan) this.scanned.set(body, { source, links: this.linksOf(scan) });
    return { ...head, body };
  }

  private linksOf({ startsTable, added, places, robots }: Scan): PageLinks {
    if (startsTable) this.table = [];
    for (const link of added) this.table.push(link);
    return { links: places.map((place) => this.table[place] as Link), robots };
  }
}

const copyOf = (body: Body): ArrayBuffer => new Uint8Array(body.bytes()).buffer;
