import { availableParallelism } from 'node:os';
import { AsyncSubject, from, type Observable } from 'rxjs';
import type { Writer } from '../store/body-store.js';
import { Threads } from '../threads.js';
import type { LinkSource, PageLinks } from '../web/html/page-links.js';
import type { Body } from '../web/http/body.js';
import type { Link } from '../web/url/link.js';
import type { jobs, LinkOptions, Scan } from './page-worker.js';

/** A thread costs about as much to start as this many jobs do, so a small crawl starts none. */
const JOBS_TO_START = 200;
/** Below this, scanning here costs less than sending the page to the thread. */
const LEAST_SCAN_BYTES = 2048;
/** Above this, the copy would cost too much memory. */
const MOST_BYTES = 8 * 2 ** 20;

/**
 * A second thread for the heavy parts of a visit: finding links and writing files. Each method
 * returns undefined when the caller had better do the work itself.
 */
export class PageThread {
  private readonly thread = new Threads<typeof jobs>(
    () => new URL('page-worker.js', import.meta.url),
    1,
    { maxYoungGenerationSizeMb: 12 },
  );
  private isReady = false;
  private asked = 0;
  private table: Link[] = [];

  /** Starts at once, before anything subscribes. */
  scan(
    body: Body,
    source: Omit<LinkSource, 'bytes'>,
    options: LinkOptions,
  ): Observable<PageLinks> | undefined {
    if (!this.takes(body) || body.size < LEAST_SCAN_BYTES) return undefined;
    const bytes = copyOf(body);
    const scan = this.thread.run('scan', { options, source, bytes }, { transfer: [bytes] });
    const links = new AsyncSubject<PageLinks>();
    from(scan.then((done) => this.linksOf(done))).subscribe(links);
    return links;
  }

  readonly write: Writer = (body, placement) => {
    if (!this.takes(body)) return undefined;
    const bytes = copyOf(body);
    return from(this.thread.run('write', { ...placement, bytes }, { transfer: [bytes] }));
  };

  close(): void {
    this.isReady = false;
    this.asked = Infinity;
    void this.thread.end();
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

  private linksOf({ startsTable, added, places, robots }: Scan): PageLinks {
    if (startsTable) this.table = [];
    for (const link of added) this.table.push(link);
    return { links: places.map((place) => this.table[place] as Link), robots };
  }
}

const copyOf = (body: Body): ArrayBuffer => new Uint8Array(body.bytes()).buffer;
