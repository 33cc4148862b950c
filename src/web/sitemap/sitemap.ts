import { pipeline } from 'node:stream';
import { constants, createGunzip, gunzipSync } from 'node:zlib';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import { Observable, catchError, defer, of, reduce, map, throwError } from 'rxjs';
import { PageError, codeOf, messageOf } from '../../errors.js';
import { count } from '../../text/format/figures.js';
import { headOf, type Body } from '../http/body.js';
import { decodeText, encodingOf } from '../http/decode.js';
import {
  MAX_LOCATION,
  textReader,
  xmlReader,
  type OnEntry,
  type Reader,
} from './sitemap-formats.js';
import { parseUrl, parseWebUrl, requestUrl } from '../url/url.js';

export interface SitemapEntry {
  readonly url: string;
  readonly kind: 'page' | 'sitemap';
  /** Milliseconds since 1970. */
  readonly lastModified?: number;
}

/** The protocol allows 50 MB and 50,000 entries, and real sitemaps overstep both. */
const MAX_MEGABYTES = 200;
const MAX_ENTRIES = 1_000_000;

const PIECE_BYTES = 65_536;
const HEAD_BYTES = 4096;

/**
 * Emits, once, the entries of an XML or text sitemap, a sitemap index or a feed, gzipped or not.
 * A plain body in memory is read synchronously.
 */
export function readSitemap(
  body: Body,
  url: string,
  warn?: (message: string) => void,
): Observable<readonly SitemapEntry[]> {
  return defer(() => {
    const entries: SitemapEntry[] = [];
    const reader = byteReader(collectInto(entries, url, warn));
    return piecesOf(body).pipe(
      reduce((_, piece) => reader.write(piece), undefined as void),
      map(() => {
        reader.end();
        return entries;
      }),
    );
  });
}

/** Whether the URL is named as sitemaps are, such as `/post-sitemap2.xml.gz` or `/sitemaps/a.xml`. */
export function isSitemapUrl(url: string): boolean {
  if (!/site[_-]?map/i.test(url)) return false;
  const [name = '', folder = ''] = (parseUrl(url)?.pathname ?? '').split('/').reverse();
  if (/site[_-]?map/i.test(name))
    return /(?:\.xml|(?<!\.(?:rst|md|html))\.txt|(?<!\.tar)\.gz)$/i.test(name);
  return /^site[_-]?maps?$/i.test(folder) && /\.(?:xml|txt)(?:\.gz)?$/i.test(name);
}

/** Whether the first bytes, gzipped or not, show the root element of a sitemap, an index or a feed. */
export function looksLikeSitemap(body: Body): boolean {
  let head = headOf(body, HEAD_BYTES);
  try {
    if (isGzip(head)) head = gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return false;
  }
  const text = decodeText(head.subarray(0, HEAD_BYTES));
  const afterProlog = text.replace(
    /^(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype[^>[]*(?:\[[^\]]*\]\s*)?>)*/is,
    '',
  );
  return /^<(?:[\w.-]+:)?(?:urlset|sitemapindex|rss|feed|rdf)[\s/>]/i.test(afterProlog);
}

const isGzip = (head: Buffer): boolean => head[0] === 0x1f && head[1] === 0x8b;

function piecesOf(body: Body): Observable<Buffer> {
  const packed = isGzip(headOf(body, HEAD_BYTES));
  if (!packed && !body.spool) return of(body.bytes());
  return new Observable<Buffer>((subscriber) => {
    const stream = packed
      ? // A fault of either stream arrives as the last one's error event.
        pipeline(body.stream(), createGunzip({ chunkSize: PIECE_BYTES }), () => {})
      : body.stream();
    stream.on('data', (piece: Buffer) => subscriber.next(piece));
    stream.on('end', () => subscriber.complete());
    stream.on('error', (error: Error) => subscriber.error(error));
    return () => stream.destroy();
  }).pipe(catchError((error: unknown) => throwError(() => explainGzip(error))));
}

const explainGzip = (error: unknown): unknown =>
  codeOf(error)?.startsWith('Z_')
    ? new PageError('sitemap', `The sitemap's gzip data is damaged: ${messageOf(error)}`)
    : error;

const tooLarge = (limit: string): PageError =>
  new PageError('too-large', `The sitemap holds more than ${limit}`);

/** Decodes the bytes, and picks the format by the first visible character. */
function byteReader(onEntry: OnEntry): Reader<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let reader: Reader<string> | undefined;
  let size = 0;

  function take(text: string): void {
    const first = reader ? undefined : /\S/.exec(text)?.[0];
    if (first) reader = first === '<' ? xmlReader(onEntry) : textReader(onEntry);
    reader?.write(text);
  }

  return {
    write(bytes) {
      size += bytes.length;
      if (size > MAX_MEGABYTES * 2 ** 20) throw tooLarge(`${MAX_MEGABYTES} MB`);
      for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
        const piece = bytes.subarray(start, start + PIECE_BYTES);
        decoder ??= new TextDecoder(encodingOf(piece, { contentType: 'application/xml' }));
        take(decoder.decode(piece, { stream: true }));
      }
    },
    end() {
      take(decoder?.decode() ?? '');
      if (!reader) throw new PageError('sitemap', 'Not a sitemap: it is empty');
      reader.end();
    },
  };
}

function collectInto(
  entries: SitemapEntry[],
  base: string,
  warn?: (message: string) => void,
): OnEntry {
  // Relative URLs grow as they are resolved, so the size of the file does not bound them.
  let size = 0;
  return (location, kind, date, bases = []) => {
    if (location.length > MAX_LOCATION)
      return warn?.(
        `${base} lists a URL of over ${count(MAX_LOCATION)} characters, the limit. It is left out`,
      );
    const from = bases.reduce((outer, inner) => parseUrl(inner, outer)?.href ?? outer, base);
    const parsed = location === '' ? undefined : parseWebUrl(location, from);
    if (!parsed) return;
    // A new string, not a slice that would keep a piece of the file in memory.
    const url = requestUrl(parsed);
    size += url.length;
    if (size > MAX_MEGABYTES * 2 ** 20) throw tooLarge(`${MAX_MEGABYTES} MB of URLs`);
    if (entries.length === MAX_ENTRIES) throw tooLarge(`${count(MAX_ENTRIES)} URLs`);
    const lastModified = timeOf(date);
    entries.push(Number.isNaN(lastModified) ? { url, kind } : { url, kind, lastModified });
  };
}

/** Reads W3C and RSS dates only, since Date.parse makes a date of nearly anything. */
function timeOf(date: string): number {
  if (/^\d{4}-\d\d-\d\d[T ][\d:.]+$/.test(date)) return Date.parse(`${date}Z`);
  return /^\d{4}(?:-\d\d|$)|\d [a-z]{3} \d{4} /i.test(date) ? Date.parse(date) : NaN;
}
