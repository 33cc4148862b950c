import { fstatSync, type Stats } from 'node:fs';
import { Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { WriteStream } from 'node:tty';
import { styleText } from 'node:util';
import { defer, ReplaySubject } from 'rxjs';
import { codeOf, diskError, InterruptedError } from '../errors.js';
import type { Chunks } from '../export/destination.js';
import { interruptible } from '../interruption.js';
import { noPaint, oneLine, type Paint } from '../text/format/printable.js';
import type { OwnModules } from './input/pipeline-file.js';

type Output = Writable &
  Partial<Pick<WriteStream, 'isTTY' | 'columns' | 'hasColors'>> & { readonly fd?: number };

/** As much of `process` as a command needs. */
export interface Io {
  readonly env: NodeJS.ProcessEnv;
  readonly stdin: Readable;
  readonly stdout: Output;
  readonly stderr: Output;
  readonly pid: number;
  on(signal: NodeJS.Signals, listener: () => void): unknown;
  off(signal: NodeJS.Signals, listener: () => void): unknown;
  kill(pid: number, signal: NodeJS.Signals): unknown;
}

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** How long a command may stay blocked, as on a reader that has stalled, before it is killed. */
const GRACE = 3000;

export const isClosedPipe = (error: unknown): boolean =>
  ['EPIPE', 'ERR_STREAM_DESTROYED', 'ERR_STREAM_PREMATURE_CLOSE'].includes(codeOf(error) ?? '');

/** One command's streams and signals. */
export class Terminal {
  /** Ctrl-C or SIGTERM has come. */
  isInterrupted = false;
  /** Takes the warnings while there is a live list, which would draw over them. */
  printAbove: ((line: string) => void) | undefined;
  private readonly interruption = new AbortController();
  private readonly stops = new ReplaySubject<void>();
  private lastResort: NodeJS.Timeout | undefined;

  /** Is aborted by Ctrl-C or SIGTERM, unless `stop` has a subscriber. */
  readonly signal: AbortSignal = this.interruption.signal;

  /** Emits on Ctrl-C or SIGTERM, also one that has come already. Its subscriber stops in a way of its own. */
  readonly stop = defer(() => {
    clearTimeout(this.lastResort);
    return this.stops;
  });

  constructor(
    readonly io: Io,
    readonly ownModules: OwnModules,
    readonly setV8Flags?: (flags: string) => void,
  ) {
    // A closed pipe, as after `| head`, is no error. Whoever writes notices it and ends the command.
    for (const stream of [io.stdout, io.stderr]) stream.on('error', () => {});
    for (const signal of SIGNALS) io.on(signal, this.interrupt);
  }

  /** From here on, a signal kills the process. */
  close(): void {
    for (const signal of SIGNALS) this.io.off(signal, this.interrupt);
  }

  /** Writes to standard output at the reader's pace. A closed pipe ends it quietly. */
  async print(chunks: Chunks): Promise<void> {
    try {
      await pipeline(Readable.from(interruptible(chunks)), this.io.stdout, { end: false });
    } catch (error) {
      if (isClosedPipe(error)) return;
      throw codeOf(error) === 'ENOSPC' ? diskError('standard output', error) : error;
    }
  }

  /** Writes lines to standard error. */
  tell(...lines: readonly string[]): void {
    for (const line of lines) this.io.stderr.write(`${line}\n`);
  }

  readonly warn = (message: string): void => {
    const line = `${this.paintFor('stderr')('yellow', 'warning:')} ${oneLine(message)}`;
    if (this.printAbove) this.printAbove(line);
    else this.tell(line);
  };

  /** Colours for a stream: none unless it is a terminal that has them, and none under NO_COLOR. */
  paintFor(name: 'stdout' | 'stderr'): Paint {
    const { env, [name]: stream } = this.io;
    return stream.isTTY && stream.hasColors?.(env)
      ? (style, text) => styleText(style, text, { validateStream: false })
      : noPaint;
  }

  /** Whether standard output is the start of a file, as after `> out.csv`, and not a pipe or a screen. */
  get printsToNewFile(): boolean {
    return !!this.target?.isFile() && this.target.size === 0;
  }

  /** Whether standard output can end up on the screen, as after `| jq`, where a redraw would erase it. */
  get mayReachScreen(): boolean {
    return this.io.stdout.isTTY || !!this.target?.isFIFO();
  }

  private get target(): Stats | undefined {
    const { fd } = this.io.stdout;
    return fd === undefined ? undefined : fstatSync(fd);
  }

  private readonly interrupt = (): void => {
    this.close();
    this.isInterrupted = true;
    if (!this.stops.observed) {
      this.interruption.abort(new InterruptedError('interrupted; the same command carries on'));
      this.lastResort = setTimeout(() => this.io.kill(this.io.pid, 'SIGINT'), GRACE).unref();
    }
    this.stops.next();
    this.stops.complete();
  };
}
