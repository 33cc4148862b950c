import { STATUS_CODES } from 'node:http';
import { unescape } from 'node:querystring';
import { keyOf } from '../frontier/candidate.js';
import type { CrawlEvent, Fetched } from '../frontier/events.js';
import { groupBy } from '../group-by.js';
import { count } from '../text/format/figures.js';
import { byText } from '../text/format/printable.js';
import { isSuccess } from '../web/http/http.js';
import { redirectChain } from '../web/url/redirect-chain.js';
import { originOf } from '../web/url/url.js';
import type { LinkCache } from './cache.js';
import { MentionIndex } from './mention-index.js';
import {
  isProblem,
  permanentHop,
  type CheckedLink,
  type Referrer,
  type Warning,
} from './result.js';
import { Suggestions } from './suggestions.js';
import {
  anchorsIn,
  fragmentJudge,
  doubtAbout,
  judgeEnd,
  NOT_REACHED,
  MISSING_ANCHOR,
  SCRIPT_ROUTE,
  type Facts,
} from './verdict.js';

/** A URL's redirects, and the event at their end, which is undefined if the check stopped before it. */
interface Chain {
  readonly hops: readonly Fetched<Facts>[];
  readonly end: CrawlEvent<Facts> | undefined;
}

interface Sites {
  /** It is on a host that is being checked. */
  readonly isOwn: (url: string) => boolean;
  /** It is on the host of a checked folder, but outside that folder. */
  readonly isForeign: (url: string) => boolean;
  readonly isOnDisk: (url: string) => boolean;
}

/** All that a check learns as it crawls, and the verdicts that follow once it has ended. */
export class Findings {
  readonly mentions = new MentionIndex();
  /** By origin, the made-up URL that shows how the site answers for a page that it lacks. */
  readonly probes = new Map<string, string>();
  private readonly events = new Map<string, CrawlEvent<Facts>>();
  private readonly suggestions = new Suggestions();
  private nearestPage: ((url: string) => string | undefined) | undefined;

  constructor(
    private readonly accepted: ReadonlySet<number>,
    private readonly sites: Sites,
    private readonly cache: LinkCache | undefined,
  ) {}

  private readonly isExternal = (url: string): boolean =>
    !this.sites.isOwn(url) || this.sites.isForeign(url);

  note(event: CrawlEvent<Facts>): void {
    this.events.set(keyOf(event), event);
  }

  isProbe({ url, redirects }: Pick<CrawlEvent, 'url' | 'redirects'>): boolean {
    const first = redirects[0] ?? url;
    return this.probes.get(originOf(first)) === first;
  }

  /** One result for each seed, sitemap entry and URL that a page names, and each missing fragment. */
  *results(seeds: ReadonlyMap<string, string>): Iterable<CheckedLink> {
    for (const [key, url] of seeds) yield* this.resultsFor(key, url, true);
    for (const [key, event] of this.events) {
      const isListed = event.redirects.length === 0 && !this.isProbe(event);
      if (isListed && !seeds.has(key) && !this.mentions.has(key))
        yield* this.resultsFor(key, event.url);
    }
    const shortlinks: CheckedLink[] = [];
    for (const [key, url] of this.mentions.urls()) {
      for (const link of seeds.has(key) ? [] : this.resultsFor(key, url))
        if (isShortlink(link)) shortlinks.push(link);
        else yield link;
    }
    yield* warnedOnce(shortlinks);
  }

  private *resultsFor(key: string, url: string, isSeed = false): Iterable<CheckedLink> {
    const chain = this.chainFrom(key);
    const link = this.describe(url, chain, isSeed);
    // A redirect with a fragment of its own replaces the link's, which then cannot be wrong.
    const keepsFragment = !chain.hops.some(({ result }) => result?.setsFragment);
    const anchors = keepsFragment ? chain.end?.results.at(-1)?.anchors : undefined;
    const judge = anchors === undefined ? undefined : fragmentJudge(anchors);

    const referrers: Referrer[] = [];
    const lost: { fragment: string; referrer: Referrer }[] = [];
    for (const [referrer, fragment] of this.mentions.mentionsOf(key)) {
      if (isProblem(link) || referrers.length === 0) referrers.push(referrer);
      if (judge && judge(fragment) !== 'found') lost.push({ fragment, referrer });
    }
    yield { ...link, ...this.suggestionFor(link), referrers };

    const names = anchors && lost.length > 0 ? anchorsIn(anchors) : [];
    for (const [fragment, mentions] of groupBy(lost, (each) => each.fragment)) {
      const places = mentions.map(({ referrer }) => referrer);
      const entry = { ...link, url: `${url}#${fragment}`, warnings: [] };
      if (judge?.(fragment) === 'route') {
        yield { ...entry, ...SCRIPT_ROUTE, referrers: places.slice(0, 1) };
        continue;
      }
      const near = this.suggestions.anchor(unescape(fragment), names);
      const suggestion = near && { suggestion: `${url}#${near}` };
      yield { ...entry, ...MISSING_ANCHOR, ...suggestion, referrers: places };
    }
  }

