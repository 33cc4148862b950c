import { plural } from '../text/format/figures.js';
import { originOf } from '../web/url/url.js';
import type { PageFacts } from './page-facts.js';
import { isNoindex, type Site } from './site.js';

export interface Evidence {
  readonly site: Site;
  readonly earlier: Site | undefined;
  /** Maps the URL of each page that repeats another's main text to the URL of that other page. */
  readonly originals: ReadonlyMap<string, string>;
}

/** The ways in which a crawl can lack what a rule needs. Each gives the user's advice, or false if nothing is lacking. */
interface Shortfalls {
  /** The rule cannot run. */
  readonly wholly?: (evidence: Evidence) => string | false;
  /** The rule runs, but does not see everything. */
  readonly partly?: (evidence: Evidence) => string | false;
}

const UNFINISHED = 'the crawl has not read every page; finish it, without --depth or --max-pages';

/** A crawl does not follow `<link>` tags, so a page that only they name is not fetched. */
const unfetched =
  (namedBy: (facts: PageFacts) => string | readonly string[] | undefined): Shortfalls['partly'] =>
  ({ site }) => {
    const named = new Set(site.pages.flatMap(({ facts }) => (facts && namedBy(facts)) ?? []));
    const urls = [...named].filter(
      (url) => url.startsWith('http') && site.origins.has(originOf(url)) && !site.at(url),
    );
    return (
      urls.length > 0 &&
      `no link leads to ${plural(urls.length, 'named URL')}, such as ${urls[0]}; crawl with them as seeds`
    );
  };

const NEEDS = {
  canonicals: { partly: unfetched(({ canonical }) => canonical) },
  alternates: { partly: unfetched(({ alternates }) => alternates) },
  'saved pages': {
    wholly: ({ site }) =>
      site.pages.every(({ facts }) => !facts) && 'no page is saved; crawl without --no-save',
    partly({ site }) {
      const unread = site.pages.filter((page) => !page.facts && !isNoindex(page)).length;
      return (
        unread > 0 &&
        `${plural(unread, 'page')} with no readable copy; crawl without --keep or --no-save`
      );
    },
  },
  answers: {
    partly({ site }) {
      const stale = site.urls.filter(({ lastFailure }) => lastFailure !== null);
      const example = `${stale[0]?.url} (${stale[0]?.lastFailure})`;
      return (
        stale.length > 0 &&
        `the last visit failed for ${plural(stale.length, 'URL')}, such as ${example}, so the kept copy was audited; run recrawl --all`
      );
    },
  },
  assets: {
    partly: ({ site }) =>
      !site.hasAssets && 'images, styles and scripts were not fetched; crawl with --assets',
  },
  sitemap: {
    wholly: ({ site }) =>
      site.urls.every(({ isInSitemap }) => !isInSitemap) &&
      'no sitemap was read; if the site has one, crawl with --sitemap',
  },
  'complete crawl': { wholly: ({ site }) => !site.isComplete && UNFINISHED },
  'every page': { partly: ({ site }) => !site.isComplete && UNFINISHED },
  'earlier crawl': {
    wholly: ({ earlier }) => !earlier && 'give an earlier crawl folder with --against',
  },
} satisfies Record<string, Shortfalls>;

export type Need = keyof typeof NEEDS;

/** Whether a rule with these needs can run, and what it will not see. */
export function shortfallsOf(
  needs: readonly Need[],
  evidence: Evidence,
): { readonly canRun: boolean; readonly reasons: readonly string[] } {
  const unmet = (how: keyof Shortfalls): string[] =>
    needs.flatMap((need) => (NEEDS[need] as Shortfalls)[how]?.(evidence) || []);
  const [blocker] = unmet('wholly');
  return { canRun: !blocker, reasons: blocker ? [blocker] : unmet('partly') };
}
