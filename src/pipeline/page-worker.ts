import { writeFileSync } from 'node:fs';
import type { Placement } from '../store/body-store.js';
import { writeWhole } from '../store/write-whole.js';
import { offer, shielded } from '../threads.js';
import { linkReader, type LinkSource } from '../web/html/page-links.js';
import type { Link } from '../web/url/link.js';

export type LinkOptions = Parameters<typeof linkReader>[0];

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

function scan(job: {
  options: LinkOptions;
  source: Omit<LinkSource, 'bytes'>;
  bytes: ArrayBuffer;
}): Scan {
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

export const jobs = offer({ start() {}, scan, write });
