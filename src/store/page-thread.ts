import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { AsyncSubject, Observable, type Observer } from 'rxjs';
import { FatalError, messageOf } from '../errors.js';
import type { Body } from '../web/http/body.js';
import type { Link } from '../web/url/link.js';
import type { linkReader, LinkSource, PageLinks } from '../web/html/page-links.js';
import type { ThreadJob, Reply, Scan } from './page-worker.js';

/** A thread costs about as much to start as this many jobs do, so a small crawl starts none. */
const JOBS_TO_START = 200;
/** Below this, scanning here costs less than sending the page to the thread. */
const LEAST_SCAN_BYTES = 2048;
/** Above this, the copy would cost too much memory. */
const MOST_BYTES = 8 * 2 ** 20;
/** Few enough that both threads have work while 16 pages are under way. */
const BATCH = 6;

type Listener = Observer<PageLinks | undefined>;

/**
 * A second thread for the heavy parts of a visit: finding links and writing files. Each method
 * returns undefined when the caller had better do the work itself.
 */
export class PageThread {
  private worker: Worker | undefined;
  private isReady = false;
  private asked = 0;
  private batch: ThreadJob[] = [];
  /** So that a body that is both scanned and written is sent once. */
  private readonly copies = new Map<Body, Uint8Array<ArrayBuffer>>();
  /** In the order of their jobs, which is that of the replies. */
  private readonly listeners: Listener[] = [];
  private table: Link[] = [];

  constructor(private readonly reading: Parameters<typeof linkReader>[0]) {}

  /** Starts at once, so that a write of the same body can go in the same message. */
  scan(body: Body, source: Omit<LinkSource, 'bytes'>): Observable<PageLinks> | undefined {
    if (body.size < LEAST_SCAN_BYTES || !this.takes(body)) return undefined;
    const result = new AsyncSubject<PageLinks | undefined>();
    this.send({ ...source, bytes: this.copyOf(body) }, result);
    return result as Observable<PageLinks>;
  }

  write(body: Body, path: string, tempDir: string): Observable<unknown> | undefined {
    if (!this.takes(body)) return undefined;
    return new Observable((subscriber) =>
      this.send({ path, tempDir, bytes: this.copyOf(body) }, subscriber),
    );
  }

  /** The thread ends by itself, once no file is half written. */
  close(): void {
    this.isReady = false;
    this.batch = [];
    this.worker?.postMessage(null);
  }

  /** A CommonJS bundle has no `import.meta.url`, and no file for the thread. */
  private takes(body: Body): boolean {
    if (++this.asked === JOBS_TO_START && availableParallelism() > 1 && import.meta.url)
      this.start();
    return this.isReady && !body.spool && body.size <= MOST_BYTES;
  }

  private start(): void {
    this.worker = new Worker(new URL('page-worker.js', import.meta.url), {
      workerData: this.reading,
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    })
      .once('message', () => (this.isReady = true))
      .on('message', (replies: Reply[]) => replies.forEach((reply) => this.deliver(reply)))
      // If it cannot start, as when a bundler has left its file out, callers do the work.
      .on('error', (error) => {
        this.isReady = false;
        const fatal = new FatalError(`the thread that reads pages failed: ${messageOf(error)}`);
        for (const listener of this.listeners.splice(0)) listener.error(fatal);
      });
  }

  private copyOf(body: Body): Uint8Array {
    let copy = this.copies.get(body);
    if (!copy) this.copies.set(body, (copy = new Uint8Array(body.bytes())));
    return copy;
  }

  private send(job: ThreadJob, listener: Listener): void {
    this.listeners.push(listener);
    if (this.batch.push(job) === 1) setImmediate(() => this.flush());
    else if (this.batch.length === BATCH) queueMicrotask(() => this.flush());
  }

  private flush(): void {
    if (this.batch.length === 0) return;
    this.worker?.postMessage(
      this.batch,
      Array.from(this.copies.values(), ({ buffer }) => buffer),
    );
    this.batch = [];
    this.copies.clear();
  }

  private deliver(reply: Reply): void {
    const listener = this.listeners.shift();
    if (reply && 'error' in reply) {
      return listener?.error(new (reply.isFatal ? FatalError : Error)(reply.error));
    }
    listener?.next(reply ? this.linksOf(reply) : undefined);
    listener?.complete();
  }

  private linksOf({ clearsTable, added, places, robots }: Scan): PageLinks {
    if (clearsTable) this.table = [];
    for (const link of added) this.table.push(link);
    return { links: places.map((place) => this.table[place] as Link), robots };
  }
}
