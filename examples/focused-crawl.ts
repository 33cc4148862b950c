// Looks for pages about tea, best first, with a model that is trained here. Run it again to go on.
// npx tsx examples/focused-crawl.ts URL DIR COUNT
import {
  classifyText,
  crawl,
  extractText,
  fetchPage,
  follow,
  sqliteFrontier,
  trainModel,
} from 'rxcrawl';
import { filter, from, lastValueFrom, map, mergeMap, of, pipe, Subject } from 'rxjs';

const [url = '', dir = 'focused', count = '50'] = process.argv.slice(2);

const EXAMPLES = {
  tea: [
    'green tea leaves',
    'steep oolong in a teapot',
    'sencha and matcha tea',
    'a pot of black tea',
    'brew tea leaves',
  ],
  other: [
    'football league results',
    'bank interest rates',
    'car engine repair',
    'election results',
    'league table rates',
  ],
};
const model = await lastValueFrom(
  from(Object.entries(EXAMPLES)).pipe(
    mergeMap(([label, texts]) => texts.map((text) => ({ label, text }))),
    trainModel(),
  ),
);

/** The chance that a text is about tea. */
function relevance(text: string): number {
  const { category, confidence } = classifyText(model, text);
  return category === 'tea' ? confidence : 1 - confidence;
}

const pipeline = pipe(
  fetchPage(),
  // Priorities are stored with the queue, so a later run goes on in the same order.
  follow(({ $ }) =>
    $('a[href]')
      .toArray()
      .map((a) => ({ url: a.attribs.href ?? '', priority: relevance($(a).text()) })),
  ),
  extractText(),
  filter((page) => relevance(`${page.title} ${page.mainText}`) > 0.5),
  map((page) => page.url),
);

const enough = new Subject<void>();
let found = 0;
await of(url)
  .pipe(
    crawl(pipeline, { frontier: sqliteFrontier(dir), concurrency: 1, until: enough }),
    mergeMap((event) => event.results),
  )
  .forEach((page) => {
    console.log(page);
    if (++found === Number(count)) enough.next();
  });
