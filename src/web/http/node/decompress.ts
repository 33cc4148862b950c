import { pipeline, Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from 'node:zlib';
import { codeOf } from '../../../errors.js';
import { badResponse, tooLarge } from './failure.js';
import { gunzipBeforeJunk, holdsGzip } from './gzip.js';

const ACCEPT_ENCODING = 'gzip, deflate, br';

const MAX_CODINGS = 5;
/** Up to this size, packed and unpacked, gzip that has junk after it gets a second reading. */
const MAX_REREAD_BYTES = 4 * 1024 * 1024;
/** Enough of a gzip stream to hold its header and the start of its content. */
const SAMPLE_BYTES = 2048;
const OPTIONS = { chunkSize: 64 * 1024 };

/** Makes a decoder, given the first two bytes or more of what it is to decode. */
type Decoder = (start: Buffer) => Transform;

const gunzip: Decoder = () => createGunzip(OPTIONS);

// Some servers leave out the zlib wrapper, whose two bytes name method 8 and are a multiple of 31.
const inflate: Decoder = (start) =>
  start.length >= 2 && (start.readUInt8() & 0x0f) === 8 && start.readUInt16BE() % 31 === 0
    ? createInflate(OPTIONS)
    : createInflateRaw(OPTIONS);

const unsupported: Decoder = () => {
  throw badResponse(`its Content-Encoding is none of ${ACCEPT_ENCODING}`);
};

const DECODERS = new Map<string, Decoder>([
  ['gzip', gunzip],
  ['x-gzip', gunzip],
  ['deflate', inflate],
  ['x-deflate', inflate],
  ['br', () => createBrotliDecompress(OPTIONS)],
  ['zstd', unsupported],
  ['compress', unsupported],
]);

/** An Accept-Encoding without what cannot be unpacked: one pasted from a browser names zstd. */
export function acceptEncoding(wanted: string | undefined): string {
  if (wanted === undefined) return ACCEPT_ENCODING;
  const offers = wanted.split(',').map((offer) => offer.trim());
  const usable = offers.filter((offer) => {
    const name = offer.replace(/\s*;.*/, '').toLowerCase();
    return name === 'identity' || (DECODERS.get(name) ?? unsupported) !== unsupported;
  });
  return usable.join(', ') || 'identity';
}

/** A gzip file's own bytes. They are unpacked only if the server has packed them once more. */
export function asPublished(wire: Readable, maxSize: number): Readable {
  async function* chunks(source: AsyncGenerator<Buffer>): AsyncGenerator<Buffer> {
    const start = await firstOf(source, SAMPLE_BYTES);
    async function* whole(): AsyncGenerator<Buffer> {
      yield start;
      yield* source;
    }
    yield* holdsGzip(start.subarray(0, SAMPLE_BYTES)) ? decodeGzip(whole()) : whole();
  }
  return Readable.from(chunks(limited(wire, maxSize)), { objectMode: false });
}

/**
 * Undoes a Content-Encoding or a Transfer-Encoding. Like a browser, it ignores names of no coding,
 * such as `utf-8`.
 */
export function decoded(wire: Readable, codings: string | undefined, maxSize: number): Readable {
  if (codings === undefined) return wire;
  const names = codings.toLowerCase().split(',');
  const decoders = names.flatMap((name) => DECODERS.get(name.trim()) ?? []);
  if (decoders.length === 0) return wire;
  if (decoders.length > MAX_CODINGS) {
    throw badResponse(`its body is compressed more than ${MAX_CODINGS} times over`);
  }
  const chunks = decoders.reduceRight<AsyncIterable<Buffer>>(
    (source, decoder) =>
      decoder === gunzip
        ? decodeGzip(limited(source, maxSize))
        : decode(limited(source, maxSize), decoder),
    wire,
  );
  return Readable.from(chunks, { objectMode: false });
}

/** Every layer is bounded, since an inner one can be huge and yet unpack to nothing. */
async function* limited(source: AsyncIterable<Buffer>, maxSize: number): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of source) {
    if ((size += chunk.length) > maxSize) throw tooLarge(maxSize);
    yield chunk;
  }
}

/** Takes at least this many bytes off a source, if it has them. */
async function firstOf(source: AsyncGenerator<Buffer>, size: number): Promise<Buffer> {
  let start: Buffer = Buffer.alloc(0);
  while (start.length < size) {
    const next = await source.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  return start;
}

async function* decode(source: AsyncGenerator<Buffer>, decoder: Decoder): AsyncGenerator<Buffer> {
  const start = await firstOf(source, 2);
  if (start.length === 0) return;

  const stream = decoder(start);
  stream.write(start);
  // Errors reach the reader through the stream itself.
  yield* pipeline(Readable.from(source, { objectMode: false }), stream, () => {});
}

async function* decodeGzip(source: AsyncGenerator<Buffer>): AsyncGenerator<Buffer> {
  const packed: Buffer[] = [];
  let read = 0;
  let given = 0;
  async function* remembered(): AsyncGenerator<Buffer> {
    for await (const chunk of source) {
      if (read < MAX_REREAD_BYTES) packed.push(chunk);
      read += chunk.length;
      yield chunk;
    }
  }
  try {
    for await (const chunk of decode(remembered(), gunzip)) {
      given += chunk.length;
      yield chunk;
    }
  } catch (error) {
    const whole =
      codeOf(error)?.startsWith('Z_') && gunzipBeforeJunk(Buffer.concat(packed), MAX_REREAD_BYTES);
    if (!whole) throw error;
    yield whole.subarray(given);
  }
}
