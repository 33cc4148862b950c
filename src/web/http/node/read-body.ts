import { diskError } from '../../../errors.js';
import type { Readable } from 'node:stream';
import { memoryBody, spooledBody, type Body } from '../body.js';
import { isHtml, mediaTypeOf } from '../content-type.js';
import type { Headers, HttpRequest } from '../http.js';
import { asPublished, decoded } from './decompress.js';
import { bodyFailure, tooLarge } from './failure.js';
import { createWriteStream, openSync, rmSync, type WriteStream } from 'node:fs';
import { join } from 'node:path';

/** A larger body goes to disk, unless it is HTML, which is about to be scanned anyway. */
const MAX_MEMORY_BYTES = 4 * 1024 * 1024;

export interface BodyJob {
  readonly request: HttpRequest;
  readonly headers: Headers;
  /** The body is a gzip file, to be kept as it was published. */
  readonly isArchive: boolean;
  readonly spoolDir: string;
  readonly done: (body: Body) => void;
  readonly fail: (error: Error) => void;
}

/**
 * Collects a body and calls `done` or `fail` once, later. Returns a function that gives up.
 * Throws a `PageError` when the headers alone rule the body out.
 */
export function readBody(wire: Readable, job: BodyJob): () => void {
  const { request, headers, spoolDir } = job;
  const { maxSize, firstBytes = Infinity } = request;
  const declared = headers['transfer-encoding'] ? 0 : Number(headers['content-length']);
  if (declared > maxSize && firstBytes > maxSize) throw tooLarge(maxSize);
  if (wire.errored) throw bodyFailure(wire.errored);

  // Paused, or the listener would start the flow before a decoder reads it.
  if (declared > 0) wire.pause().on('data', (chunk: Buffer) => request.onBytes?.(chunk.length));
  const transferred = decoded(wire, headers['transfer-encoding'], maxSize);
  const source = job.isArchive
    ? asPublished(transferred, maxSize)
    : decoded(transferred, headers['content-encoding'], maxSize);
  let memoryLimit = MAX_MEMORY_BYTES;
  let chunks: Buffer[] = [];
  let size = 0;
  let file: WriteStream | undefined;
  let path = '';
  let state: 'reading' | 'flushing' | 'over' = 'reading';

  function cancel(): void {
    if (state === 'over') return;
    state = 'over';
    source.destroy();
    file?.destroy();
    if (file) rmSync(path, { force: true });
  }

  function fail(error: Error): void {
    if (state === 'over') return;
    cancel();
    job.fail(error);
  }

  function deliver(body: Body): void {
    if (state === 'over') return;
    state = 'over';
    chunks = [];
    job.done(body);
  }

  function finish(): void {
    if (state !== 'reading') return;
    if (!file) return deliver(memoryBody(joined(chunks, size)));
    state = 'flushing';
    file.end().on('close', () => deliver(spooledBody(path, size)));
  }

  function moveToDisk(): void {
    path = join(spoolDir, `rxcrawl-${crypto.randomUUID()}.part`);
    try {
      // Opened at once: a file that came into being after an abort would be left behind.
      file = createWriteStream(path, { fd: openSync(path, 'wx'), highWaterMark: 2 ** 20 });
    } catch (error) {
      return fail(diskError(spoolDir, error));
    }
    file.on('error', (error) => fail(diskError(spoolDir, error)));
    file.on('drain', () => source.resume());
    for (const chunk of chunks.splice(0)) file.write(chunk);
  }

  source.on('data', (whole: Buffer) => {
    if (state !== 'reading') return;
    const chunk = size + whole.length > firstBytes ? whole.subarray(0, firstBytes - size) : whole;
    size += chunk.length;
    if (size > maxSize) return fail(tooLarge(maxSize));
    if (!file) chunks.push(chunk);
    else if (!file.write(chunk)) source.pause();
    if (size > memoryLimit) {
      memoryLimit = Infinity;
      if (!isHtml(mediaTypeOf(headers['content-type']))) moveToDisk();
    }
    if (size === firstBytes) finish();
  });
  source.on('end', finish);
  source.on('error', (error) => state === 'reading' && fail(bodyFailure(error)));
  source.resume();
  return cancel;
}

const joined = (chunks: Buffer[], size: number): Buffer =>
  chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks, size);
