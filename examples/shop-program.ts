import { crawl, readRecords, sqliteFrontier } from 'rxcrawl';
import { of } from 'rxjs';
import shop from './shop.js';

const [seed = 'http://127.0.0.1:8642/shop/', dir = 'teas'] = process.argv.slice(2);

await of(seed)
  .pipe(crawl(shop, { frontier: sqliteFrontier(dir) }))
  .forEach((event) => console.log(event.type, event.url));

await readRecords(dir).forEach(({ fields }) => console.log(fields));
