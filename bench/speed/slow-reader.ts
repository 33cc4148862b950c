import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Site } from './generated.js';

const STALLS = 10;
const QUIET = 1000;

/**
 * A reader that is slower than any crawler: ten times, it reads nothing until the server has been
 * quiet for a second. A crawler that does not wait for it has to hold all of its output.
 */
export function slowReader(site: Site, pages: number) {
  const seen = { lines: 0, greatestLead: 0, quietSeconds: 0 };
  async function stall(): Promise<void> {
    const start = Date.now();
    for (;;) {
      await sleep(100);
      const { pages: served, lastAt } = await site.traffic();
      const quiet = Date.now() - Math.max(start, lastAt);
      if (quiet < QUIET) continue;
      seen.greatestLead = Math.max(seen.greatestLead, served - seen.lines);
      seen.quietSeconds += quiet / 1000;
      return;
    }
  }
  async function read(stdout: Readable): Promise<string> {
    let next = 0;
    for await (const chunk of stdout.setEncoding('latin1') as AsyncIterable<string>) {
      seen.lines += chunk.split('\n').length - 1;
      if (seen.lines < next || seen.lines >= pages) continue;
      next = seen.lines + pages / STALLS;
      await stall();
    }
    return '';
  }
  return { read, seen };
}
