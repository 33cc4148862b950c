import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './scratch.js';
import { file, reply, serve } from './server.js';

/** A site for examples/shop.ts, whose listings overlap, and a folder that holds only that file. */
export async function shopAndFile(pages: number) {
  const shop = { onRequest: () => {}, priceOf: (n: number): unknown => n + 0.5 };
  const site = await serve({
    '*'(request, response) {
      shop.onRequest();
      const n = Number(/\d+/.exec(request.url!)?.[0] ?? 0);
      if (request.url!.startsWith('/prices'))
        return file('application/json', JSON.stringify(shop.priceOf(n)))(request, response);
      if (request.url!.endsWith('html')) return reply(200, `<h1>Tea${n}</h1>`)(request, response);
      const teas = Array.from(
        { length: 10 },
        (_, at) => `<li class=tea><a href=/${10 * n + at}.html>`,
      );
      const again = '<li class=tea><a href=/featured/0.html></li>';
      const next = n + 1 < pages ? `<a class=next href=/list/${n + 1}>` : '';
      return reply(200, teas.join('') + again + next)(request, response);
    },
  });
  const cwd = scratch();
  copyFileSync('examples/shop.ts', join(cwd, 'shop.ts'));
  const all = Array.from({ length: 10 * pages }, (_, n) => ({ name: `Tea${n}`, price: n + 0.5 }));
  return Object.assign(shop, site, { cwd, all });
}

export const fieldsIn = (ran) =>
  ran
    .lines()
    .flatMap(({ fields }) => fields ?? [])
    .sort((a, b) => a.price - b.price);
