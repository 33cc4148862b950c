import { constants, gunzipSync } from 'node:zlib';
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
