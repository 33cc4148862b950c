import { constants, gunzipSync, inflateRawSync, type Zlib } from 'node:zlib';
import { mediaTypeOf } from '../content-type.js';
import type { Headers } from '../http.js';

export const GZIP_TYPE = 'application/gzip';

const GZIP_TYPES = /^application\/(x-)?(gzip|gunzip|tgz|compressed-tar|gtar-compressed)$/;
const GZIP_NAME = /\.t?gz["']?\s*(;|$)/i;
/** What a browser unpacks and shows, whatever its name. */
const SHOWN = /^text\/(html|plain|css)$|^image\/|(xml|json|javascript)$/;

/**
 * Whether a response is a gzip file that its server calls gzip-encoded, as Apache does with
 * `kit.tar.gz`. Unpacked, it would match neither its name nor its published checksum.
 */
export function isGzipFile(url: string, headers: Headers): boolean {
  if (!/^(x-)?gzip$/i.test(headers['content-encoding'] ?? '')) return false;
  const mediaType = mediaTypeOf(headers['content-type']);
  if (SHOWN.test(mediaType)) return false;
  const names = [new URL(url).pathname, headers['content-disposition'] ?? ''];
  return GZIP_TYPES.test(mediaType) || names.some((name) => GZIP_NAME.test(name));
}

/** Whether the start of a gzip stream unpacks to another, so that the file was packed once more. */
export function holdsGzip(start: Buffer): boolean {
  try {
    return gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }).readUInt16BE() === 0x1f8b;
  } catch {
    return false;
  }
}

const MAGIC = Buffer.from([0x1f, 0x8b]);
const HEADER_BYTES = 10;
const TRAILER_BYTES = 8;
const [HEADER_CRC, EXTRA, NAME, COMMENT] = [2, 4, 8, 16];

/**
 * Unpacks whole gzip data that other bytes follow, such as a script's last newline. Browsers ignore
 * them, but zlib fails and drops its last output. Undefined if the data has any other fault.
 */
export function gunzipBeforeJunk(bytes: Buffer, maxOutputLength: number): Buffer | undefined {
  try {
    // With `info`, the result also tells how much input was used.
    const start = headerLength(bytes);
    const inflated = inflateRawSync(bytes.subarray(start), { info: true, maxOutputLength });
    const end =
      start + (inflated as unknown as { engine: Zlib }).engine.bytesWritten + TRAILER_BYTES;
    // Another gzip member is no junk: it holds more of the body.
    if (end >= bytes.length || bytes.indexOf(MAGIC, end) === end) return undefined;
    return gunzipSync(bytes.subarray(0, end), { maxOutputLength });
  } catch {
    return undefined;
  }
}

function headerLength(bytes: Buffer): number {
  const flags = bytes.readUInt8(3);
  let length = HEADER_BYTES;
  if (flags & EXTRA) length += 2 + bytes.readUInt16LE(length);
  if (flags & NAME) length = bytes.indexOf(0, length) + 1;
  if (flags & COMMENT) length = bytes.indexOf(0, length) + 1;
  return flags & HEADER_CRC ? length + 2 : length;
}
