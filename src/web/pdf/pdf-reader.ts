import { Observable, type Subscriber } from 'rxjs';
import { FatalError, InterruptedError } from '../../errors.js';
import type { MainContent } from '../../text/main-text/index.js';
import { Threads } from '../../threads.js';
import type { Body } from '../http/body.js';
import type { jobs } from './pdf-worker.js';

const MAX_SECONDS = 30;
/** The limit on a machine so busy that the process does not get those seconds of a core. */
const MAX_WAIT_SECONDS = 120;
const MAX_MEGABYTES = 1024;
const LOOK_EVERY = 50;

/** A PDF was not read to its end, for a reason that may lie in the rest of the process. Another try may succeed. */
export class UnfinishedPdfError extends Error {}

/** Reads PDFs on a thread, which is ended if a file passes a limit: a small one can hold endless work. */
export class PdfReader {
  private readonly thread = new Threads<typeof jobs>(
    () => new URL('pdf-worker.js', import.meta.url),
  );
  private queue: Promise<unknown> = Promise.resolve();

  /** Fails with the reason if it has no text. Files take turns, so that the limits are each one's own. */
  read(body: Pick<Body, 'bytes'>): Observable<MainContent> {
    return new Observable((subscriber) => {
      this.queue = this.queue
        .then(() => (subscriber.closed ? undefined : this.readNow(body.bytes(), subscriber)))
        .catch((error: unknown) => subscriber.error(error));
    });
  }

  close(): Promise<void> {
    return this.thread.end();
  }

  private async readNow(body: Buffer, subscriber: Subscriber<MainContent>): Promise<void> {
    const passedLimit = limitsFromNow();
    const watch = setInterval(() => {
      const limit = passedLimit();
      if (limit)
        subscriber.error(
          new UnfinishedPdfError(`it takes over ${limit} to read, the limit for a PDF`),
        );
      if (subscriber.closed) void this.thread.end();
    }, LOOK_EVERY);
    const bytes = new Uint8Array(body);
    try {
      subscriber.next(await this.thread.run('read', bytes, { transfer: [bytes.buffer] }));
      subscriber.complete();
    } catch (cause) {
      const isOfThread = cause instanceof FatalError || cause instanceof InterruptedError;
      throw isOfThread ? new UnfinishedPdfError(cause.message, { cause }) : cause;
    } finally {
      clearInterval(watch);
    }
  }
}

/** Gives a function that names the limit which has been passed since, if any. */
function limitsFromNow(): () => string | undefined {
  const [began, usedBefore] = [performance.now(), process.cpuUsage()];
  // A limit on the thread's heap would miss the buffers that streams are unpacked into.
  const ceiling = process.memoryUsage.rss() + MAX_MEGABYTES * 2 ** 20;
  return () => {
    const waited = (performance.now() - began) / 1000;
    const worked = process.cpuUsage(usedBefore).user / 1e6;
    if (Math.min(waited, worked) > MAX_SECONDS || waited > MAX_WAIT_SECONDS)
      return `${MAX_SECONDS} s`;
    return process.memoryUsage.rss() > ceiling ? `${MAX_MEGABYTES} MB` : undefined;
  };
}