  /** Of a live site, only the URLs that the check has met are known to exist. */
  private suggestionFor({
    url,
    verdict,
    status,
  }: Omit<CheckedLink, 'referrers'>): Pick<CheckedLink, 'suggestion'> {
    const isMissing = verdict === 'broken' && (status === 404 || status === 410);
    if (!isMissing || this.isExternal(url) || this.sites.isOnDisk(url) || url.includes('?'))
      return {};
    this.nearestPage ??= this.suggestions.among(
      [...this.events.values()]
        .filter(
          (event) => event.type === 'fetched' && isSuccess(event.status) && !this.isProbe(event),
        )
        .flatMap(({ url }) => (this.isExternal(url) || url.includes('?') ? [] : url)),
    );
    const suggestion = this.nearestPage(url);
    return suggestion ? { suggestion } : {};
  }

  private describe(url: string, chain: Chain, isSeed: boolean): Omit<CheckedLink, 'referrers'> {
    const { hops, end } = chain;
    const doubt = doubtAbout(url, end, this.isExternal);
    const isSpared = end?.type === 'skipped' && end.reason === 'external';
    const kept = isSpared ? this.cache?.trusted(end.url) : undefined;
    const judgement = doubt
      ? ({ verdict: 'skipped', reason: doubt.kind, message: null } as const)
      : kept
        ? ({ verdict: 'ok', reason: null, message: null, cached: true } as const)
        : end
          ? judgeEnd(end, this.isExternal(end.url), this.accepted)
          : NOT_REACHED;
    const redirects = hops.map(({ url, status, location = '' }) => ({ url, status, location }));
    const urls = [url, ...redirects.map(({ location }) => location)];
    if (end && kept?.moved) redirects.push({ url: end.url, ...kept.moved });
    const moved = permanentHop(redirects, this.accepted);
    const hasNoOthers = doubt !== undefined || judgement.verdict === 'broken';
    const warnings: (Warning | undefined)[] = hasNoOthers
      ? [doubt]
      : [
          moved && { kind: 'permanent-redirect', message: `moved for good to ${moved.location}` },
          this.soft404(url, chain, isSeed),
        ];
    const answered = end?.type === 'fetched' ? end : undefined;
    const facts = answered?.result;
    const link = {
      url,
      ...judgement,
      status: answered?.status ?? kept?.status ?? null,
      statusText: facts?.statusText ?? (kept && STATUS_CODES[kept.status]) ?? null,
      contentType: facts?.contentType ?? null,
      contentLength: facts?.contentLength ?? null,
      lastModified: facts?.lastModified ?? null,
      redirects,
      warnings: warnings.filter((warning) => warning !== undefined),
    };
    // Only what follows the last URL of the checked site is remembered.
    const outside = this.cache && urls[urls.findLastIndex(this.sites.isOwn) + 1];
    return outside ? this.cache.review(link, outside, kept?.goodAt) : link;
  }

  /** Where a site answers the probe with a success, warns of its seed, and of each page that is like that answer. */
  private soft404(url: string, { hops, end }: Chain, isSeed: boolean): Warning | undefined {
    const probe = end?.type === 'fetched' ? this.probes.get(originOf(end.url)) : undefined;
    const missing = probe === undefined ? undefined : this.chainFrom(keyOf({ url: probe }));
    if (missing?.end?.type !== 'fetched' || !isSuccess(missing.end.status)) return undefined;
    const shape = missing.end.result?.shape;
    const looksMissing =
      end === missing.end
        ? hops.length > 0
        : shape !== undefined && end?.results.at(-1)?.shape === shape;
    if (isSeed) {
      const message = `${originOf(url)} answers ${missing.end.status} for a path that does not exist, so a missing page can pass for a good one`;
      return { kind: 'soft-404', message };
    }
    return looksMissing
      ? { kind: 'soft-404', message: 'the same answer as for a path that does not exist' }
      : undefined;
  }

  private chainFrom(key: string): Chain {
    const { hops, end } = redirectChain(
      key,
      (url) => this.events.get(url),
      (event) => event.type === 'fetched' && event.location && keyOf({ url: event.location }),
    );
    return { hops: hops.filter((hop) => hop.type === 'fetched'), end };
  }
}

/** A tag such as `<link rel=shortlink>`, which has no text and redirects to the page that holds it. */
const isShortlink = ({ warnings, redirects, referrers }: CheckedLink): boolean =>
  warnings.length === 1 &&
  warnings[0]?.kind === 'permanent-redirect' &&
  referrers.every(({ text }) => text === '') &&
  referrers.some(({ url }) => url === redirects.at(-1)?.location);

/** One template writes them all, so the first has the warning for the others. */
function warnedOnce(shortlinks: CheckedLink[]): CheckedLink[] {
  if (shortlinks.length < 2) return shortlinks;
  const message = `redirects to the page that holds it, like ${count(shortlinks.length - 1)} more`;
  return shortlinks
    .sort((a, b) => byText(a.url, b.url))
    .map((link, at) =>
      at === 0
        ? { ...link, warnings: [{ kind: 'permanent-redirect', message }] }
        : { ...link, warnings: [], referrers: link.referrers.slice(0, 1) },
    );
}
