import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { AsyncSubject, map, Observable, of, type Observer } from 'rxjs';
import { FatalError, messageOf, PageError } from '../errors.js';
import type { PageLinks } from '../web/html/page-links.js';
import { discardBody, memoryBody, spooledBody, type Body } from '../web/http/body.js';
import type { HttpResponse } from '../web/http/http.js';
import type { ThreadFetch } from '../web/http/node/handover.js';
import type { Link } from '../web/url/link.js';
import {
  BATCH,
  type SentError,
  type SentResponse,
  type Job,
  type JobMessage,
  type LinkOptions,
  type Reply,
  type Scan,
} from './page-messages.js';

/** A thread costs about as much to start as this many jobs do, so a small crawl starts none. */
const JOBS_TO_START = 200;
/** Below this, scanning here costs less than sending the page to the thread. */
const LEAST_SCAN_BYTES = 2048;
/** Above this, the copy would cost too much memory. */
const MOST_BYTES = 8 * 2 ** 20;

interface Result {
  readonly links?: PageLinks;
  readonly response?: HttpResponse;
}

/**
 * A second thread for the heavy parts of a visit: its request, finding links and writing files. Each
 * method returns undefined when the caller had better do the work itself.
 */
export class PageThread {
  private worker: Worker | undefined;
  private isReady = false;
  private asked = 0;
  private wantsLinks = false;
  private lastId = 0;
  private batch: JobMessage[] = [];
  /** So that a body that is both scanned and written is sent once. */
  private readonly copies = new Map<Body, Uint8Array<ArrayBuffer>>();
  private readonly listeners = new Map<number, Observer<Result>>();
  /** The bodies that the thread fetched. Those that it scanned have their links, and what it took them for. */
  private readonly fetched = new WeakMap<Body, { source?: Scan['source']; links?: PageLinks }>();
  private table: Link[] = [];

  constructor(private readonly linkOptions: LinkOptions) {}

  readonly fetch: ThreadFetch = (job) => {
    if (!this.isReady) return undefined;
    return new Observable<Result>((subscriber) => {
      const id = this.send({ fetch: job, scans: this.wantsLinks }, subscriber);
      return () => this.listeners.delete(id) && this.post({ id, cancel: true });
    }).pipe(map(({ response }) => response as HttpResponse));
  };

  /** Starts at once, so that a write of the same body can go in the same message. */
  scan(body: Body, source: Scan['source']): Observable<PageLinks> | undefined {
    this.wantsLinks = true;
    const { source: taken, links } = this.fetched.get(body) ?? {};
    // A step of the chain may have given the body to another URL, or changed its headers.
    const isSame =
      taken?.url === source.url &&
      taken.contentType === source.contentType &&
      taken.refresh === source.refresh;
    if (links && isSame) return of(links);
    if (!this.takes(body) || body.size < LEAST_SCAN_BYTES) return undefined;
    const result = new AsyncSubject<Result>();
    this.send({ scan: source, bytes: this.copyOf(body) }, result);
    return result.pipe(map((done) => done.links as PageLinks));
  }

  write(
    body: Body,
    path: string,
    tempDir: string,
    isPrivate = false,
  ): Observable<unknown> | undefined {
    // The thread has done its share for a body that it fetched, and sending that back costs a copy.
    if (this.fetched.has(body) || !this.takes(body)) return undefined;
    return new Observable(
      (subscriber) =>
        void this.send({ path, tempDir, isPrivate, bytes: this.copyOf(body) }, subscriber),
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
      workerData: this.linkOptions,
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    })
      .once('message', () => (this.isReady = true))
      .on('message', (replies: Reply[]) => replies.forEach((reply) => this.deliver(reply)))
      // If it cannot start, as when a bundler has left its file out, callers do the work.
      .on('error', (error) => {
        this.isReady = false;
        const fatal = new FatalError(`the thread that reads pages failed: ${messageOf(error)}`);
        for (const listener of this.listeners.values()) listener.error(fatal);
      });
  }

  private copyOf(body: Body): Uint8Array {
    let copy = this.copies.get(body);
    if (!copy) this.copies.set(body, (copy = new Uint8Array(body.bytes())));
    return copy;
  }

  private send(job: Job, listener: Observer<Result>): number {
    const id = ++this.lastId;
    this.listeners.set(id, listener);
    this.post({ id, job });
    return id;
  }

  private post(message: JobMessage): void {
    if (this.batch.push(message) === 1) setImmediate(() => this.flush());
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

  private deliver({ id, fault, fetched, scan }: Reply): void {
    const listener = this.listeners.get(id);
    this.listeners.delete(id);
    // The table of links must take in every scan, even one that nobody waits for any more.
    const links = scan && this.linksOf(scan);
    const response = fetched && responseOf(fetched);
    if (response) this.fetched.set(response.body, { source: scan?.source, links });
    if (!listener) return response && discardBody(response.body);
    if (fault) return listener.error(errorOf(fault));
    listener.next({ links, response });
    listener.complete();
  }

  private linksOf({ clearsTable, added, places, robots }: Scan): PageLinks {
    if (clearsTable) this.table = [];
    for (const link of added) this.table.push(link);
    return { links: places.map((place) => this.table[place] as Link), robots };
  }
}

const responseOf = ({
  status,
  statusText,
  headers,
  cookies,
  body,
}: SentResponse): HttpResponse => ({
  status,
  statusText,
  headers,
  cookies,
  body: 'path' in body ? spooledBody(body.path, body.size) : memoryBody(Buffer.from(body.buffer)),
});

const errorOf = ({ kind, message }: SentError): Error =>
  kind === 'fatal'
    ? new FatalError(message)
    : kind
      ? new PageError(kind, message)
      : new Error(message);
