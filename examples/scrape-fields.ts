// Scrapes the demo shop's prices: npx tsx examples/scrape-fields.ts
import { crawl, extractLinks, fetchPage } from 'rxcrawl';
import { filter, map, mergeMap, of, pipe } from 'rxjs';
import { serveDemo } from './demo/server.js';

const site = await serveDemo();

await of(`${site.url}shop/`)
  .pipe(
    crawl(
      pipe(
        fetchPage(),
        extractLinks(),
        // The shop's index has no price. Its links are followed all the same.
        filter((page) => page.$('.price').length > 0),
        map((page) => ({ name: page.$('h1').text(), price: page.$('.price').text() })),
      ),
    ),
    mergeMap((event) => event.results),
  )
  .forEach((product) => console.log(JSON.stringify(product)));

site.close();
