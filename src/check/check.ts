import {
  concatWith,
  defer,
  delayWhen,
  filter,
  ignoreElements,
  map,
  of,
  pipe,
  tap,
  type OperatorFunction,
} from 'rxjs';
import { keyOf } from '../frontier/candidate.js';
import type { CrawlEvent } from '../frontier/events.js';
import { asLinked, hasLinks } from '../frontier/rules/policy.js';
import { readIfListing } from '../operators/extract-links.js';
import { fetchPage } from '../operators/fetch-page.js';
import { offerLinks, type Page, type Task } from '../operators/task.js';
import { runJob } from '../pipeline/crawl.js';
import type { CrawlOptions } from '../pipeline/options.js';
import type { Seed } from '../pipeline/seed.js';
import { asksToRender, settingsOf, type JobFactory, type Settings } from '../pipeline/settings.js';
import { upToLimit } from '../web/html/link-limit.js';
import { linkSourceOf } from '../web/html/page-links.js';
import { challengerOf } from '../web/http/false-answers.js';
import { isSuccess, NOTE } from '../web/http/http.js';
import { SecretKeeper } from '../web/http/secret-keeper.js';
import { isSitemapUrl } from '../web/sitemap/sitemap.js';
import { resolveLink, type Link } from '../web/url/link.js';
import { detached } from '../web/url/resolve.js';
import { siteOf } from '../web/url/scope.js';
import { originOf } from '../web/url/url.js';
import type { LinkCache } from './cache.js';
import { Findings } from './findings.js';
import { emptyWeb, folderHttp } from './folder-http.js';
import { MAX_MENTIONS, mentionReader } from './mentions.js';
import { mountOf, type Mount } from './mounts.js';
import type { CheckedLink } from './result.js';
import { checkConditions, checkRules } from './rules.js';
import { isScriptWall } from './script-wall.js';
import { packAnchors, schemeMistake, type Facts } from './verdict.js';

/** No site has a page of this name, so the answer to it shows what a missing page looks like there. */
const PROBE_NAME = 'rxcrawl-probe-for-soft-404';

export interface CheckOptions extends Omit<
  CrawlOptions,
  'assets' | 'assetHosts' | 'frontier' | 'retryFailed' | 'force' | 'store'
> {
  /** False makes no request to any other host. Default true. */
  readonly external?: boolean;
  /** Status codes that count as ok, besides 2xx. */
  readonly accept?: readonly number[];
  /** @internal Folders that answer in the web's place. */
  readonly mounts?: readonly Mount[];
  /** @internal What other sites have answered before. It learns this check's answers. */
  readonly cache?: LinkCache;
  /** @internal Gets each event as it happens, since the results come only at the end. */
  readonly onEvent?: (event: CrawlEvent) => void;
}

/**
 * Crawls what is in scope, checks all that it links to, and emits a result for each URL and each
 * missing fragment. The results come when the crawl ends, as only then is every referrer known.
 */
