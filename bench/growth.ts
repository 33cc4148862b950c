// Whether costs follow the size of the job: npm run bench:growth [PAGES]
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { listedProducts } from '../test/support/listings.js';
import { measure, RXCRAWL, type Cost } from './support/measure.js';

const PAGES = Number(process.argv[2] ?? 8000);
const FILE_MEGABYTES = 500;

let edition = 0;

const linksTo = (paths: string[]): string =>
  paths.map((path) => `<a href="${path}">…</a>`).join('');

const server = createServer(({ url = '', headers }, response) => {
  const [, kind = '', size, page] = url.split('/');
  if (kind === 'files' && size) {
    const megabyte = Buffer.alloc(2 ** 20, edition);
    response.writeHead(200, { 'content-type': 'application/octet-stream' });
    Readable.from(Array.from({ length: FILE_MEGABYTES }, () => megabyte)).pipe(response);
    return;
  }
  // Only one listing page ever changes.
  const etag = `"${page === '7' ? edition : 0}"`;
  if (headers['if-none-match'] === etag) return void response.writeHead(304).end();
  response.writeHead(kind === 'robots.txt' ? 404 : 200, { 'content-type': 'text/html', etag });
  if (kind === 'files') return void response.end(linksTo(['a.bin', 'b.bin']));
  if (!page)
    return void response.end(linksTo(Array.from({ length: Number(size) }, (_, at) => `${at}`)));
  const products = listedProducts(page + etag).map((text) => `<p>${text}.</p>`);
  response.end(`<title>Listing ${page}</title><main>${products.join('')}</main>`);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const home = mkdtempSync(join(tmpdir(), 'rxcrawl-growth-'));

const run = (dir: string, ...args: string[]): Promise<Cost> =>
  measure([...RXCRAWL, ...args, '--dir', join(home, dir)]);

function judge(what: string, figure: number, unit: string, most = Infinity): void {
  const verdict =
    most === Infinity ? '' : ` (at most ${most}: ${figure <= most ? 'met' : 'MISSED'})`;
  console.log(`${what}: ${figure.toFixed(2)} ${unit}${verdict}`);
  if (figure > most) process.exitCode = 1;
}

async function firstSearch(pages: number): Promise<number> {
  await run(`${pages}`, 'crawl', `${origin}/shop/${pages}/`);
  const { cpuSeconds } = await run(`${pages}`, 'search', 'listing');
  judge(`First search, ${pages} listing pages`, cpuSeconds, 's of CPU');
  return cpuSeconds;
}

try {
  const [small, large] = [await firstSearch(PAGES / 10), await firstSearch(PAGES)];
  judge('Ten times the pages', large / small, 'times the CPU', 12);
  edition++;
  await run(`${PAGES}`, 'recrawl', '--all');
  judge(
    'Search after one page changed',
    (await run(`${PAGES}`, 'search', 'listing')).cpuSeconds,
    's of CPU',
    1,
  );
  judge('duplicates', (await run(`${PAGES}`, 'duplicates')).cpuSeconds, 's of CPU');

  await run('files', 'crawl', `${origin}/files/`, '--max-size', '1gb');
  edition++;
  const { megabytes } = await run('files', 'recrawl', '--all');
  judge(`recrawl of two changed ${FILE_MEGABYTES} MB files`, megabytes, 'MB', FILE_MEGABYTES / 2);
} finally {
  server.close();
  rmSync(home, { recursive: true, force: true });
}
