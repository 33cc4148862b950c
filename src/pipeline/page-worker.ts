import { writeFileSync } from 'node:fs';
import type { Placement } from '../store/body-store.js';
import { writeWhole } from '../store/write-whole.js';
import { offer, shielded } from '../threads.js';
import { linkReader, linkSourceOf, type LinkSource } from '../web/html/page-links.js';
import { isHtml, sniffMediaType } from '../web/http/content-type.js';
import { isSuccess, type HttpResponse } from '../web/http/http.js';
import { exchangeHandedOver, type HandedOver } from '../web/http/node/handover.js';
import type { Head } from '../web/http/node/head.js';
import { socketPool } from '../web/http/node/pool.js';
import type { Link } from '../web/url/link.js';

export type LinkOptions = Parameters<typeof linkReader>[0];
export type Source = Omit<LinkSource, 'bytes'>;

export interface Scanning {
  readonly options: LinkOptions;
  readonly defaultEncoding: string;
}

export interface Fetched {
  readonly head: Head;
  /** Empty if the body is in a temporary file. */
  readonly bytes: ArrayBuffer;
  readonly spool?: { readonly path: string; readonly size: number };
  /** What the body was taken for, if it was scanned. */
  readonly source?: Source;
  readonly scan?: Scan;
}

/** Most links are on many pages. So each is sent once, and then named by its place in a table that both sides keep. */
export interface Scan {
  readonly startsTable: boolean;
  readonly added: readonly Link[];
  readonly places: readonly number[];
  readonly robots: readonly string[];
}

const MAX_TABLE = 20_000;

const table = new Map<string, number>();
let readLinks: ReturnType<typeof linkReader> | undefined;

const pool = socketPool();
/** By the id of each request that is under way. */
const cancels = new Map<number, () => void>();

// Node makes a few errors for each request that nobody sees, and their stacks are costly.
if (!process.env.RXCRAWL_DEBUG) Error.stackTraceLimit = 0;

/** Undefined if it is cancelled. */
async function fetch(
  { id, job, scanning }: { id: number; job: HandedOver; scanning: Scanning | undefined },
  onBytes: (count: number) => void,
): Promise<Fetched | undefined> {
  const response = await new Promise<HttpResponse | undefined>((next, error) => {
    const release = exchangeHandedOver(job, pool, onBytes, { next, error, complete() {} });
    cancels.set(id, () => {
      release();
      next(undefined);
    });
  }).finally(() => cancel(id));
  if (!response) return undefined;
  const { body, ...head } = response;
  if (body.spool)
    return { head, bytes: new ArrayBuffer(0), spool: { path: body.spool.path, size: body.size } };
  const bytes = ownBuffer(body.bytes());
  const contentType = sniffMediaType(response);
  if (!scanning || !isSuccess(head.status) || !isHtml(contentType)) return { head, bytes };
  const { options, defaultEncoding } = scanning;
  const source = linkSourceOf(
    job.request.url,
    { headers: head.headers, contentType },
    defaultEncoding,
  );
  return { head, bytes, source, scan: scan({ options, source, bytes }) };
}

function cancel(id: number): void {
  cancels.get(id)?.();
  cancels.delete(id);
}

/** Memory that holds just these bytes, so that it can be given away. */
const ownBuffer = (bytes: Buffer): ArrayBuffer =>
  (bytes.length > 0 && bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes))
    .buffer as ArrayBuffer;

function scan(job: { options: LinkOptions; source: Source; bytes: ArrayBuffer }): Scan {
  readLinks ??= linkReader(job.options);
  const { links, robots } = readLinks({ ...job.source, bytes: Buffer.from(job.bytes) });
  if (table.size > MAX_TABLE) table.clear();
  const startsTable = table.size === 0;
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
  return { startsTable, added, places, robots };
}

function write({ path, tempDir, isPrivate, bytes }: Placement & { bytes: ArrayBuffer }): void {
  const fill = (temp: string): void => writeFileSync(temp, Buffer.from(bytes));
  shielded(() => writeWhole(path, tempDir, fill, isPrivate));
}

export const jobs = offer({ start() {}, fetch, cancel, scan, write });
