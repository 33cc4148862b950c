import { text } from 'node:stream/consumers';
import { rxcrawl } from './cli.js';
import { scratch } from './scratch.js';
import { reply, serve, type Handler } from './server.js';

const PER_PAGE = 3;
export const BY_SKU = '--each li --select sku=b --select price=i --key sku'.split(' ');

/** A webhook that answers with its `status`, and keeps the messages that it took. */
export async function webhook() {
  const hook = { status: 200, messages: [], onPost: () => {}, url: '', changes: () => [] };
  const server = await serve({
    '*': async (request, response) => {
      const message = JSON.parse(await text(request));
      if (hook.status === 200) hook.messages.push(message);
      hook.onPost();
      response.writeHead(hook.status).end();
    },
  });
  hook.url = `${server.origin}/hook/SECRET`;
  hook.changes = () => hook.messages.flatMap(({ changes }) => changes);
  return hook;
}

/** Serves a shop's `items`, three to a page. */
export const listing =
  (shop): Handler =>
  (request, response) => {
    shop.onRequest?.();
    const { priceTag = 'i' } = shop;
    const page = Number(/\d+$/.exec(request.url)?.[0] ?? 0);
    const rows = shop.items
      .slice(page * PER_PAGE, (page + 1) * PER_PAGE)
      .map(([sku, price]) => `<li><b>${sku}</b> <${priceTag}>${price}</${priceTag}>`);
    const hasNext = shop.items.length > (page + 1) * PER_PAGE;
    const next = hasNext ? `<a href="/page/${page + 1}">Next</a>` : '';
    const status = shop.isDown || (page > 0 && rows.length === 0) ? 404 : 200;
    reply(status, `<title>Teas</title><ul>${rows.join('')}</ul>${next}`)(request, response);
  };

/** A shop that has been scraped once by key. */
export async function watchedShop(items: [sku: string, price: string][]) {
  const shop = { items, isDown: false, priceTag: 'i', onRequest: () => {} };
  const site = await serve({
    '*': listing(shop),
  });
  const [cwd, hook] = [scratch(), await webhook()];
  const run = (...args: string[]) => rxcrawl(args, { cwd });
  await run('crawl', site.origin, ...BY_SKU);
  const notifying = ['recrawl', '--all', '--notify', hook.url];
  return { shop, site, cwd, hook, run, notifying, again: (...more) => run(...notifying, ...more) };
}
