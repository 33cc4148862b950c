// How quickly `serve` answers on a large crawl. Usage: tsx bench/serve.ts [URLS]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openForWriting } from '../src/store/folder.js';
import { withScratch } from './speed/scratch.js';
import { figure, printTable } from './speed/table.js';
import { CLI, median } from './support/measure.js';

const urls = Number(process.argv[2] ?? 1_000_000);
const middle = Math.floor(urls / 2);
const LIMIT = 600_000;

const VIEWS = {
  'The overview': '/',
  '100 URLs, sorted': '/urls?sort=-bytes',
  'The same, deep in the list': `/urls?sort=url&after=${middle}&from=http://a.test/${middle}`,
  'Filtered by status': '/urls?outcome=4xx',
  'Filtered by text': '/urls?text=777&sort=bytes',
  'Broken links': '/broken',
  'The links to a page that all others link to': '/page?id=1&tab=in',
};

/** Each URL has 20 links, one of them to the first. One URL in a hundred is missing. */
function fill(dir: string): void {
  const folder = openForWriting(dir);
  const links = Array.from({ length: 19 }, (_, at) => `1 + id * ${2 * at + 3} % ${urls}`);
  folder.db.exec(`
    WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${urls})
    INSERT INTO urls (url, host, depth, roles, state, status, content_type, bytes, elapsed_ms, fetched_at, revision)
    SELECT 'http://a.test/' || i, 'http://a.test', length(i), 1, 'fetched', iif(i % 100, 200, 404), 'text/html',
      i * 7919 % 50000, i % 300, 1e12 + i * 10, i FROM n;
    INSERT INTO responses SELECT id, 'OK', '{}', json_array(1, ${links.join()}) FROM urls`);
  folder.close();
}

await withScratch(async (dir) => {
  fill(dir);
  const server = spawn(process.execPath, [CLI, 'serve', '--dir', dir, '--port', '0'], {
    timeout: LIMIT,
  });
  try {
    const origin = String((await once(server.stdout, 'data'))[0]).trim();
    const get = async (path: string): Promise<string> => {
      const response = await fetch(new URL(path, origin));
      if (!response.ok) throw new Error(`${path} answered ${response.status}`);
      return response.text();
    };
    const timed = async (work: () => Promise<unknown>): Promise<number> => {
      const start = performance.now();
      await work();
      return performance.now() - start;
    };
    const whileShows = (path: string, text: string): Promise<number> =>
      timed(async () => {
        while ((await get(path)).includes(text)) await sleep(500);
      });
    const rows: [string, number][] = [
      ['Building the list of URLs', await whileShows('/pulse', 'Reading the crawl')],
      ['Building the index of links', await whileShows('/broken', 'Indexing links')],
    ];
    for (const [name, path] of Object.entries(VIEWS)) {
      const times: number[] = [];
      while (times.length < 3) times.push(await timed(() => get(path)));
      rows.push([name, median(times)]);
    }
    printTable(
      ['What', 'ms'],
      rows.map(([name, time]) => [name, figure(time)]),
    );
  } finally {
    server.kill();
    await once(server, 'close');
  }
  console.log(`browse.db has ${figure(statSync(join(dir, 'browse.db')).size / 1e6)} MB`);
});
