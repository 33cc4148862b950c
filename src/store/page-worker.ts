import { writeFileSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { FatalError, messageOf } from '../errors.js';
import type { Link } from '../web/url/link.js';
import { linkReader, type LinkSource } from '../web/html/page-links.js';
import { writeWhole } from './write-whole.js';

// The other side of `PageThread`.

export type ThreadJob = { readonly bytes: Uint8Array } & (
  Omit<LinkSource, 'bytes'> | { readonly path: string; readonly tempDir: string }
);

/** Links are sent once, and from then on named by their place in a table that both sides keep. */
export interface Scan {
  readonly clearsTable: boolean;
  readonly added: readonly Link[];
  readonly places: readonly number[];
  readonly robots: readonly string[];
}

export type Reply = Scan | { readonly error: string; readonly isFatal: boolean } | null;

const MAX_TABLE = 20_000;

const readLinks = linkReader(workerData as Parameters<typeof linkReader>[0]);
const table = new Map<string, number>();

function scan(source: LinkSource): Scan {
  const { links, robots } = readLinks(source);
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
  return { clearsTable, added, places, robots };
}

function perform(job: ThreadJob): Reply {
  const { buffer, byteOffset, length } = job.bytes;
  const bytes = Buffer.from(buffer, byteOffset, length);
  try {
    if ('url' in job) return scan({ ...job, bytes });
    writeWhole(job.path, job.tempDir, (temp) => writeFileSync(temp, bytes));
    return null;
  } catch (error) {
    return { error: messageOf(error), isFatal: error instanceof FatalError };
  }
}

parentPort?.on('message', (jobs: ThreadJob[] | null) => {
  if (jobs) parentPort?.postMessage(jobs.map(perform));
  else parentPort?.close();
});
parentPort?.postMessage([]);
