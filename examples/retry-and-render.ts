// Asks for a "slow down" page again through a second proxy, and renders only pages that need a click.
// npx tsx examples/retry-and-render.ts URL PROXY SECOND_PROXY
import { crawl, extractLinks, fetchPage, retryPage } from 'rxcrawl';
import { mergeMap, of, pipe } from 'rxjs';

const [url = '', first, second] = process.argv.slice(2);

const items = pipe(
  fetchPage(),
  retryPage((page) => page.$('h1').text() === 'Slow down' && { after: 1000 }),
  extractLinks(),
  mergeMap(({ $ }) =>
    $('li')
      .toArray()
      .map((item) => $(item).text()),
  ),
);

await of(url)
  .pipe(
    crawl(items, {
      proxy: ({ attempt }) => (attempt ? second : first),
      render: {
        when: (page) => page.$('button.more').length > 0,
        act: (tab) => tab.click('button.more'),
      },
    }),
    mergeMap((event) => event.results),
  )
  .forEach(console.log);
