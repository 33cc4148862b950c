import { cpSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openCatalog } from '../../src/serve/catalog/catalog.js';
import { Cataloguer } from '../../src/serve/catalog/cataloguer.js';
import { detailsById } from '../../src/serve/catalog/details.js';
import { GROUPS } from '../../src/serve/catalog/filters.js';
import { brokenView } from '../../src/serve/views/broken.js';
import { overviewView } from '../../src/serve/views/overview.js';
import { TABS } from '../../src/serve/views/page-tabs.js';
import { urlsView } from '../../src/serve/views/urls.js';
import type { Sources } from '../../src/serve/views/view.js';
import { REMEDIES } from '../../src/terminal/hints.js';
import { markup } from '../../src/text/format/markup.js';
import { rxcrawl } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { links, redirect, reply, serve, type Route } from '../support/server.js';

const PATHS = ['/a', '/b', '/c', '/d'];
const path = fc.constantFrom(...PATHS, '/dead', '/lost');
const answer = fc.oneof(
  fc.record({ to: path, status: fc.constantFrom(301, 302, 302) }),
  fc.record({ status: fc.constantFrom(404, 500, 403) }),
  fc.record({ linked: fc.subarray([...PATHS, '/dead']), word: fc.constantFrom('tea', 'cup') }),
  fc.constant({ linked: [], word: 'tea' }),
);
const step = fc.record({
  changes: fc.array(fc.tuple(fc.constantFrom(...PATHS), answer), { minLength: 1, maxLength: 2 }),
  command: fc.oneof(
    { weight: 4, arbitrary: fc.constant('recrawl --all') },
    {
      weight: 1,
      arbitrary: fc.constantFrom('crawl --retry-failed', 'recrawl --all --max-pages 2'),
    },
  ),
  isWatched: fc.constantFrom(true, true, false),
});

interface Answer {
  to?: string;
  status?: number;
  linked?: readonly string[];
  word?: string;
}

const routeOf = ({ to, status, linked = [], word }: Answer): Route =>
  to ? redirect(to, status) : status ? reply(status) : `<p>Some ${word}.</p>${links(...linked)}`;

/** Brings a folder's indexes up to date, as `serve` does, and gives its lists. */
async function listsOf(dir: string) {
  const catalog = openCatalog(dir);
  try {
    const cataloguer = new Cataloguer(catalog);
    while ([cataloguer.list(), cataloguer.link()].includes(true));
    for (let pass = 0; pass < 3; pass++) cataloguer.compare();
    const background = { needLinks() {}, analysis: { categories: [] } };
    const sources = { dir, catalog, background, remedies: REMEDIES } as unknown as Sources;
    const at = (query = '') => new URL(`http://localhost/?${query}`);
    const views = [
      overviewView(sources),
      brokenView(sources, at()),
      ...['', ...Object.keys(GROUPS)].map((kind) => urlsView(sources, at(`kind=${kind}`))),
      ...catalog
        .ids('SELECT id FROM crawl.urls')
        .map((id) => TABS.in[1](sources, detailsById(catalog, id)!, at())),
    ];
    const found = await rxcrawl(['search', 'tea', '--dir', dir, '--format', 'jsonl']);
    return [
      ...(await Promise.all(views.map(async (view) => markup`${(await view).body}`.html))),
      found
        .lines()
        .map(({ url, duplicates }) => `${String(url)} ${Number(duplicates)}`)
        .toSorted(),
    ];
  } finally {
    catalog.close();
  }
}

const numRuns = Number(process.env.MODEL_RUNS ?? 6);

test(
  'after any crawls and recrawls, each list equals that of a fresh index',
  { timeout: numRuns * 30_000 },
  () =>
    fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 4 }), async (steps) => {
        const routes: Record<string, Route> = { '/': links(...PATHS) };
        for (const each of PATHS) routes[each] = routeOf({ linked: [], word: 'tea' });
        const site = await serve(routes);
        const [dir, fresh] = [join(scratch(), 'crawl'), scratch()];
        const run = (...args: string[]) =>
          rxcrawl([...args, '--dir', dir, '--retries', '0', '--outage-wait', '0s', '--force']);
        expect((await run('crawl', site.origin)).code).toBe(0);
        await listsOf(dir);
        for (const { changes, command, isWatched } of steps) {
          for (const [each, next] of changes) routes[each] = routeOf(next);
          expect((await run(...command.split(' '))).code).not.toBe(2);
          if (isWatched) await listsOf(dir);
        }
        cpSync(dir, fresh, {
          recursive: true,
          filter: (file) => !/(browse|library)\.db/.test(file),
        });
        expect(await listsOf(dir)).toEqual(await listsOf(fresh));
      }),
      { numRuns, endOnFailure: true },
    ),
);
