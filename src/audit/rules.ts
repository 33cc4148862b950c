import { isGone } from '../frontier/rules/copy.js';
import { byteSize, plural, timeSpan } from '../text/format/figures.js';
import { cutEnd } from '../text/format/printable.js';
import { normalizeEscapes, originOf, targetOf } from '../web/url/url.js';
import type { Site } from './site.js';
import { breakageOf, isNoindex, type SiteUrl } from './site.js';

/** What a rule says of one URL. */
type Found = readonly [url: string, message: string, related?: readonly string[]];

export interface Evidence {
  readonly site: Site;
  readonly earlier: Site | undefined;
  /** By an original page, those that repeat its main text. */
  readonly copies: ReadonlyMap<string, readonly string[]>;
}

export type Need = 'saved pages' | 'sitemap' | 'complete crawl' | 'earlier crawl';

export interface Rule {
  readonly severity: 'error' | 'warning';
  readonly advice: string;
  readonly needs?: readonly Need[];
  readonly find: (evidence: Evidence) => Iterable<Found>;
}

const MAX_CLICKS = 4;
const MAX_MILLISECONDS = 2000;
const MAX_BYTES = 2 ** 20;

type Fault = string | readonly [message: string, related: readonly string[]] | false | undefined;

const each =
  (
    among: (site: Site) => readonly SiteUrl[],
    faultOf: (url: SiteUrl, site: Site) => Fault,
  ): Rule['find'] =>
  ({ site }) =>
    among(site).flatMap((url): Found[] => {
      const fault = faultOf(url, site);
      return fault ? [typeof fault === 'string' ? [url.url, fault] : [url.url, ...fault]] : [];
    });

const urls = (site: Site): readonly SiteUrl[] => site.urls;
const pages = (site: Site): readonly SiteUrl[] => site.pages;
const meantForIndex = (site: Site): SiteUrl[] =>
  site.pages.filter((page) => site.isMeantForIndex(page));
const listed = (site: Site): SiteUrl[] => site.urls.filter((url) => url.isInSitemap);

/** One finding for each group of pages that share a text. */
const shared =
  (field: 'title' | 'description'): Rule['find'] =>
  ({ site }) => {
    const groups = new Map<string, string[]>();
    for (const { url, facts } of site.pages.filter((page) => site.isIndexable(page))) {
      if (facts?.[field])
        groups
          .set(facts[field], groups.get(facts[field]) ?? [])
          .get(facts[field])
          ?.push(url);
    }
    return [...groups].flatMap(([text, [first = '', ...others]]): Found[] =>
      others.length > 0
        ? [
            [
              first,
              `${plural(others.length + 1, 'page')} have the ${field} "${cutEnd(text, 100)}"`,
              others,
            ],
          ]
        : [],
    );
  };

/** Why a search engine would not index a URL. */
const unindexable = (url: SiteUrl, site: Site): string | undefined =>
  breakageOf(url) ??
  (url.location
    ? `redirects to ${url.location}`
    : isNoindex(url)
      ? 'is noindex'
      : site.otherCanonical(url) && `names another canonical, ${site.otherCanonical(url)}`);