export function checkLinks(options: CheckOptions = {}): OperatorFunction<Seed, CheckedLink> {
  const { external = true, accept = [], mounts = [], cache, onEvent, ...rest } = options;
  const mounted = new Set(mounts.map(({ url }) => siteOf(url)));
  const standsInFor = (url: string): boolean => mounted.has(siteOf(url));
  // A URL outside the checked folder is external, although it is on the folder's host.
  const isForeign = (url: string): boolean => standsInFor(url) && !mountOf(mounts, url);
  const crawlOptions = { ...rest, assets: true, frontier: undefined };
  const job: JobFactory = (rules) => ({
    strategy: checkRules(rules, external, cache),
    conditions: checkConditions(rules),
    // Without `external`, links that leave the folder are skipped. The crawl may still look for a
    // sitemap on the real host, and that request must not go out either.
    standIn: (web) =>
      folderHttp(mounts, (request) =>
        (!external && isForeign(request.url) ? emptyWeb : web)(request),
      ),
    standsInFor,
  });
  const settings = settingsOf(crawlOptions);

  return (source) =>
    defer(() => {
      const seeds = new Map<string, string>();
      // It hides the seeds' secrets just as the crawl's own does, since it meets them in the same order.
      const secrets = new SecretKeeper();
      const sites = new Set<string>();
      const findings = new Findings(
        new Set(accept),
        {
          isOwn: (url) => sites.has(siteOf(url)),
          isForeign,
          isOnDisk: (url) => !!mountOf(mounts, url),
        },
        external ? cache : undefined,
      );
      const read = pageReader(findings, settings, mounts);
      const pipeline = pipe(
        filter((task: Task) => external || !isForeign(task.url)),
        fetchPage(),
        delayWhen((page) => readIfListing(page) ?? of(page)),
        tap((page) => page.crawl.context().lease.mode === 'page' && sites.add(siteOf(page.url))),
        map((page): Facts => ({ ...headerFacts(page), ...read(page) })),
      );
      return source.pipe(
        tap((seed) => {
          const url = secrets.hideInSeed(
            resolveLink(seed, undefined, settings.render !== undefined).url,
          );
          sites.add(siteOf(url));
          if (!isSitemapUrl(url)) seeds.set(keyOf({ url }), url);
        }),
        runJob(pipeline, crawlOptions, job),
        tap((event) => {
          findings.note(event);
          if (!findings.isProbe(event)) onEvent?.(withLength(event));
        }),
        ignoreElements(),
        concatWith(defer(() => findings.results(seeds))),
      );
    });
}

/** Most bodies are not downloaded, so the declared length is the one to show. */
const withLength = (event: CrawlEvent<Facts>): CrawlEvent =>
  event.type === 'fetched' ? { ...event, bytes: event.result?.contentLength ?? 0 } : event;

function headerFacts({ status, statusText, contentType, headers, body }: Page): Facts {
  const declared = Number(headers['content-length']);
  return {
    statusText,
    contentType: contentType || null,
    contentLength: body.size || (declared >= 0 ? declared : null),
    lastModified: headers['last-modified'] ?? null,
    challenged:
      challengerOf(headers) !== undefined || (status === 503 && isScriptWall(body.bytes())),
    setsFragment: (headers[NOTE.forwardsTo] ?? headers.location)?.includes('#') ?? false,
  };
}

/** Notes what each page and style sheet names, and offers it to the crawl. */
function pageReader(
  findings: Findings,
  settings: Settings,
  mounts: readonly Mount[],
): (page: Page) => Partial<Facts> {
  const { defaultEncoding, maxPages } = settings;
  const readMentions = mentionReader(asksToRender(settings));
  return (page) => {
    const { url, status, contentType, body } = page;
    const { lease, services, facts } = page.crawl.context();
    if (!isSuccess(status) || !hasLinks(lease.mode, contentType)) return {};
    const source = linkSourceOf(url, page, defaultEncoding);
    const {
      mentions: found,
      robots = [],
      anchors,
      shape,
    } = readMentions({ ...source, bytes: body.bytes() });
    // The answer to the probe is an error page, so its links are not checked.
    if (url.includes(PROBE_NAME)) return { shape: shape && detached(shape) };

    facts.push({ type: 'tagged', metaTags: robots });
    const all = upToLimit(found, MAX_MENTIONS, url, services.warn);
    const mentions = all.map((one) => {
      const url = asLinked(services.secrets.hide(one.link.url), services.rules);
      return url === one.link.url ? one : { ...one, link: { ...one.link, url } };
    });
    findings.mentions.add(url, mentions);
    offerLinks(
      page,
      [...new Set(mentions.map(({ link }) => link))].filter((link) => !schemeMistake(link.url)),
    );
    // With a page limit there is no probe, since it would count against that limit.
    if (anchors && maxPages === Infinity) offerLinks(page, probeFor(url, findings));
    return {
      anchors: anchors && packAnchors(anchors, mountOf(mounts, url)?.forge !== undefined),
      shape: shape && detached(shape),
    };
  };
}

/** The link to a made-up page beside this one, unless the origin has been probed already. */
function probeFor(page: string, { probes }: Findings): Link[] {
  if (probes.has(originOf(page))) return [];
  const url = new URL(PROBE_NAME, page).href;
  probes.set(originOf(page), url);
  return [{ url }];
}
