import { writeFileSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { FatalError, messageOf, PageError, type FailureKind } from '../errors.js';
import { linkReader, type LinkSource } from '../web/html/page-links.js';
import { isHtml, mediaTypeOf } from '../web/http/content-type.js';
import { isSuccess, type HttpResponse } from '../web/http/http.js';
import { connector } from '../web/http/node/connect.js';
import { exchange } from '../web/http/node/exchange.js';
import type { HandedOver } from '../web/http/node/handover.js';
import { socketPool } from '../web/http/node/pool.js';
import type { Link } from '../web/url/link.js';
import { writeWhole } from './write-whole.js';

// The other side of `PageThread`.

export type Reading = Parameters<typeof linkReader>[0] & Pick<LinkSource, 'defaultEncoding'>;

export type Job =
  | { readonly fetch: HandedOver; readonly scans: boolean }
  | { readonly scan: Scan['source']; readonly bytes: Uint8Array }
  | { readonly path: string; readonly tempDir: string; readonly bytes: Uint8Array };

export type Order = { readonly id: number } & ({ readonly job: Job } | { readonly cancel: true });

/** Links are sent once, and from then on named by their place in a table that both sides keep. */
export interface Scan {
  readonly source: Pick<LinkSource, 'url' | 'contentType' | 'refresh'>;
  readonly clearsTable: boolean;
  readonly added: readonly Link[];
  readonly places: readonly number[];
  readonly robots: readonly string[];
}

export interface Fetched extends Omit<HttpResponse, 'body'> {
  readonly body:
    { readonly buffer: ArrayBuffer } | { readonly path: string; readonly size: number };
}

/** An error loses its class on the way to another thread. */
export interface Fault {
  readonly kind: FailureKind | 'fatal' | undefined;
  readonly message: string;
}

export interface Reply {
  readonly id: number;
  readonly fetched?: Fetched;
  readonly scan?: Scan;
  readonly fault?: Fault;
}

const MAX_TABLE = 20_000;
/** Few enough that both threads have work while 16 pages are under way. */
const BATCH = 6;

// Node makes a few errors for each request that nobody sees, and their stacks are costly.
Error.stackTraceLimit = 0;

const reading = workerData as Reading;
const readLinks = linkReader(reading);
const table = new Map<string, number>();
const pool = socketPool();
/** By the id of each request that is under way, what lets go of it. */
const releases = new Map<number, () => void>();
let replies: Reply[] = [];

function reply(answer: Reply): void {
  if (replies.push(answer) === 1) setImmediate(flush);
  else if (replies.length === BATCH) flush();
}

function flush(): void {
  if (replies.length === 0) return;
  const buffers = replies.flatMap(({ fetched }) =>
    fetched && 'buffer' in fetched.body ? fetched.body.buffer : [],
  );
  parentPort?.postMessage(replies, buffers);
  replies = [];
}

function fail(id: number, error: unknown): void {
  const kind =
    error instanceof FatalError ? 'fatal' : error instanceof PageError ? error.kind : undefined;
  reply({ id, fault: { kind, message: messageOf(error) } });
}

function scan(source: Scan['source'], bytes: Buffer): Scan {
  const { url, contentType, refresh } = source;
  const { links, robots } = readLinks({
    url,
    contentType,
    refresh,
    bytes,
    defaultEncoding: reading.defaultEncoding,
  });
  const clearsTable = table.size > MAX_TABLE;
  if (clearsTable) table.clear();
  const added: Link[] = [];
  const places = links.map((link) => {
    const name = link.embedded ? ` ${link.url}` : link.url;
    let place = table.get(name);
    if (place === undefined) {
      table.set(name, (place = table.size));
      added.push(link);
    }
    return place;
  });
  return { source, clearsTable, added, places, robots };
}

/** Memory that holds just these bytes, so that it can be given away. */
const ownBuffer = (bytes: Buffer): ArrayBuffer =>
  (bytes.length > 0 && bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes))
    .buffer as ArrayBuffer;

function answerWith(id: number, url: string, response: HttpResponse, scans: boolean): void {
  const { status, statusText, headers, cookies, body } = response;
  const { 'content-type': contentType = '', refresh } = headers;
  const hasLinks = scans && isSuccess(status) && isHtml(mediaTypeOf(contentType));
  const found = hasLinks ? scan({ url, contentType, refresh }, body.bytes()) : undefined;
  const sent = body.spool
    ? { path: body.spool.path, size: body.size }
    : { buffer: ownBuffer(body.bytes()) };
  reply({ id, scan: found, fetched: { status, statusText, headers, cookies, body: sent } });
}

function fetch(id: number, job: HandedOver, scans: boolean): void {
  const { request, site, addresses, insecure, spoolDir } = job;
  const connect = connector(() => Promise.resolve(addresses), undefined, insecure);
  const release = exchange(
    request,
    { site, proxy: undefined },
    { pool, connect, spoolDir },
    {
      next: (response) => attempt(id, () => answerWith(id, request.url, response, scans)),
      complete: () => cancel(id),
      error(error) {
        cancel(id);
        fail(id, error);
      },
    },
  );
  releases.set(id, release);
}

function cancel(id: number): void {
  releases.get(id)?.();
  releases.delete(id);
}

function perform(id: number, job: Job): void {
  if ('fetch' in job) return fetch(id, job.fetch, job.scans);
  const bytes = Buffer.from(job.bytes.buffer);
  if ('scan' in job) return reply({ id, scan: scan(job.scan, bytes) });
  writeWhole(job.path, job.tempDir, (temp) => writeFileSync(temp, bytes));
  reply({ id });
}

function attempt(id: number, work: () => void): void {
  try {
    work();
  } catch (error) {
    fail(id, error);
  }
}

parentPort?.on('message', (orders: Order[] | null) => {
  for (const order of orders ?? []) {
    if ('job' in order) attempt(order.id, () => perform(order.id, order.job));
    else cancel(order.id);
  }
  if (orders) return;
  for (const id of releases.keys()) cancel(id);
  pool.close();
  flush();
  parentPort?.close();
});
parentPort?.postMessage([]);