export const RULES = {
  'broken-link': {
    severity: 'error',
    advice: 'Correct or remove the link, or redirect its URL.',
    find: each(urls, ({ url, referrers, referrerCount }, site) => {
      const { hops, end } = site.chainFrom(url);
      const breakage = referrerCount > 0 && end && breakageOf(end);
      return (
        breakage && [
          `${hops.length > 0 ? `leads to ${end.url}, which ` : ''}${breakage}; linked from ${plural(referrerCount, 'page')}`,
          referrers,
        ]
      );
    }),
  },
  'redirect-chain': {
    severity: 'warning',
    advice: 'Link and redirect straight to the last URL.',
    find: each(urls, (start, site) => {
      const { hops, url, end } = site.chainFrom(start.url);
      const isNamed = start.referrerCount > 0 || start.isInSitemap;
      return (
        isNamed &&
        hops.length > 1 &&
        !end?.isDead && [`takes ${hops.length} redirects to reach ${url}`, start.referrers]
      );
    }),
  },
  'missing-title': {
    severity: 'error',
    advice: 'Add a <title> that says what the page is about.',
    needs: ['saved pages'],
    find: each(meantForIndex, ({ facts }) => facts?.title === '' && 'has no title'),
  },
  'duplicate-title': {
    severity: 'warning',
    advice: 'Give each page a title of its own, or name one as canonical.',
    needs: ['saved pages'],
    find: shared('title'),
  },
  'missing-description': {
    severity: 'warning',
    advice: 'Add a <meta name="description"> of a sentence or two.',
    needs: ['saved pages'],
    find: each(meantForIndex, ({ facts }) => facts?.description === '' && 'has no description'),
  },
  'duplicate-description': {
    severity: 'warning',
    advice: 'Describe each page in its own words.',
    needs: ['saved pages'],
    find: shared('description'),
  },
  'missing-h1': {
    severity: 'warning',
    advice: "Make the page's headline an <h1>.",
    needs: ['saved pages'],
    find: each(meantForIndex, ({ facts }) => facts?.hasH1 === false && 'has no h1'),
  },
  'missing-alt': {
    severity: 'warning',
    advice: 'Describe each image in its alt, or write alt="" for decoration.',
    needs: ['saved pages'],
    find: each(
      pages,
      ({ facts }) =>
        !!facts?.imagesWithoutAlt.length && [
          `has ${plural(facts.imagesWithoutAlt.length, 'image')} with no alt`,
          facts.imagesWithoutAlt,
        ],
    ),
  },
  'duplicate-content': {
    severity: 'warning',
    advice: 'Name one of the pages as canonical, or redirect the others to it.',
    needs: ['saved pages'],
    find: ({ copies }) =>
      [...copies].map(([url, others]) => [
        url,
        `${plural(others.length + 1, 'page')} say the same`,
        others,
      ]),
  },
  'bad-canonical': {
    severity: 'error',
    advice: 'Name a URL that answers 200, may be indexed and is its own canonical.',
    needs: ['saved pages'],
    find: each(pages, (page, site) => {
      const canonical = site.otherCanonical(page);
      if (canonical && !canonical.startsWith('http'))
        return `its canonical ${canonical} is no web address`;
      const target = site.at(canonical ?? '');
      const fault = target && unindexable(target, site);
      return fault && [`its canonical ${target.url} ${fault}`, [target.url]];
    }),
  },
  'hreflang-no-return': {
    severity: 'warning',
    advice: 'Make each translation name all the others, or search engines ignore the links.',
    needs: ['saved pages'],
    find: each(meantForIndex, (page, site) => {
      const silent = (page.facts?.alternates ?? []).filter((url) => {
        const { end } = site.chainFrom(url);
        return (
          end !== page && end?.facts?.alternates.every((back) => site.chainFrom(back).end !== page)
        );
      });
      return silent.length > 0 && [`${silent.join(', ')} has no hreflang link back to it`, silent];
    }),
  },
  orphan: {
    severity: 'warning',
    advice: 'Link to the page, or take it out of the sitemap.',
    needs: ['sitemap', 'complete crawl'],
    find: each(
      meantForIndex,
      ({ isInSitemap, isLinked, clicks }) =>
        isInSitemap && !isLinked && clicks !== 0 && 'is in the sitemap, but no page links to it',
    ),
  },
  'sitemap-unindexable': {
    severity: 'warning',
    advice: 'List only the canonical URLs of pages that may be indexed.',
    needs: ['sitemap'],
    find: each(
      listed,
      (url, site) => unindexable(url, site) && `is in the sitemap, but ${unindexable(url, site)}`,
    ),
  },
  'mixed-content': {
    severity: 'error',
    advice: 'Load it over https, or browsers may block it.',
    needs: ['saved pages'],
    find: each(
      pages,
      ({ facts }) =>
        !!facts?.insecure.length && [
          `loads ${plural(facts.insecure.length, 'file')} over http`,
          facts.insecure,
        ],
    ),
  },
  'invalid-json-ld': {
    severity: 'error',
    advice: 'Write the block with a JSON library, so that quotes and commas are right.',
    needs: ['saved pages'],
    find: each(
      pages,
      ({ facts }) => facts?.jsonLdFault && `has JSON-LD that is no JSON: ${facts.jsonLdFault}`,
    ),
  },
  'deep-page': {
    severity: 'warning',
    advice: `Link to it from a page that is fewer than ${MAX_CLICKS} clicks from the start.`,
    find: each(
      meantForIndex,
      ({ clicks = 0 }) => clicks > MAX_CLICKS && `is ${clicks} clicks from the start`,
    ),
  },
  'slow-page': {
    severity: 'warning',
    advice: `Cache it or make it smaller, so that it comes within ${timeSpan(MAX_MILLISECONDS)}.`,
    find: each(
      pages,
      ({ elapsed }) =>
        elapsed !== null && elapsed > MAX_MILLISECONDS && `took ${timeSpan(elapsed)}`,
    ),
  },
  'large-page': {
    severity: 'warning',
    advice: `Split it, or move inline data out, to keep its HTML under ${byteSize(MAX_BYTES)}.`,
    find: each(pages, ({ bytes }) => bytes > MAX_BYTES && `has ${byteSize(bytes)} of HTML`),
  },
  'lost-page': {
    severity: 'error',
    advice: 'Redirect its URL to the page that took its place.',
    needs: ['earlier crawl'],
    find: lostPages,
  },
  'newly-noindex': {
    severity: 'error',
    advice: 'Remove the noindex, unless it is meant.',
    needs: ['earlier crawl'],
    find: (evidence) =>
      pairs(evidence).flatMap(([old, now]): Found[] =>
        now && isNoindex(now) ? [[now.url, 'is noindex, and was not before', [old.url]]] : [],
      ),
  },
} satisfies Record<string, Rule>;

/** Each page that could be indexed before, with the URL of the same path now: on the same host, if there is one. */
function pairs({ site, earlier }: Evidence): (readonly [SiteUrl, SiteUrl | undefined])[] {
  const { origins } = site;
  const byPath = new Map(
    site.urls
      .filter(({ url }) => origins.has(originOf(url)))
      .toReversed()
      .map((each) => [normalizeEscapes(targetOf(each.url)), each]),
  );
  return (earlier ? meantForIndex(earlier) : []).map((old) => [
    old,
    (origins.has(originOf(old.url)) && site.at(old.url)) ||
      byPath.get(normalizeEscapes(targetOf(old.url))),
  ]);
}

function lostPages(evidence: Evidence): Found[] {
  return pairs(evidence).flatMap(([old, now]): Found[] => {
    if (!now)
      return evidence.site.isComplete
        ? [[old.url, 'is no longer linked or listed, and the crawl met no redirect for it']]
        : [];
    const { end } = evidence.site.chainFrom(now.url);
    return isGone(end?.status ?? 0)
      ? [[now.url, `was a page before, and now ends in ${end?.status}`, [old.url]]]
      : [];
  });
}
