import { of, tap } from 'rxjs';
import { crawl } from '../crawl/crawl.js';
import { FatalError, UsageError } from '../errors.js';
import { folderFrontier } from '../frontier/storage/sqlite.js';
import type { AgentWeb, CrawlCall } from '../mcp/online.js';
import type { EngineOptions } from '../pipeline/settings.js';
import { holdsCrawl, readFolder } from '../store/folder.js';
import { seedEnd } from '../store/seeds.js';
import { pagesCounted } from '../store/shortfall.js';
import { plural } from '../text/format/figures.js';
import { storedSeedUrl } from '../web/http/secret-keeper.js';
import { absoluteUrl, withoutCredentials } from '../web/url/url.js';
import { crawlPipeline, type Choice } from './crawl-pipeline.js';
import { fetchOne, requireSuccess } from './fetch-one.js';
import { FETCH_FLAGS, fetchOptions } from './flags/crawl-flags.js';
import { valuesOf, type Texts, type Values } from './flags/flags.js';
import { flagNotes, heldFlags, withStored } from './flags/stored-flags.js';
import { runOnFolder } from './folder-runs.js';
import { parseSeed } from './input/seed-url.js';
import { prose } from './output/page-view.js';
import { Tally } from './summary/tally.js';
import { verdictOn } from './summary/verdict.js';
import { deadSeeds } from './summary/whole-crawl.js';
import type { Terminal } from './terminal.js';

/** Enough for most manuals, and an end to a site that has none. */
const DEFAULT_PAGES = 1000;
const CREDENTIALS = ['header', 'cookies', 'login', 'field'];

/** Fetches and crawls for an agent, under the user's flags. A page may have told the agent which URL to ask for, so none is trusted. */
export function agentWeb(dir: string, given: Texts, terminal: Terminal): AgentWeb {
  for (const name of CREDENTIALS.filter((each) => given[each]))
    terminal.warn(`--${name} is not used: credentials go to no site that an agent names`);
  const typed = Object.fromEntries(
    Object.entries(given).filter(([name]) => !CREDENTIALS.includes(name)),
  );
  const own = valuesOf(FETCH_FLAGS, typed);
  const choice: Choice = { isNamed: false, file: undefined, typed, seeds: [] };
  const optionsOf = (flags: Values<typeof FETCH_FLAGS>): EngineOptions => ({
    ...fetchOptions(flags, terminal),
    trustsSeeds: false,
  });
  const onePage = { ...optionsOf(own), sitemap: false, maxPages: 1 };
  const usualPages = own['max-pages'] ?? DEFAULT_PAGES;

  async function crawlSite({
    url,
    maxPages = usualPages,
    stop,
    onProgress,
  }: CrawlCall): Promise<string> {
    const seed = parseSeed(url);
    // With one, the folder would take the crawl for a logged-in one.
    if (storedSeedUrl(withoutCredentials(seed)) !== seed)
      throw new UsageError('a URL to crawl may hold no password or token');
    // A seed that is refused or dead would stay in the folder, and fail each later run on it.
    await fetchOne(seed, { ...onePage, render: false }, stop, async (end, page) =>
      requireSuccess(end, page),
    );

    const tally = new Tally();
    let [queued, interrupted] = [0, false];
    let trouble: string | undefined;
    await runOnFolder('crawl', dir, [seed], choice, terminal, async ({ share, stored, facts }) => {
      const flags = withStored(own, { ...heldFlags(stored, typed, true), ...typed });
      const pipeline = crawlPipeline(flags, choice);
      const notes = { ...share.notes, ...flagNotes({ ...stored, ...typed }) };
      const earlier = holdsCrawl(dir) ? readFolder(dir, (db) => pagesCounted(db, share)) : 0;
      const options = pipeline.options({
        ...optionsOf(flags),
        maxPages: earlier + Math.min(maxPages, own['max-pages'] ?? Infinity),
        frontier: folderFrontier(dir, { ...share, notes }),
        until: stop.pipe(tap(() => (interrupted = true))),
        progress: (counts) => onProgress(counts.done, (queued = counts.queued + counts.inFlight)),
      });
      await of(seed)
        .pipe(crawl(pipeline.operator, options))
        .forEach((event) => tally.count(event));

      const ending = { tally, queued, interrupted, isOutOfTime: false };
      const end = readFolder(dir, (db) => seedEnd(db, absoluteUrl(seed)));
      const dead = await deadSeeds([end], dir, tally.hasPages, terminal.warn);
      const verdict = verdictOn({ ...ending, ...facts(ending), deadSeeds: dead });
      if (verdict.trouble) trouble = verdict.line;
      return verdict;
    });
    const figures = tally.figures(dir).join('\n');
    if (trouble) throw new FatalError(`${figures}\n${trouble}`);
    return `${figures}\n${queued > 0 ? `${plural(queued, 'URL')} still queued: the same call carries on.` : 'Done.'}`;
  }

  return {
    maxPages: usualPages,
    crawl: crawlSite,
    async fetch(url, stop) {
      const found = { url, markdown: '' };
      await fetchOne(parseSeed(url), onePage, stop, async (end, page) => {
        requireSuccess(end, page);
        found.url = end;
        found.markdown = await prose('markdown', { ...page, url: end }, {});
      });
      return found;
    },
  };
}
