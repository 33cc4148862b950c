import { byteSize, plural, timeSpan } from '../text/format/figures.js';
import { lostPages, newlyDisallowed, newlyNoindex } from './comparison.js';
import * as faults from './faults.js';
import type { Evidence, Need } from './needs.js';
import type { Site, SiteUrl } from './site.js';

export interface Rule {
  readonly severity: 'error' | 'warning';
  readonly advice: string;
  readonly needs: readonly Need[];
  readonly find: (evidence: Evidence) => readonly faults.UrlFault[];
}

const MAX_CLICKS = 4;
const MAX_MILLISECONDS = 2000;
const MAX_BYTES = 2 ** 20;

const among =
  (urlsOf: (site: Site) => readonly SiteUrl[]) =>
  (faultOf: (url: SiteUrl, site: Site) => faults.Fault): Rule['find'] =>
  ({ site }) =>
    urlsOf(site).map((url) => [url, faultOf(url, site)]);

const eachUrl = among((site) => site.urls);
const eachPage = among((site) => site.pages);
const eachIndexable = among((site) => site.pages.filter((page) => site.isMeantForIndex(page)));

const rule =
  (severity: Rule['severity']) =>
  (advice: string, find: Rule['find'], ...needs: Need[]): Rule => ({
    severity,
    advice,
    find,
    needs,
  });
const [error, warning] = [rule('error'), rule('warning')];

export const RULES = {
  'broken-link': error(
    'Correct or remove the link, or redirect its URL.',
    eachUrl(faults.brokenLink),
    'every page',
    'answers',
    'assets',
  ),
  'redirect-chain': warning(
    'Link and redirect straight to the last URL.',
    eachUrl(faults.longRedirect),
  ),
  'missing-title': error(
    'Add a <title> that says what the page is about.',
    eachIndexable(({ facts }) => facts?.title === '' && 'has no title'),
    'saved pages',
  ),
  'duplicate-title': warning(
    'Give each page a title of its own, or name one as canonical.',
    ({ site }) => faults.sharedText(site, 'title'),
    'saved pages',
  ),
  'missing-description': warning(
    'Add a <meta name="description"> of a sentence or two.',
    eachIndexable(({ facts }) => facts?.description === '' && 'has no description'),
    'saved pages',
  ),
  'duplicate-description': warning(
    'Describe each page in its own words.',
    ({ site }) => faults.sharedText(site, 'description'),
    'saved pages',
  ),
  'missing-h1': warning(
    "Make the page's headline an <h1>.",
    eachIndexable(({ facts }) => facts?.hasH1 === false && 'has no h1'),
    'saved pages',
  ),
  'missing-alt': warning(
    'Describe each image in its alt, or write alt="" for decoration.',
    eachPage(({ facts }) =>
      faults.listing(
        facts?.imagesWithoutAlt,
        (total) => `has ${plural(total, 'image')} with no alt`,
      ),
    ),
    'saved pages',
  ),
  'duplicate-content': warning(
    'Name one of the pages as canonical, or redirect the others to it.',
    ({ site, originals }) =>
      faults.duplicates(
        site,
        ({ url }) => originals.get(url) ?? url,
        () => 'say the same',
      ),
    'saved pages',
  ),
  'bad-canonical': error(
    'Name a URL that answers 200, may be indexed and is its own canonical.',
    eachPage(faults.badCanonical),
    'saved pages',
    'canonicals',
  ),
  'hreflang-no-return': warning(
    'Make each translation name all the others, or search engines ignore the links.',
    eachIndexable(faults.oneWayAlternates),
    'saved pages',
    'alternates',
  ),
  orphan: warning(
    'Link to the page, or take it out of the sitemap.',
    eachIndexable(
      ({ isInSitemap, isLinked, clicks }) =>
        isInSitemap && !isLinked && clicks !== 0 && 'is in the sitemap, but no page links to it',
    ),
    'sitemap',
    'complete crawl',
  ),
  'sitemap-unindexable': warning(
    'List only the canonical URLs of pages that may be indexed.',
    eachUrl(faults.unindexableInSitemap),
    'sitemap',
  ),
  'mixed-content': error(
    'Load it over https, or browsers may block it.',
    eachPage(({ facts }) =>
      faults.listing(facts?.insecure, (total) => `loads ${plural(total, 'file')} over http`),
    ),
    'saved pages',
  ),
  'invalid-json-ld': error(
    'Write the block with a JSON library, so that quotes and commas are right.',
    eachPage(
      ({ facts }) => facts?.jsonLdFault && `has JSON-LD that is no JSON: ${facts.jsonLdFault}`,
    ),
    'saved pages',
  ),
  'deep-page': warning(
    `Link to it from a page that is fewer than ${MAX_CLICKS} clicks from the start.`,
    eachIndexable(({ clicks = 0 }) => clicks > MAX_CLICKS && `is ${clicks} clicks from the start`),
  ),
  'slow-page': warning(
    `Cache it or make it smaller, so that it comes within ${timeSpan(MAX_MILLISECONDS)}.`,
    eachPage(
      ({ elapsed }) =>
        elapsed !== null && elapsed > MAX_MILLISECONDS && `took ${timeSpan(elapsed)}`,
    ),
  ),
  'large-page': warning(
    `Split it, or move inline data out, to keep its HTML under ${byteSize(MAX_BYTES)}.`,
    eachPage(({ bytes }) => bytes > MAX_BYTES && `has ${byteSize(bytes)} of HTML`),
  ),
  'lost-page': error(
    'Redirect its URL to the page that took its place.',
    ({ site, earlier }) => lostPages(site, earlier),
    'earlier crawl',
    'earlier sitemap',
    'every page',
  ),
  'newly-noindex': error(
    'Remove the noindex, unless it is meant.',
    ({ site, earlier }) => newlyNoindex(site, earlier),
    'earlier crawl',
  ),
  'newly-disallowed': error(
    'Remove the Disallow from robots.txt, unless it is meant.',
    ({ site, earlier }) => newlyDisallowed(site, earlier),
    'earlier crawl',
  ),
} satisfies Record<string, Rule>;
