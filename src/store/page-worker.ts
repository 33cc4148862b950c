import { writeFileSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { FatalError, messageOf, PageError } from '../errors.js';
import { linkReader } from '../web/html/page-links.js';
import { isHtml, mediaTypeOf } from '../web/http/content-type.js';
import { isSuccess, type HttpResponse } from '../web/http/http.js';
import { connector } from '../web/http/node/connect.js';
import { exchange } from '../web/http/node/exchange.js';
import type { HandedOver } from '../web/http/node/handover.js';
import { socketPool } from '../web/http/node/pool.js';
import type { Link } from '../web/url/link.js';
import {
  BATCH,
  type Job,
  type JobMessage,
  type LinkOptions,
  type Reply,
  type Scan,
} from './page-messages.js';
import { writeWhole } from './write-whole.js';

// The other side of `PageThread`.

const MAX_TABLE = 20_000;

// Node makes a few errors for each request that nobody sees, and their stacks are costly.
Error.stackTraceLimit = 0;

const linkOptions = workerData as LinkOptions;
const readLinks = linkReader(linkOptions);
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
    defaultEncoding: linkOptions.defaultEncoding,
  });
  const clearsTable = table.size > MAX_TABLE;
  if (clearsTable) table.clear();
  const added: Link[] = [];
  const places = links.map((link) => {
    const name =
      (link.embedded ?? link.action ?? link.isLabelledAsAction) ? JSON.stringify(link) : link.url;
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
  writeWhole(job.path, job.tempDir, (temp) => writeFileSync(temp, bytes), job.isPrivate);
  reply({ id });
}

function attempt(id: number, work: () => void): void {
  try {
    work();
  } catch (error) {
    fail(id, error);
  }
}

parentPort?.on('message', (messages: JobMessage[] | null) => {
  for (const message of messages ?? []) {
    if ('job' in message) attempt(message.id, () => perform(message.id, message.job));
    else cancel(message.id);
  }
  if (messages) return;
  for (const id of releases.keys()) cancel(id);
  pool.close();
  flush();
  parentPort?.close();
});
parentPort?.postMessage([]);
