import { isUtf8 } from 'node:buffer';
import { labelToName, legacyHookDecode } from '@exodus/bytes/encoding.js';
import { ResultType, Sniffer } from 'encoding-sniffer/sniffer';
import { charsetOf, mediaTypeOf } from './content-type.js';
import { guessEncoding } from './guess-encoding.js';

export interface EncodingHints {
  /** The whole Content-Type header. Without one, only a byte order mark counts. */
  readonly contentType?: string;
  /** For bytes that do not name their encoding. Without it they are UTF-8, or a page's are guessed. */
  readonly defaultEncoding?: string;
}

const BOM_BYTES = 3;
const HTML_BYTES = 65_536;
const DECLARATION_BYTES = 1024;

/** Whether a label, such as `latin1` or `Shift_JIS`, names an encoding that browsers decode. */
export const isEncoding = (label: string): boolean =>
  (labelToName(label) ?? 'replacement') !== 'replacement';

/** The encoding that a browser would choose, by its name in the Encoding Standard: `UTF-8`, `GBK`. */
export function encodingOf(bytes: Uint8Array, hints: EncodingHints = {}): string {
  const mediaType = mediaTypeOf(hints.contentType);
  const declared =
    labelToName(charsetOf(hints.contentType) ?? '') ??
    (mediaType === 'text/css' ? cssCharsetOf(bytes) : null);
  const sniffer = new Sniffer({
    transportLayerEncodingLabel: declared ?? undefined,
    defaultEncoding: hints.defaultEncoding || 'UTF-8',
    maxBytes: declared === null ? bytesToSniff(bytes, mediaType) : BOM_BYTES,
  });
  // In pieces, since it reads on to `maxBytes` even when nothing could change its mind.
  let at = 0;
  do sniffer.write(bytes.subarray(at, (at += DECLARATION_BYTES)));
  while (sniffer.resultType > ResultType.META_TAG && at < Math.min(bytes.length, HTML_BYTES));
  const isOpen = sniffer.resultType === ResultType.DEFAULT && !hints.defaultEncoding;
  const isPage = mediaType === 'text/html' || mediaType === 'text/plain';
  return isOpen && isPage && !isUtf8(bytes) ? guessEncoding(bytes) : sniffer.encoding;
}

/** The text, without its byte order mark. Bytes that are invalid in the encoding become U+FFFD. */
export const decodeText = (bytes: Uint8Array, hints?: EncodingHints): string =>
  decodeAs(bytes, encodingOf(bytes, hints));

/** `decodeText`, for a caller that has asked `encodingOf` already. */
export const decodeAs = (bytes: Uint8Array, encoding: string): string =>
  legacyHookDecode(bytes, encoding);

/** The sniffer takes everything for HTML, so it is shown only the part that may name an encoding. */
function bytesToSniff(bytes: Uint8Array, mediaType: string): number {
  if (mediaType === 'text/html') return HTML_BYTES;
  if (!/[/+]xml$/.test(mediaType)) return BOM_BYTES;
  return Math.max(BOM_BYTES, bytes.subarray(0, DECLARATION_BYTES).indexOf(0x3e /* > */));
}

function cssCharsetOf(bytes: Uint8Array): string | null {
  const head = Buffer.from(bytes.subarray(0, DECLARATION_BYTES)).toString('latin1');
  const name = labelToName(/^@charset "([^"]*)";/.exec(head)?.[1] ?? '');
  // A rule that could be read as ASCII is not in UTF-16, whatever it says.
  return name?.startsWith('UTF-16') ? 'UTF-8' : name;
}
