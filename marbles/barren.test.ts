import fc from 'fast-check';
import { checkLinks, crawl, memoryFrontier, recrawl, sqliteFrontier } from 'rxcrawl';
import type { CrawlEvent, RecrawlOptions } from 'rxcrawl';
import { fakeWeb, type FakePage } from 'rxcrawl/testing';
import { lastValueFrom, of, toArray } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { describe, expect, test } from 'vitest';
import { scratch } from '../test/support/scratch.js';

const HOME = 'https://a.test/';
const NOINDEX = '<meta name=robots content=noindex>';
const range = (length: number, from = 0) => Array.from({ length }, (_, at) => from + at);
/** A word that no other number gives. */
const word = (n: number) => `w${String(n).replace(/\d/g, (digit) => 'bakitelomu'[+digit])}`;

type Site = (url: URL) => FakePage | undefined;

/** Runs a crawl to its end, which a limit far above any bound here makes sure of. */
function run(site: Site, options: RecrawlOptions = {}, job = crawl) {
  const http = fakeWeb(({ url }) =>
    url.endsWith('/robots.txt')
      ? undefined
      : { latency: 1, ...(site(new URL(url)) ?? { status: 404 }) },
  );
  const events: CrawlEvent[] = [];
  new TestScheduler(() => {}).run(() => {
    of(HOME)
      .pipe(job(undefined, { http, maxPages: 3000, ...options }))
      .subscribe((event) => events.push(event));
  });
  const asked = http.requests.map(({ url }) => url.slice(HOME.length - 1)).slice(1);
  const count = (pattern: RegExp) => new Set(asked.filter((path) => pattern.test(path))).size;
  return { asked, count, events };
}

const MONTHS =
  'January February March April May June July August September October November December';
const NOW = 2026 * 12;
const calendar =
  (hrefOf: (month: number) => string, monthOf: (url: URL) => number): Site =>
  (url) => {
    if (url.pathname === '/') return { links: [hrefOf(NOW)] };
    if (url.pathname.startsWith('/event')) return { body: word(+url.pathname.slice(7)) };
    const month = monthOf(url);
    const hasEvent = month <= NOW && month > NOW - 24 && month % 2 === 1;
    return {
      body: `<h1>${MONTHS.split(' ')[month % 12]} ${Math.floor(month / 12)}</h1><p>Made at 12:${10 + (month % 50)}:00`,
      links: [hrefOf(month - 1), hrefOf(month + 1), ...(hasEvent ? [`/event/${month}`] : [])],
    };
  };
const [yearOf, ofYear] = [
  (month: number) => Math.floor(month / 12),
  (month: number) => (month % 12) + 1,
];
const byOffset = calendar(
  (month) => `/cal?offset=${month - NOW}`,
  ({ searchParams }) => NOW + Number(searchParams.get('offset')),
);

const FACETS = ['colour', 'size', 'brand', 'cloth', 'cut'];
const valueOf = (product: number, facet: number) =>
  word((product * (facet + 1) + (product >> facet)) % 5);
const shop: Site = ({ pathname, searchParams: query }) => {
  if (pathname.startsWith('/product')) return { body: word(1000 + Number(pathname.slice(9))) };
  const page = Number(query.get('page') ?? 1);
  const fitting = range(200).filter((n) =>
    FACETS.every((name, at) => [null, valueOf(n, at)].includes(query.get(name))),
  );
  const shown = fitting.slice(10 * page - 10, 10 * page);
  function withParam(name: string, value: string) {
    const next = new URLSearchParams(query);
    next.delete('page');
    next.set(name, value);
    next.sort();
    return `/?${next}`;
  }
  return {
    body: `<p>${fitting.length} results</p>${shown.map((n) => `<li>${word(1000 + n)}`).join('')}`,
    links: [
      ...FACETS.flatMap((name) => range(5).map((value) => withParam(name, word(value)))),
      ...shown.map((n) => `/product/${n}`),
      ...(fitting.length > 10 * page ? [withParam('page', `${page + 1}`)] : []),
    ],
  };
};

