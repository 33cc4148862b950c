import { once } from 'node:events';
import { load } from 'cheerio';
import { expect, vi } from 'vitest';
import type { Cli } from './cli.js';

/** What `serve` says while its indexes are behind the crawl. */
const BUSY = /Reading the crawl|to analyse|Indexing links|Not analysed yet|indexing stopped/;
const PATIENCE = { timeout: 30_000, interval: 100 };

/** Runs `serve` on a folder, until each of the paths shows all its texts, and no index is behind. */
export async function expectServed(
  cli: Cli,
  dir: string,
  views: Record<string, string[]>,
): Promise<void> {
  const { child, done } = cli.start('serve', '--dir', dir, '--port', '0');
  try {
    const [address] = await Promise.race([
      once(child.stdout, 'data'),
      done.then(({ stderr }) => Promise.reject(new Error(stderr))),
    ]);
    for (const [path, texts] of Object.entries(views)) {
      await vi.waitFor(async () => {
        const response = await fetch(new URL(path, String(address).trim()));
        const $ = load((await response.text()).replaceAll('><', '> <'));
        const shown = $('body').text().replaceAll(/\s+/g, ' ');
        expect(response.status, `${path}: ${shown}`).toBe(200);
        expect(shown, path).not.toMatch(BUSY);
        for (const text of texts) expect(shown, path).toContain(text);
      }, PATIENCE);
    }
  } finally {
    child.kill('SIGINT');
    await done;
  }
}
