import { crawl } from 'rxcrawl';
import { of } from 'rxjs';

const [seed = 'http://127.0.0.1:8642/'] = process.argv.slice(2);

of(seed)
  .pipe(crawl())
  .subscribe((event) => console.log(event.type, event.url));
