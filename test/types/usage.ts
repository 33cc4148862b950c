// Compiled by types.test.ts against the emitted declarations, and never run.
import {
  crawl,
  extractLinks,
  extractRecords,
  extractText,
  fetchAlso,
  followLinks,
  when,
  type Page,
  fetchPage,
  follow,
  savePage,
  type Link,
  type Task,
} from 'rxcrawl';
import { fakeWeb } from 'rxcrawl/testing';
import { z } from 'zod';
import { filter, from, map, of, pipe, type Observable } from 'rxjs';

type Equal<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): {
  is<Expected>(proof: Equal<Actual, Expected>): void;
};

from(['https://shop.example/'])
  .pipe(
    crawl(
      pipe(
        filter((task) => !task.url.endsWith('.zip')),
        fetchPage(),
        savePage('./pages'),
        extractLinks(),
        map((page) => ({ price: page.$('.price').text() })),
      ),
      { depth: 2, concurrency: 10 },
    ),
  )
  .subscribe((event) => {
    if (event.type === 'fetched') typeOf(event.result).is<{ price: string } | undefined>(true);
    // @ts-expect-error Only a fetched URL has a status.
    else console.log(event.status);
  });

of('https://a.test/')
  .pipe(crawl())
  .subscribe((event) => typeOf(event.results[0]!.links).is<readonly Link[]>(true));

crawl(pipe(fetchPage(), extractLinks(filter((link) => link.url.endsWith('/')))), {
  http: fakeWeb({ 'https://a.test/': { links: ['/b'], latency: 3 }, 'https://a.test/b': {} }),
});

of({ url: 'https://a.test/', data: { page: 1 } })
  .pipe(
    crawl(
      pipe(
        fetchPage(),
        follow(({ data }) => ({ url: '/next', data: { page: (data?.page ?? 0) + 1 } })),
        map(({ data }) => data?.page),
      ),
    ),
  )
  .subscribe((event) => {
    typeOf(event.data).is<{ page: number } | undefined>(true);
    typeOf(event.results).is<readonly (number | undefined)[]>(true);
  });

declare const tasks: Observable<Task<number>>;
tasks.pipe(
  fetchPage(),
  // @ts-expect-error The data of a followed URL has the type of the task's.
  follow(() => ({ url: '/next', data: 'text' })),
);

// @ts-expect-error Links are extracted from a page, not from a task.
crawl(pipe(extractLinks(), fetchPage()));
// @ts-expect-error Nor can a task be saved.
crawl(pipe(savePage('./pages'), fetchPage()));
crawl(
  pipe(
    fetchPage(),
    // @ts-expect-error A page has a file only once it is saved.
    map((page) => page.file),
  ),
);
// @ts-expect-error The engine's own ports are not public.
crawl(map((task) => task.crawl.fetch));

// With no seeds to infer from, a first stage still sees a task.
crawl(
  pipe(
    filter((task) => task.depth < 2),
    fetchPage(),
  ),
);

// A pipeline can state the type of its data itself.
of('https://a.test/')
  .pipe(
    crawl(
      pipe(
        fetchPage<Task<number>>(),
        follow(() => ({ url: '/next', data: 1 })),
      ),
    ),
  )
  .subscribe((event) => typeOf(event.data).is<number | undefined>(true));

// Seeds without data leave it open.
of('https://a.test/')
  .pipe(
    crawl(
      pipe(
        fetchPage(),
        follow(() => ({ url: '/next', data: 1 })),
      ),
    ),
  )
  .subscribe((event) => typeOf(event.data).is<unknown>(true));

// A pipeline can be exported from a package that emits declarations.
export const exported = pipe(fetchPage(), savePage(), extractLinks(), extractText());
export const exportedCrawl = crawl();

// @ts-expect-error A folder's name is no frontier.
crawl(undefined, { frontier: './crawl' });

tasks.pipe(
  fetchPage(),
  follow(({ depth }) => depth < 2 && { url: '/next', json: {}, priority: 1 }),
  extractLinks(map((link) => ({ ...link, data: 1 }))),
  extractLinks(filter((link: Link) => link.url.endsWith('/'))),
  extractLinks((links, page) => links.pipe(map((link) => ({ ...link, data: page.depth })))),
);
tasks.pipe(
  fetchPage(),
  // @ts-expect-error The data of an extracted link has the type of the task's.
  extractLinks(map((link) => ({ ...link, data: 'text' }))),
);
tasks.pipe(
  fetchPage(),
  // @ts-expect-error However the operator is written.
  extractLinks((links) => links.pipe(map((link) => ({ ...link, data: 'text' })))),
);

of('https://a.test/').pipe(crawl({ depth: 1 }));

type Kind = { kind: 'list' } | { kind: 'item'; name: string };
const isItem = (page: Page<Kind>): page is Page<Kind> & { data: { kind: 'item'; name: string } } =>
  page.data?.kind === 'item';

of({ url: 'https://a.test/', data: { kind: 'list' } as Kind }).pipe(
  crawl(
    pipe(
      fetchPage<Kind>(),
      followLinks('a', (link) => ({ data: { kind: 'item', name: link.text() } })),
      when(
        isItem,
        pipe(
          fetchAlso(({ data }) => `/prices/${data.name}`),
          extractRecords(({ data, also }) => [{ name: data.name, price: also.status }], {
            key: 'name',
          }),
          map(({ records }) =>
            typeOf(records).is<readonly { name: string; price: number }[]>(true),
          ),
        ),
      ),
    ),
  ),
);

pipe(
  fetchPage(),
  extractRecords(({ $ }) => ({ price: $('b').text() }), {
    schema: z.object({ price: z.coerce.number() }),
  }),
  map(({ records }) => typeOf(records).is<readonly { price: number }[]>(true)),
);

// @ts-expect-error The key must be one of the fields.
extractRecords(() => ({ sku: 'a' }), { key: 'id' });
