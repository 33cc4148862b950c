import { crawl, extractLinks, fetchPage } from 'rxcrawl';
import { filter, map, mergeMap, of, pipe } from 'rxjs';

const [seed = 'http://127.0.0.1:8642/'] = process.argv.slice(2);

const products = pipe(
  fetchPage(),
  extractLinks(),
  filter((page) => page.$('.price').length > 0),
  map((page) => ({ name: page.$('h1').text(), price: page.$('.price').text() })),
);

of(seed)
  .pipe(
    crawl(products, { depth: 2 }),
    mergeMap((event) => event.results),
  )
  .subscribe(console.log);
