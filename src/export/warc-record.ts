import { createHash, randomUUID } from 'node:crypto';
import { pipeline, Readable } from 'node:stream';
import { createGzip, gzipSync } from 'node:zlib';

export type Fields = readonly (readonly [name: string, value: string])[];

/** A body that can be read twice, as its digests come before it. */
export interface Payload {
  readonly size: number;
  readonly chunks: () => Iterable<Uint8Array>;
}

/** Up to this size a record is packed in one call, which costs far less than a stream does. */
const MAX_BYTES_AT_ONCE = 2 ** 20;

export const payloadOf = (bytes: Buffer): Payload => ({
  size: bytes.length,
  chunks: () => [bytes],
});

export const recordId = (): string => `<urn:uuid:${randomUUID()}>`;

export const oneField = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]/gu, ' ');

export const fieldLines = (fields: Fields): string =>
  fields.map(([name, value]) => `${name}: ${oneField(value)}\r\n`).join('');

/** One WARC 1.1 record as a gzip member. Its block is `head`, followed by any payload. */
export function gzippedRecord(
  fields: Fields,
  head: Buffer,
  payload?: Payload,
): Iterable<Uint8Array> | AsyncIterable<Uint8Array> {
  const size = head.length + (payload?.size ?? 0);
  const all: Fields = [
    ...fields,
    ...(payload ? digestsOf(head, payload) : []),
    ['Content-Length', String(size)],
  ];
  function* parts(): Iterable<Uint8Array> {
    yield Buffer.from(`WARC/1.1\r\n${fieldLines(all)}\r\n`);
    yield head;
    yield* payload?.chunks() ?? [];
    yield Buffer.from('\r\n\r\n');
  }
  if (size <= MAX_BYTES_AT_ONCE) return [gzipSync(Buffer.concat([...parts()]))];
  // An error on the way destroys the stream, and so reaches whoever reads it.
  return pipeline(Readable.from(parts(), { objectMode: false }), createGzip(), () => {});
}

function digestsOf(head: Buffer, payload: Payload): Fields {
  const [ofPayload, ofBlock] = [createHash('sha256'), createHash('sha256').update(head)];
  for (const chunk of payload.chunks()) {
    ofPayload.update(chunk);
    ofBlock.update(chunk);
  }
  return [
    ['WARC-Payload-Digest', `sha256:${ofPayload.digest('hex')}`],
    ['WARC-Block-Digest', `sha256:${ofBlock.digest('hex')}`],
  ];
}
