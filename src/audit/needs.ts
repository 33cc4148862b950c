import type { Remedy } from '../errors.js';
import { plural } from '../text/format/figures.js';
import { originOf } from '../web/url/url.js';
import { unseenOrphans } from './comparison.js';
import type { PageFacts } from '../web/html/page-facts.js';
import { isNoindex, type Site } from './site.js';

export interface Evidence {
  readonly site: Site;
  readonly earlier: Site | undefined;
  /** Maps the URL of each page that repeats another's main text to the URL of that other page. */
  readonly originals: ReadonlyMap<string, string>;
}

/** What a crawl lacks for a rule. */
export interface Shortfall {
  readonly reason: string;
  readonly remedy?: Remedy;
  /** The rule cannot run. Otherwise it runs, but does not see everything. */
  readonly stopsRule?: boolean;
}

type Test = (evidence: Evidence) => Shortfall | false;

const UNFINISHED = { reason: 'the crawl has not read every page', remedy: 'wholeCrawl' } as const;

/** A crawl does not follow `<link>` tags, so a page that only they name is not fetched. */
const unfetched =
  (namedBy: (facts: PageFacts) => string | readonly string[] | undefined): Test =>
  ({ site }) => {
    const named = new Set(site.pages.flatMap(({ facts }) => (facts && namedBy(facts)) ?? []));
    const urls = [...named].filter(
      (url) => url.startsWith('http') && site.origins.has(originOf(url)) && !site.at(url),
    );
    const reason = `no link leads to ${plural(urls.length, 'named URL')}, such as ${urls[0]}; crawl with them as seeds`;
    return urls.length > 0 && { reason };
  };

export const NEEDS = {
  canonicals: unfetched(({ canonical }) => canonical),
  alternates: unfetched(({ alternates }) => alternates),
  'saved pages'({ site }) {
    if (site.pages.every(({ facts }) => !facts))
      return { reason: 'no page is saved', remedy: 'savePages', stopsRule: true };
    const unread = site.pages.filter((page) => !page.facts && !isNoindex(page)).length;
    const reason = `${plural(unread, 'page')} with no readable copy`;
    return unread > 0 && { reason, remedy: 'savePages' };
  },
  answers({ site }) {
    const stale = site.urls.filter(({ lastFailure }) => lastFailure !== null);
    const example = `${stale[0]?.url} (${stale[0]?.lastFailure})`;
    const reason = `the last visit failed for ${plural(stale.length, 'URL')}, such as ${example}, so the kept copy was audited`;
    return stale.length > 0 && { reason, remedy: 'recrawlAll' };
  },
  assets: ({ site }) =>
    !site.hasAssets && { reason: 'images, styles and scripts were not fetched', remedy: 'assets' },
  sitemap: ({ site }) =>
    !site.hasSitemap && { reason: 'no sitemap was read', remedy: 'sitemap', stopsRule: true },
  'earlier sitemap'({ site, earlier }) {
    const { length } = unseenOrphans(site, earlier);
    const reason = `only a sitemap led the earlier crawl to ${plural(length, 'page')}, and this one read none`;
    return length > 0 && { reason, remedy: 'sitemap' };
  },
  'complete crawl': ({ site }) => !site.isComplete && { ...UNFINISHED, stopsRule: true },
  'every page': ({ site }) => !site.isComplete && UNFINISHED,
  'earlier crawl': ({ earlier }) =>
    !earlier && { reason: 'there is no earlier crawl', remedy: 'earlierCrawl', stopsRule: true },
} satisfies Record<string, Test>;

export type Need = keyof typeof NEEDS;