describe('a crawl ends by itself on', () => {
  test.each<[string, Site]>([
    [
      'paths',
      calendar(
        (m) => `/cal/${yearOf(m)}/${ofYear(m)}/`,
        ({ pathname }) => +pathname.split('/')[2] * 12 + +pathname.split('/')[3] - 1,
      ),
    ],
    [
      'a year and a month',
      calendar(
        (m) => `/cal?y=${yearOf(m)}&m=${ofYear(m)}`,
        ({ searchParams: q }) => +q.get('y')! * 12 + +q.get('m')! - 1,
      ),
    ],
    ['an offset', byOffset],
  ])('a calendar by %s, with all its events', (_, site) => {
    const { asked, count } = run(site);
    expect(count(/event/)).toBe(12);
    expect(asked.length).toBeLessThan(400);
  });

  test('facets, with every product', () => {
    const { asked, count, events } = run(shop);
    expect(count(/product/)).toBe(200);
    expect(asked.length).toBeLessThan(700);
    expect(new Set(events.map(({ url }) => url)).size).toBe(events.length);
  });

  test.each<[string, (chosen: string[]) => string]>([
    ['in the order of choosing', (chosen) => chosen.join('/')],
    ['in a fixed order', (chosen) => chosen.toSorted().join('/')],
    ['each as a name and a value', (chosen) => chosen.toSorted().join('/').replaceAll('-', '/')],
  ])('facets in the path, %s, with every product', (_, pathOf) => {
    const { asked, count } = run((url) => {
      const pairs = [...url.pathname.matchAll(/([a-z]+)[-/](w[a-z])\b/g)];
      const query = new URLSearchParams([
        ...pairs.map((pair) => pair.slice(1)),
        ...url.searchParams,
      ]);
      const page = shop(
        new URL(`${url.pathname.startsWith('/product') ? url.pathname : '/'}?${query}`, url),
      )!;
      const links = (page.links ?? []).map((link) => {
        if (link.startsWith('/product')) return link;
        const next = new URLSearchParams(link.slice(2));
        const names = new Set([...query.keys(), ...next.keys()].filter((name) => name !== 'page'));
        const path = pathOf([...names].map((name) => `${name}-${next.get(name)}`));
        return `/shop/${path}${next.has('page') ? `?page=${next.get('page')}` : ''}`;
      });
      return { ...page, links };
    });
    expect(count(/product/)).toBe(200);
    expect(asked.length).toBeLessThan(700);
  });

  test.each([
    ['paths', (n: number) => `/p${n}?`],
    ['queries', (n: number) => `/item?id=${n}&`],
  ])('a session id that is new on each page, with pages as %s', (_, hrefOf) => {
    let session = 0;
    const { asked } = run(({ pathname, searchParams }) => {
      const n = Number(searchParams.get('id') ?? pathname.slice(2));
      const links = [0, 1, n + 1, n + 2].filter((each) => each < 60);
      session++;
      return { body: word(n), links: links.map((each) => `${hrefOf(each)}zk=x${word(session)}`) };
    });
    expect(range(60).filter((n) => !asked.some((path) => path.startsWith(hrefOf(n))))).toEqual([]);
    expect(asked.length).toBeLessThan(300);
  });

  test.each(['/list?page=', '/list/page/'])(
    'a pager at %s that offers more after its last item',
    (start) => {
      const { asked, count } = run(({ href, pathname }) => {
        if (pathname.startsWith('/item')) return { body: word(+pathname.slice(6)) };
        const page = Number(/\d+$/.exec(href)?.[0] ?? 0);
        return {
          body: `<h1>Page ${page}</h1>`,
          links: [`${start}${page + 1}`, ...(page < 30 ? [`/item/${page}`] : [])],
        };
      });
      expect(count(/item/)).toBe(30);
      expect(asked.length).toBeLessThan(400);
    },
  );

  test('one page that is served at any path', () => {
    const links = ['about/', 'shop/', 'news/', 'help/', 'team/', 'jobs/index.html'];
    const { asked } = run(({ pathname }) => ({ body: `You are at ${pathname}`, links }));
    expect(asked.length).toBeLessThan(200);
  });
});

test('parameters that only track are dropped from the start, unless they are wanted', () => {
  const links = ['/a?utm_source=x&fbclid=y', '/a;jsessionid=1F', '/a', '/b?id=1&gclid=z'];
  const site: Site = ({ pathname }) => (pathname === '/' ? { links } : {});
  expect(run(site).asked).toEqual(['/', '/a', '/b?id=1']);
  expect(run(site, { always: [/gclid/] }).asked).toContain('/b?id=1&gclid=z');
});

