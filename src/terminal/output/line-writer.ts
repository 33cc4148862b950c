import type { Writable } from 'node:stream';
import { BehaviorSubject, ReplaySubject } from 'rxjs';
import { diskError } from '../../errors.js';
import { isClosedPipe } from '../terminal.js';

/** With more bytes than this waiting for the reader, the crawl is paused. */
const MAX_UNREAD = 256 * 1024;

/** Writes a crawl's lines to standard output as they come, and tells when the reader falls behind. */
export class LineWriter {
  readonly congested = new BehaviorSubject(false);
  /** Emits when nothing more can be written. */
  readonly closed = new ReplaySubject<void>(1);
  private error: unknown;
  private pending = '';
  private written: Promise<unknown> = Promise.resolve();

  constructor(private readonly stdout: Writable) {}

  get isClosed(): boolean {
    return this.error !== undefined;
  }

  write(lines: string): void {
    // The events of one commit come in a burst, and their lines go out in one write.
    if (this.pending === '') queueMicrotask(() => this.flush());
    this.pending += lines;
  }

  /** Waits for the reader, if that has fallen behind. */
  async room(): Promise<void> {
    this.flush();
    if (this.congested.value) await this.written;
  }

  /** Waits until all is written. */
  async end(): Promise<void> {
    this.flush();
    await this.written;
    if (this.isClosed && !isClosedPipe(this.error)) throw diskError('standard output', this.error);
  }

  private flush(): void {
    const text = this.pending;
    this.pending = '';
    if (text === '' || this.isClosed) return;
    this.written = new Promise<void>((resolve) => {
      this.stdout.write(text, (error) => {
        if (error) this.close(error);
        this.report();
        resolve();
      });
    });
    this.report();
  }

  private close(error: unknown): void {
    this.error ??= error;
    this.closed.next();
  }

  private report(): void {
    const isCongested = !this.isClosed && this.stdout.writableLength > MAX_UNREAD;
    if (isCongested !== this.congested.value) this.congested.next(isCongested);
  }
}
