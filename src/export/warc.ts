import { isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import { FatalError } from '../errors.js';
import { leftOut, wholePathOf } from '../store/saved-pages.js';
import { version } from '../version.js';
import { mediaTypeOf } from '../web/http/content-type.js';
import { NOTE, type Headers } from '../web/http/http.js';
import type { QueuedRequest } from '../web/http/queued-request.js';
import { withoutSecretHeaders } from '../web/http/secrets.js';
import { originOf, pageUrl, parseUrl, routeOf, targetOf, withoutRoute } from '../web/url/url.js';
import { STDOUT, type ExportJob } from './destination.js';
import { storedResponses, type StoredResponse } from './responses.js';
import { snapshotOf } from './snapshot.js';
import {
  fieldLines,
  gzippedRecord,
  oneField,
  payloadOf,
  recordId,
  type Fields,
  type Payload,
} from './warc-record.js';

const CHUNK_BYTES = 256 * 1024;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
/** Bodies are stored decoded, so what describes their form on the wire no longer holds. */
const TRANSFER_HEADERS = /^(content-(encoding|length)|transfer-encoding|trailer)$/i;
const NOTES = new Set<string>(Object.values(NOTE));
const DIGESTS = /^(content-md5|(content-|repr-)?digest)$/i;

/** Writes each saved body and each redirect as a WARC response record. Returns how many. */
export async function exportWarc(job: ExportJob): Promise<number> {
  const { saved, db: crawl, to, write, warn } = job;
  let count = 0;
  async function* records(): AsyncIterable<Uint8Array> {
    const infoId = recordId();
    yield* infoRecord(infoId, to);
    for (const response of storedResponses(crawl)) {
      const { url, file, bytes } = response;
      let opened: OpenFile | undefined;
      try {
        opened = file === null ? undefined : openFile(wholePathOf(saved, { file, bytes }));
      } catch (error) {
        warn(leftOut(url, file!, error));
        continue;
      }
      try {
        const headers = JSON.parse(response.headers) as Headers;
        const body = opened && headers[NOTE.rendered] ? asSnapshot(opened, url, headers) : opened;
        const id = recordId();
        const request = JSON.parse(response.request) as QueuedRequest;
        const about: Fields = [
          ['WARC-Warcinfo-ID', infoId],
          ['WARC-Target-URI', archivedUrl(url)],
          ['WARC-Date', new Date(response.fetchedAt).toISOString()],
        ];
        yield* responseRecord(response, headers, body, id, about);
        // Readers take a response for that to a GET, unless the record after it says otherwise.
        if (request.method) yield* requestRecord(url, request, id, about);
        count++;
      } finally {
        if (opened) closeSync(opened.descriptor);
      }
    }
  }
  await write(records());
  return count;
}

/** Held open, so that it stays the same if a recrawl replaces the file between two readings. */
interface OpenFile extends Payload {
  readonly descriptor: number;
}

function asSnapshot({ descriptor }: OpenFile, url: string, headers: Headers): Payload {
  const xml = mediaTypeOf(headers['content-type']) !== 'text/html';
  const relink = (href: string): string | undefined => {
    const target = /#[/!]/.test(href) ? parseUrl(href, url) : undefined;
    if (target?.origin !== originOf(url)) return undefined;
    const page = pageUrl(target, true);
    return routeOf(page) ? targetOf(archivedUrl(page)) : undefined;
  };
  return payloadOf(Buffer.from(snapshotOf(readFileSync(descriptor, 'utf8'), xml, relink)));
}

function openFile(path: string): OpenFile {
  const descriptor = openSync(path, 'r');
  const stats = fstatSync(descriptor);
  function* chunks(): Iterable<Uint8Array> {
    for (let at = 0; at < stats.size;) {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, stats.size - at));
      const size = readSync(descriptor, buffer, 0, buffer.length, at);
      if (size === 0) throw new FatalError('a saved file was cut short while it was being read');
      at += size;
      yield buffer.subarray(0, size);
    }
  }
  return { descriptor, size: stats.size, chunks };
}

function infoRecord(id: string, to: string): ReturnType<typeof gzippedRecord> {
  const fields: Fields = [
    ...(to === STDOUT ? [] : [['WARC-Filename', basename(to)] as const]),
    ['WARC-Date', new Date().toISOString()],
    ['WARC-Type', 'warcinfo'],
    ['WARC-Record-ID', id],
    ['Content-Type', 'application/warc-fields'],
  ];
  const info = fieldLines([
    ['software', `rxcrawl/${version}`],
    ['format', 'WARC File Format 1.1'],
  ]);
  return gzippedRecord(fields, Buffer.from(info));
}

function responseRecord(
  { status, statusText }: StoredResponse,
  headers: Headers,
  body: Payload | undefined,
  id: string,
  about: Fields,
): ReturnType<typeof gzippedRecord> {
  const fields: Fields = [
    ...about,
    ['WARC-Type', 'response'],
    ['WARC-Record-ID', id],
    ['Content-Type', 'application/http; msgtype=response'],
  ];
  const head = `HTTP/1.1 ${status} ${oneField(asSent(statusText))}\r\n${fieldLines(headersFor(headers, body))}\r\n`;
  return gzippedRecord(fields, Buffer.from(head), body ?? payloadOf(Buffer.alloc(0)));
}

function requestRecord(
  url: string,
  { method, headers = {}, body = '' }: QueuedRequest,
  responseId: string,
  about: Fields,
): ReturnType<typeof gzippedRecord> {
  const fields: Fields = [
    ...about,
    ['WARC-Type', 'request'],
    ['WARC-Record-ID', recordId()],
    ['WARC-Concurrent-To', responseId],
    ['Content-Type', 'application/http; msgtype=request'],
  ];
  const payload = payloadOf(Buffer.from(body, 'base64'));
  const sent = fieldLines(headersFor({ host: new URL(url).host, ...headers }, payload));
  const head = `${oneField(`${method} ${targetOf(url)}`)} HTTP/1.1\r\n${sent}\r\n`;
  return gzippedRecord(fields, Buffer.from(head), payload);
}

function headersFor(stored: Headers, body: Payload | undefined): Fields {
  const isBodyAsSent = body !== undefined && stored['content-encoding'] === undefined;
  const kept = Object.entries(withoutSecretHeaders(stored))
    .filter(([name]) => TOKEN.test(name) && !TRANSFER_HEADERS.test(name) && !NOTES.has(name))
    .filter(([name]) => isBodyAsSent || !DIGESTS.test(name))
    .map(([name, value]): [string, string] => [name, asSent(value)]);
  return [...kept, ['content-length', String(body?.size ?? 0)]];
}

/** A header is stored with a character for each byte, and a record is written in UTF-8. */
function asSent(text: string): string {
  const bytes = Buffer.from(text, 'latin1');
  return isUtf8(bytes) && bytes.toString('latin1') === text ? bytes.toString() : text;
}

/** An archive is never asked for a fragment, so a route moves to the query, by the AJAX crawling scheme. */
function archivedUrl(url: string): string {
  const route = routeOf(url);
  if (route === '') return url;
  const request = withoutRoute(url);
  const value = route
    .replace(/^#!?/, '')
    .replace(/[%#&+']/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return `${request}${request.includes('?') ? '&' : '?'}_escaped_fragment_=${value}`;
}