test('a pattern matches a URL however its letters are escaped', () => {
  const site: Site = () => ({ links: ['/%73ecret', '/open'] });
  expect(run(site, { exclude: [/secret/] }).asked).toEqual(['/', '/open']);
  expect(run(site, { include: [/secret/] }).asked).toEqual(['/', '/%73ecret']);
});

test.each([
  ['whose `p` names a project', (n: number) => `/git?p=tea&a=log&h=${word(n)}`],
  ['of revisions', (n: number) => `/log?id=${String(n).padStart(40, 'f')}`],
])('views %s are no list of pages, and are soon parked', (_, hrefOf) => {
  expect(run(() => ({ links: range(60).map(hrefOf) })).count(/log/)).toBeLessThan(30);
});

test('within a depth, URLs with fewer parameters go first', () => {
  const { asked } = run(
    ({ pathname }) => ({ links: pathname === '/' ? ['/a?x=1&y=2', '/b?x=1', '/c'] : [] }),
    { concurrency: 1 },
  );
  expect(asked).toEqual(['/', '/c', '/b?x=1', '/a?x=1&y=2']);
});

describe('every page is still fetched of', () => {
  const listed =
    (name: string, total: number, pageOf: (n: number) => FakePage | undefined): Site =>
    ({ searchParams }) =>
      searchParams.has(name)
        ? pageOf(Number(searchParams.get(name)))
        : { links: range(total, 1).map((n) => `/p?${name}=${n}`) };
  const pager =
    (total: number, head = ''): Site =>
    ({ searchParams }) => {
      const page = Number(searchParams.get('page'));
      return {
        body: `${page ? head : ''}<li>${word(page)}`,
        links: page < total ? [`/?page=${page + 1}`] : [],
      };
    };

  test.each<[string, Site, number]>([
    ['a long pager', pager(600), 600],
    ['a pager that says noindex', pager(150, NOINDEX), 150],
    [
      'stories that only `sid` tells apart',
      listed('sid', 800, (n) => ({ body: `Story ${n}` })),
      800,
    ],
    [
      'pages that differ only in a price',
      listed('sku', 500, (n) => ({ body: `Tea <b>$${n}.99</b>` })),
      500,
    ],
    [
      'ids whose first twelve are missing',
      listed('id', 300, (n) => (n > 12 ? { body: word(n) } : undefined)),
      300,
    ],
    [
      'a staging site',
      (url) => {
        const page = listed('id', 50, (n) => ({ body: word(n) }))(url)!;
        return { ...page, body: NOINDEX + (page.body ?? '').toString() };
      },
      50,
    ],
  ])('%s', (_, site, total) => expect(run(site).count(/\?/)).toBe(total));

  const dayOf = (n: number) => new Date(Date.UTC(2026, 0, n)).toISOString().slice(0, 10);
  test.each<[string, (n: number) => string, string]>([
    ['a wiki that links to unwritten articles', (n) => `/wiki?id=${word(n)}`, NOINDEX],
    ['a shop with withdrawn products', (n) => `/index.php?route=product&id=${n}`, NOINDEX],
    ['days without events', (n) => `/day?date=${dayOf(n)}`, 'No events'],
    ['months without posts', (n) => `/log?year=${yearOf(24_000 + n)}&month=${ofYear(n)}`, 'None'],
    ['threads whose first page has two names', (n) => `/thread/${word(n)}?page=1`, 'The same'],
  ])('%s', (_, hrefOf, filler) => {
    const hrefs = range(240).map(hrefOf);
    const links = [...hrefs.map((href) => href.split('?')[0]), ...hrefs];
    const { count } = run(({ pathname, search }) => {
      const n = hrefs.indexOf(pathname + search);
      return pathname === '/' ? { links } : { body: n % 80 === 70 ? word(1000 + n) : filler };
    });
    expect(count(/\?/)).toBe(240);
  });

  test('a finite site with look-alikes and gaps of up to 60, that has text of its own', () => {
    const section = fc.record({
      href: fc.constantFrom('?id=', '?page=', 'list?cat=7&start=', 'n/'),
      isChain: fc.boolean(),
      gapIs: fc.constantFrom('missing', 'empty', 'a copy', 'hidden'),
      runs: fc.array(fc.record({ gap: fc.nat(60), pages: fc.integer({ min: 1, max: 8 }) }), {
        minLength: 1,
        maxLength: 3,
      }),
      alikes: fc.subarray(['print=1', 'sort=name', 'replytocom=7']),
    });
    fc.assert(
      fc.property(fc.array(section, { minLength: 1, maxLength: 3 }), (sections) => {
        const pages = new Map<string, FakePage>();
        const [index, real]: string[][] = [[], []];
        for (const [at, { href, isChain, gapIs, runs, alikes }] of sections.entries()) {
          const copy = gapIs === 'hidden' && !isChain ? NOINDEX : 'The same';
          const isReal = runs.flatMap(({ gap, pages }) => [
            ...Array(gap).fill(false),
            ...Array(pages).fill(true),
          ]);
          const pathOf = (n: number) => `/s${word(at)}/${href}${n}`;
          for (const [n, hasText] of isReal.entries()) {
            const others = alikes.map(
              (each) => pathOf(n) + (href.includes('?') ? '&' : '?') + each,
            );
            const next = isChain && n + 1 < isReal.length ? [pathOf(n + 1)] : [];
            const body = hasText
              ? word(1000 * at + n)
              : gapIs === 'empty'
                ? `Nothing on page ${n}`
                : copy;
            const page = { body, links: [...next, ...others] };
            if (hasText || isChain || gapIs !== 'missing')
              for (const path of [pathOf(n), ...others]) pages.set(path, page);
            if (hasText) real.push(pathOf(n));
            if (n === 0 || !isChain) index.push(pathOf(n));
          }
        }
        pages.set('/', { links: index });
        const { asked } = run(({ pathname, search }) => pages.get(pathname + search));
        expect(real.filter((path) => !asked.includes(path))).toEqual([]);
      }),
      { numRuns: 25 },
    );
  });
});

