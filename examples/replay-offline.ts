// Runs a pipeline on a crawl that is already stored, with no request. Edit it, and run it again.
// rxcrawl crawl URL --dir DIR, and then: npx tsx examples/replay-offline.ts URL DIR
import { extractLinks, fetchPage, iterate, replay } from 'rxcrawl';
import { filter, map, pipe } from 'rxjs';

const [url = '', dir = 'crawl'] = process.argv.slice(2);

const headings = pipe(
  fetchPage(),
  extractLinks(),
  filter((page) => page.status === 200),
  map((page) => ({ path: new URL(page.url).pathname, heading: page.$('h1').text() })),
);

for await (const event of iterate(url, headings, { http: replay(dir) })) {
  for (const result of event.results) console.log(JSON.stringify(result));
}
