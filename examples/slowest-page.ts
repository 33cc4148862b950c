import { crawl, extractLinks } from 'rxcrawl';
import { map, mergeMap, of, pipe, reduce } from 'rxjs';
import { timedFetch } from './timed-fetch.js';

const [seed = 'http://127.0.0.1:8642/'] = process.argv.slice(2);

const times = pipe(
  timedFetch(),
  extractLinks(),
  map((page) => page.elapsed),
);

of(seed)
  .pipe(
    crawl(times),
    mergeMap((event) => event.results),
    reduce((longest, time) => Math.max(longest, time), 0),
  )
  .subscribe((longest) => console.log(`The slowest page took ${longest} ms`));
