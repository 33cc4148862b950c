import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { file, links, redirect, reply, type Route } from '../test/support/server.js';

const TOPICS = {
  tea: 'Steep the leaves in hot water, then pour the brew from the pot into a warm cup.',
  birds: 'The flock leaves its nests at dawn, and each wing beats over the marsh and the reeds.',
};
type Topic = keyof typeof TOPICS;

/** Examples to train a model on, as JSON Lines. */
export const EXAMPLES = Object.entries(TOPICS)
  .flatMap(([label, text]) =>
    [0, 1, 2, 3, 4, 5].map((skipped) => ({
      label,
      text: text.split(' ').slice(skipped).join(' '),
    })),
  )
  .map((example) => `${JSON.stringify(example)}\n`)
  .join('');

const article = (title: string, topic: Topic, news: string, ...hrefs: string[]): string =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>
  <meta name="description" content="About ${title}"><link rel="stylesheet" href="/style.css">
  <nav>${links('/', ...hrefs)}</nav>
  <main><h1>${title}</h1><p>${TOPICS[topic]}</p><p>${news}</p></main>`;

const PRICES = ['four', 'five', 'six'];
const CHAPTERS = [1, 2, 3, 4, 5, 6, 7, 8];

/** A page of each kind that a crawl stores. The chapters are a chain, so a page limit cuts it. */
function routesOf(edition: number): Record<string, Route> {
  const assam = article('Assam', 'tea', 'It is malty, strong and dark, and takes milk well.');
  const chapters = CHAPTERS.map((n) => [
    `/chapter/${n}`,
    article(
      `Chapter ${n}`,
      n % 2 ? 'tea' : 'birds',
      `Part ${n} has ${n * 11} notes, ${n * 13} maps and ${n * 17} tables.`,
      ...(n < CHAPTERS.length ? [`/chapter/${n + 1}`] : ['/private/late', '/excluded/late']),
    ),
  ]);
  const pages = ['/oolong', '/assam', '/assam?copy', '/heron', '/茶', '/logo.png', '/chapter/1'];
  const troubles = ['/moved', '/missing', '/dropped', '/private/early', '/excluded/early'];
  const price = `A tin costs ${PRICES[edition]} pounds at the market this year.`;
  return {
    '/robots.txt': file('text/plain', 'User-agent: *\nDisallow: /private/\n'),
    '/': article('Home', 'tea', 'All that we know is listed on this page.', ...pages, ...troubles),
    '/oolong': article('Oolong', 'tea', price, ...(edition > 0 ? ['/egret'] : [])),
    '/assam': assam,
    '/assam?copy': assam,
    '/heron': edition > 0 ? reply(404) : article('Heron', 'birds', 'It stands still to fish.'),
    '/egret': article('Egret', 'birds', 'It is white all over, with long black legs.'),
    [encodeURI('/茶')]: article('绿茶', 'tea', '龙井是杭州出产的一种绿茶，春天采摘。'),
    '/moved': redirect('/wren', 301),
    '/wren': article('Wren', 'birds', 'It is very small and sings very loudly.'),
    '/dropped': (request) => request.socket.destroy(),
    '/style.css': file('text/css', 'body { color: green }'),
    '/logo.png': file(
      'image/png',
      Uint8Array.from({ length: 256 }, (_, byte) => byte),
    ),
    ...Object.fromEntries(chapters),
  };
}

/** Flags that a crawl must remember, for it to carry on to the same pages. */
export const FLAGS = ['--assets', '--exclude', 'excluded', '--retries', '0', '--select', 'name=h1'];

export type Site = Awaited<ReturnType<typeof startSite>>;

/** Edition 1 changes a page, adds one and removes one. Edition 2 changes the first again. */
export async function startSite() {
  const server = createServer((request, response) => {
    const path = request.url!;
    if (path === site.stall?.path) return site.stall.onRequest();
    if (path !== '/robots.txt') site.requested.push(origin + path);
    const route = routesOf(site.edition)[path] ?? reply(404);
    if (typeof route !== 'string') return void route(request, response);
    const etag = `"${createHash('sha256').update(route).digest('hex')}"`;
    const isSame = request.headers['if-none-match'] === etag;
    reply(isSame ? 304 : 200, isSame ? '' : route, { etag })(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const site = {
    origin,
    edition: 0,
    /** The URLs that were answered, without robots.txt. */
    requested: [] as string[],
    /** A path that gets no answer, so that a crawl can be interrupted with a request in flight. */
    stall: undefined as { path: string; onRequest(): void } | undefined,
    close: (): void => server.close().closeAllConnections(),
  };
  return site;
}
