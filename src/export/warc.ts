import { isUtf8 } from 'node:buffer';
import { open, type FileHandle } from 'node:fs/promises';
import { basename } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { WARCRecord, WARCSerializer } from 'warcio';
import { FatalError } from '../errors.js';
import type { Database } from '../store/database.js';
import { leftOut, pathOf, type SavedPages } from '../store/saved-pages.js';
import { version } from '../version.js';
import { mediaTypeOf } from '../web/http/content-type.js';
import { NOTE, type Headers } from '../web/http/http.js';
import { originOf, pageUrl, parseUrl, routeOf, targetOf } from '../web/url/url.js';
import { type Destination } from './destination.js';
import { storedResponses, type StoredResponse } from './responses.js';
import { archivedUrl, snapshotOf } from './snapshot.js';

type Bytes = AsyncIterable<Uint8Array>;

const warcVersion = 'WARC/1.1';
const CHUNK_BYTES = 256 * 1024;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
/** Bodies are stored decoded, so what describes their form on the wire no longer holds. */
const TRANSFER_HEADERS = /^(content-(encoding|length)|transfer-encoding|trailer)$/i;
const NOTES = new Set<string>(Object.values(NOTE));
const DIGESTS = /^(content-md5|(content-|repr-)?digest)$/i;

/** Writes each saved body and each redirect as a WARC response record. Returns how many. */
export async function exportWarc(
  saved: SavedPages,
  crawl: Database,
  { path, write }: Destination,
  warn: (message: string) => void,
): Promise<number> {
  let count = 0;
  async function* records(): Bytes {
    const info = WARCRecord.createWARCInfo(
      { warcVersion, filename: path && oneField(basename(path)) },
      { software: `rxcrawl/${version}`, format: 'WARC File Format 1.1' },
    );
    const warcHeaders = { 'WARC-Warcinfo-ID': info.warcHeader('WARC-Record-ID')! };
    yield* gzipped(new WARCSerializer(info));

    for (const response of storedResponses(crawl)) {
      const { url, file } = response;
      let body: Body | undefined;
      try {
        body = file === null ? undefined : await openBody(pathOf(saved, file));
      } catch (error) {
        warn(leftOut(url, file!, error));
        continue;
      }
      try {
        const headers = JSON.parse(response.headers) as Headers;
        if (body && headers[NOTE.rendered]) body = await asSnapshot(body, url, headers);
        yield* gzipped(serialised(response, headers, body, warcHeaders));
        count++;
      } finally {
        await body?.handle.close();
      }
    }
  }
  await write(records());
  return count;
}

/** Held open, so that it stays the same if a recrawl replaces the file between two readings. */
interface Body {
  readonly handle: FileHandle;
  readonly size: number;
  /** What is written in place of the file's bytes. */
  readonly bytes?: Buffer;
}

async function asSnapshot({ handle }: Body, url: string, headers: Headers): Promise<Body> {
  const xml = mediaTypeOf(headers['content-type']) !== 'text/html';
  const relink = (href: string): string | undefined => {
    const target = /#[/!]/.test(href) ? parseUrl(href, url) : undefined;
    if (target?.origin !== originOf(url)) return undefined;
    const page = pageUrl(target, true);
    return routeOf(page) ? targetOf(archivedUrl(page)) : undefined;
  };
  const bytes = Buffer.from(snapshotOf(await handle.readFile('utf8'), xml, relink));
  return { handle, size: bytes.length, bytes };
}

async function openBody(path: string): Promise<Body> {
  const handle = await open(path);
  const stats = await handle.stat();
  if (stats.isFile()) return { handle, size: stats.size };
  await handle.close();
  throw new Error(`${path} is not a file`);
}

async function* chunksOf(body: Body | undefined): Bytes {
  if (body?.bytes) {
    yield body.bytes;
    return;
  }
  for (let at = 0; body && at < body.size;) {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, body.size - at));
    const { bytesRead } = await body.handle.read(buffer, 0, buffer.length, at);
    if (bytesRead === 0) throw new FatalError('a saved file was cut short while it was being read');
    at += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

function serialised(
  { url, status, statusText, fetchedAt }: StoredResponse,
  headers: Headers,
  body: Body | undefined,
  warcHeaders: Record<string, string>,
): Bytes {
  const record = WARCRecord.create(
    {
      warcVersion,
      warcHeaders,
      type: 'response',
      url: oneField(archivedUrl(url)),
      date: new Date(fetchedAt).toISOString(),
      statusline: `HTTP/1.1 ${status} ${asSent(statusText)}`,
      httpHeaders: headersFor(headers, body),
    },
    chunksOf(body),
  );
  // The digests precede the body. Reading the file again spares the serialiser from holding it.
  const reread = { write: () => {}, purge: () => {}, readAll: () => chunksOf(body) };
  return new WARCSerializer(record, {}, reread);
}

function headersFor(stored: Headers, body: Body | undefined): [string, string][] {
  const isBodyAsSent = body !== undefined && stored['content-encoding'] === undefined;
  const kept = Object.entries(stored)
    .filter(([name]) => TOKEN.test(name) && !TRANSFER_HEADERS.test(name) && !NOTES.has(name))
    .filter(([name]) => isBodyAsSent || !DIGESTS.test(name))
    .map(([name, value]): [string, string] => [name, asSent(value)]);
  return [...kept, ['content-length', String(body?.size ?? 0)]];
}

/** A header is stored with a character for each byte, and warcio writes UTF-8. */
function asSent(text: string): string {
  const bytes = Buffer.from(text, 'latin1');
  return oneField(isUtf8(bytes) && bytes.toString('latin1') === text ? bytes.toString() : text);
}

const oneField = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029]/gu, ' ');

/** One gzip member. An error on the way destroys the stream, and so reaches whoever reads it. */
const gzipped = (record: Bytes): Bytes =>
  pipeline(Readable.from(record, { objectMode: false }), createGzip(), () => {});
