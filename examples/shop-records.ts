// Scrapes a shop's list and detail pages, and keeps each product once, however often it is killed.
// npx tsx examples/shop-records.ts URL DIR
import { mkdirSync, writeFileSync } from 'node:fs';
import { crawl, fetchPage, follow, sqliteFrontier, type Link, type Page, type Task } from 'rxcrawl';
import { filter, map, of, pipe, tap } from 'rxjs';

interface Listed {
  readonly sku: string;
  readonly shelf: string;
}

interface Product extends Listed {
  readonly name: string;
  readonly price: number;
}

const [url = '', dir = 'shop'] = process.argv.slice(2);
mkdirSync(`${dir}/products`, { recursive: true });

/** A list page leads to its products, with what it knows of them, and to the next list page. */
function linksOf({ $ }: Page<Listed>): (Link<Listed> | string | undefined)[] {
  const products = $('a[data-sku]')
    .toArray()
    .map(({ attribs }) => {
      const { href = '', 'data-sku': sku = '' } = attribs;
      return { url: href, key: sku, data: { sku, shelf: $('h1').text() } };
    });
  return [...products, $('a[rel=next]').attr('href')];
}

const productOf = ({ $, data, status }: Page<Listed>): Product | undefined =>
  data && status === 200
    ? { ...data, name: $('h1').text(), price: Number($('.price').text()) }
    : undefined;

const pipeline = pipe(
  fetchPage<Task<Listed>>(),
  follow(linksOf),
  map(productOf),
  filter((product) => product !== undefined),
  // A sink inside the pipeline runs at least once, so it writes by key: a repeat does no harm.
  tap((product) =>
    writeFileSync(
      `${dir}/products/${encodeURIComponent(product.sku)}.json`,
      JSON.stringify(product),
    ),
  ),
);

await of(url)
  .pipe(crawl(pipeline, { frontier: sqliteFrontier(dir) }))
  .forEach((event) => event.results.forEach(({ name }) => console.log(name)));
