import { keyOf } from '../frontier/candidate.js';
import type { CrawlEvent, Fetched } from '../frontier/events.js';
import { groupBy } from '../group-by.js';
import { isSuccess } from '../web/http/http.js';
import { redirectChain } from '../web/url/redirect-chain.js';
import { originOf } from '../web/url/url.js';
import { MentionIndex } from './mention-index.js';
import { isProblem, type CheckedLink, type Referrer, type Warning } from './result.js';
import {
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

/** All that a check learns as it crawls, and the verdicts that follow once it has ended. */
export class Findings {
  readonly mentions = new MentionIndex();
  /** By origin, the made-up URL that shows how the site answers for a page that it lacks. */
  readonly probes = new Map<string, string>();
  private readonly events = new Map<string, CrawlEvent<Facts>>();

  constructor(
    private readonly accepted: ReadonlySet<number>,
    private readonly isExternal: (url: string) => boolean,
  ) {}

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
    for (const [key, url] of this.mentions.urls())
      if (!seeds.has(key)) yield* this.resultsFor(key, url);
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
    yield { ...link, referrers };

    for (const [fragment, mentions] of groupBy(lost, (each) => each.fragment)) {
      const places = mentions.map(({ referrer }) => referrer);
      const entry = { ...link, url: `${url}#${fragment}`, warnings: [] };
      yield judge?.(fragment) === 'route'
        ? { ...entry, ...SCRIPT_ROUTE, referrers: places.slice(0, 1) }
        : { ...entry, ...MISSING_ANCHOR, referrers: places };
    }
  }

  private describe(url: string, chain: Chain, isSeed: boolean): Omit<CheckedLink, 'referrers'> {
    const { hops, end } = chain;
    const doubt = doubtAbout(url, end, this.isExternal);
    const judgement = doubt
      ? ({ verdict: 'skipped', reason: doubt.kind, message: null } as const)
      : end
        ? judgeEnd(end, this.isExternal(end.url), this.accepted)
        : NOT_REACHED;
    const hasNoOthers = doubt !== undefined || judgement.verdict === 'broken';
    const warnings = hasNoOthers
      ? [doubt]
      : [this.permanentRedirect(chain), this.soft404(url, chain, isSeed)];
    const answered = end?.type === 'fetched' ? end : undefined;
    const facts = answered?.result;
    return {
      url,
      ...judgement,
      status: answered?.status ?? null,
      statusText: facts?.statusText ?? null,
      contentType: facts?.contentType ?? null,
      contentLength: facts?.contentLength ?? null,
      lastModified: facts?.lastModified ?? null,
      redirects: hops.map((hop) => ({
        url: hop.url,
        status: hop.status,
        location: hop.location ?? '',
      })),
      warnings: warnings.filter((warning) => warning !== undefined),
    };
  }

  /** Only the permanent redirects at the start count: a link must not be changed to pass a temporary one. */
  private permanentRedirect({ hops }: Chain): Warning | undefined {
    const isPermanent = ({ status }: Fetched): boolean =>
      (status === 301 || status === 308) && !this.accepted.has(status);
    const temporary = hops.findIndex((hop) => !isPermanent(hop));
    const moved = hops.slice(0, temporary < 0 ? undefined : temporary).at(-1);
    return moved && { kind: 'permanent-redirect', message: `moved for good to ${moved.location}` };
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