/** A wiki of 40 articles, each with a history that says noindex and leads to more of the kind. */
const wiki =
  (isOpen = () => false): Site =>
  ({ pathname, searchParams: query }) => {
    if (pathname === '/') return { links: range(40).map((n) => `/wiki/${word(n)}`) };
    const title = query.get('title');
    if (!title)
      return {
        body: `On ${word(pathname.length)}${pathname.slice(6)}`,
        links: [`/w?title=${pathname.slice(6)}&action=history`],
      };
    if (isOpen()) return { body: `The history of x${title}` };
    return {
      body: NOINDEX,
      links: query.has('diff') ? [] : range(9).map((n) => `/w?title=${title}&diff=${word(n)}`),
    };
  };

test('`always` takes a parked shape in, also in a later run', () => {
  const frontier = memoryFrontier();
  const first = run(wiki(), { frontier });
  expect(first.count(/history/)).toBeLessThan(15);
  expect(
    first.events.filter((event) => event.type === 'skipped' && event.reason === 'barren'),
  ).not.toEqual([]);
  expect(
    first.count(/history/) + run(wiki(), { frontier, always: [/history/] }).count(/history/),
  ).toBe(40);
});

test('what was learned is stored, so a crawl in short runs ends too', () => {
  const dir = scratch();
  const runs = range(12, 1).map((n) =>
    run(byOffset, { frontier: sqliteFrontier(dir), maxPages: 40 * n }),
  );
  expect(runs.at(-1)!.asked).toEqual([]);
  expect(runs.reduce((sum, { count }) => sum + count(/event/), 0)).toBe(12);
});

test('a recrawl only samples what was barren, and one good sample brings all of it back', () => {
  const frontier = sqliteFrontier(scratch());
  let isOpen = false;
  const site = wiki(() => isOpen);
  run(site, { frontier });
  const again = () => run(site, { frontier, all: true }, recrawl);
  const quiet = again();
  expect(quiet.count(/wiki/)).toBe(40);
  expect(quiet.count(/\?/)).toBeLessThan(8);
  isOpen = true;
  expect(Math.max(again().count(/history/), again().count(/history/))).toBe(40);
});

test('a link check tests every link of a real page, and few of a barren one', async () => {
  const http = fakeWeb(({ url }) => (url.endsWith('.txt') ? undefined : wiki()(new URL(url))));
  const links = await lastValueFrom(of(HOME).pipe(checkLinks({ http }), toArray()));
  const tested = (part: string) =>
    links.filter(({ url, verdict }) => url.includes(part) && verdict === 'ok');
  expect(tested('history')).toHaveLength(40);
  expect(tested('diff').length).toBeLessThan(30);
});
