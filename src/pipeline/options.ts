import { validateHeaderName, validateHeaderValue } from 'node:http';
import {
  asyncScheduler,
  defer,
  EMPTY,
  ignoreElements,
  merge,
  mergeMap,
  NEVER,
  shareReplay,
  timer,
  type Observable,
  type SchedulerLike,
} from 'rxjs';
import { DEFAULTS } from '../defaults.js';
import { UsageError } from '../errors.js';
import { LONGEST_TIMER } from '../frontier/scheduling/alarm.js';
import type { Frontier, Rules } from '../frontier/frontier.js';
import type { BodyStore } from '../store/body-store.js';
import { PACED_TIMEOUTS, TABS, type RenderOptions } from '../web/browser/options.js';
import { isEncoding } from '../web/http/decode.js';
import type { Headers, Http } from '../web/http/http.js';
import type { Resolver } from '../web/http/node/dns.js';
import { SCOPE_MODES, type ScopeMode } from '../web/url/scope.js';
import type { compare } from '../recrawl/compare.js';
import type { Renderer } from './render.js';

/** Times are in milliseconds and sizes in bytes. */
export interface CrawlOptions {
  /** Links from a seed; 0 is the seeds alone. Default: no limit. */
  readonly depth?: number;
  /** Distinct URLs fetched, exactly; a redirect chain counts once. Default: no limit. */
  readonly maxPages?: number;
  /** Stop after this long, as `until` does. */
  readonly maxTime?: number;
  /** Default `prefix`: the seeds' sites, under the seeds' directories. */
  readonly scope?: ScopeMode;
  /** If given, only pages whose URL matches one of these. Seeds always pass. */
  readonly include?: readonly RegExp[];
  /** No URL that matches one of these. Seeds always pass. */
  readonly exclude?: readonly RegExp[];
  /** Query parameters to drop from links. A pattern must match the whole name. */
  readonly stripParams?: readonly RegExp[];
  /** Also fetch what pages embed: images, styles, scripts and fonts. */
  readonly assets?: boolean;
  /** The other hosts that assets may come from. */
  readonly assetHosts?: readonly RegExp[];
  /** Also take URLs from the sitemaps of the seeds' hosts. */
  readonly sitemap?: boolean;
  /** Obey robots.txt, robots meta tags and X-Robots-Tag. Default true. */
  readonly robots?: boolean;

  /** Requests at once. Default 16. */
  readonly concurrency?: number;
  /** Requests at once to one host. Default 4. */
  readonly hostConcurrency?: number;
  /** Least time between the starts of two requests to one host. Default 0. */
  readonly delay?: number;
  /** After a network error, 408, 429 or 5xx. Default 2. */
  readonly retries?: number;
  /** Queue again what failed in earlier crawls on the same frontier. */
  readonly retryFailed?: boolean;
  /** For one whole response. Default 30 s. */
  readonly timeout?: number;
  /** For one URL's whole pipeline. Default: `timeout` and another minute; more with `render`. */
  readonly deadline?: number;
  /** For one body, on the wire and decoded. Default 100 MB. */
  readonly maxSize?: number;
  /** For pages that declare none. Default UTF-8. */
  readonly defaultEncoding?: string;
  /** Run each page's scripts in Chromium, and take the DOM that they leave for its body. */
  readonly render?: boolean | RenderOptions;

  readonly userAgent?: string;
  /** Sent to the seeds' sites only, and never stored. */
  readonly headers?: Headers;
  /** The text of a cookie file in Netscape format. */
  readonly cookies?: string;
  /** Default: what `http_proxy`, `https_proxy` and `no_proxy` say. */
  readonly proxy?: string;
  /** Accept any TLS certificate. */
  readonly insecure?: boolean;
  /** Let public seeds lead to private, loopback and link-local addresses. */
  readonly allowPrivate?: boolean;

  /** While its last value is true, no URL is released. For a slow consumer after `crawl`. */
  readonly paused?: Observable<boolean>;
  /** When it emits: abort what is in flight, which stays queued, commit the rest and complete. */
  readonly until?: Observable<unknown>;

  /** Default: a new `memoryFrontier()`. */
  readonly frontier?: Frontier;
  /** Default: the real web, through node-fetch. */
  readonly http?: Http;
  /** Takes the place of the folder that `savePage` would save under. */
  readonly store?: BodyStore;
  /** Looks up host names for the default `http`. */
  readonly resolve?: Resolver;
  readonly scheduler?: SchedulerLike;
}

/** What the ready-made pipelines may ask of the engine besides. */
export interface EngineOptions extends CrawlOptions, Pick<Rules, 'checks' | 'revisit'> {
  /** Goes with `revisit`. Handed in, so that a plain crawl does not load the code for text. */
  readonly compare?: typeof compare;
  /** Puts an adapter in front of the HTTP port. */
  readonly wrapHttp?: (http: Http) => Http;
}

type Optional = 'frontier' | 'http' | 'store' | 'resolve' | 'proxy' | 'cookies';
type Replaced = 'stripParams' | 'maxTime' | 'until' | 'render';

export type Settings = Required<Omit<CrawlOptions, Optional | Replaced>> &
  Pick<EngineOptions, Optional | Exclude<keyof EngineOptions, keyof CrawlOptions>> & {
    readonly stripParam: RegExp | undefined;
    readonly renderer: Observable<Renderer> | undefined;
    readonly stop: Observable<unknown>;
  };

const LEAST = {
  tabs: 1,
  depth: 0,
  maxPages: 0,
  retries: 0,
  concurrency: 1,
  hostConcurrency: 1,
  maxSize: 1,
};

/** Checks the options and fills in the defaults, once. */
export function settingsOf(options: CrawlOptions): Settings {
  const given: CrawlOptions = Object.fromEntries(
    Object.entries(options).filter(([, value]) => value !== undefined),
  );
  check(given);
  const { stripParams = [], maxTime = Infinity, until = NEVER, scheduler = asyncScheduler } = given;
  const timeout = Math.min(given.timeout ?? DEFAULTS.timeout, LONGEST_TIMER);
  const names = stripParams.map(({ source }) => source).join('|');
  const caseBlind = stripParams.some(({ ignoreCase }) => ignoreCase);
  const render = given.render === true ? {} : given.render || undefined;
  const renderer = render && rendererOf(render);
  // A page may stand in line for a tab behind all the others that are under way.
  const rounds = render
    ? Math.ceil((given.concurrency ?? DEFAULTS.concurrency) / (render.tabs ?? TABS))
    : 0;
  const deadline = timeout * (1 + rounds * PACED_TIMEOUTS) + 60_000;
  return {
    ...DEFAULTS,
    depth: Infinity,
    maxPages: Infinity,
    assets: false,
    sitemap: false,
    robots: true,
    retryFailed: false,
    insecure: false,
    allowPrivate: false,
    paused: NEVER,
    ...given,
    scheduler,
    timeout,
    deadline: Math.min(given.deadline ?? deadline, LONGEST_TIMER),
    include: stateless(given.include),
    exclude: stateless(given.exclude),
    assetHosts: stateless(given.assetHosts),
    stripParam: names ? new RegExp(`^(?:${names})$`, caseBlind ? 'i' : '') : undefined,
    headers: Object.fromEntries(
      Object.entries(given.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]),
    ),
    renderer,
    // A crawl listens to `stop` for just as long as it runs, and so holds the browser open.
    stop: merge(until, after(maxTime, scheduler), renderer?.pipe(ignoreElements()) ?? EMPTY),
  };
}

/** Emits once the browser is up, and closes it when the last subscriber has left. */
const rendererOf = (options: RenderOptions): Observable<Renderer> =>
  defer(() => import('./render.js')).pipe(
    mergeMap(({ openRenderer }) => openRenderer(options)),
    shareReplay({ bufferSize: 1, refCount: true }),
  );

function after(ms: number, scheduler: SchedulerLike): Observable<unknown> {
  if (ms === Infinity) return NEVER;
  if (ms <= LONGEST_TIMER) return timer(ms, scheduler);
  return timer(LONGEST_TIMER, scheduler).pipe(mergeMap(() => after(ms - LONGEST_TIMER, scheduler)));
}

/** With the `g` or `y` flag, a pattern would remember where its last match ended. */
const stateless = (patterns: readonly RegExp[] = []): RegExp[] =>
  patterns.map((pattern) => new RegExp(pattern.source, pattern.flags.replace(/[gy]/g, '')));

function check(options: CrawlOptions): void {
  const counts = { ...options, tabs: typeof options.render === 'object' ? options.render.tabs : 1 };
  for (const [name, least] of Object.entries(LEAST)) {
    const value = counts[name as keyof typeof LEAST] ?? least;
    if (!(value >= least && Math.floor(value) === value)) {
      throw new UsageError(`${name} must be a whole number, ${least} or more, not ${value}`);
    }
  }
  for (const name of ['delay', 'maxTime', 'timeout', 'deadline'] as const) {
    const value = options[name] ?? 0;
    if (!(value >= 0))
      throw new UsageError(`${name} must be a number of milliseconds, not ${value}`);
  }
  const { scope, defaultEncoding, headers, userAgent = '' } = options;
  if (scope && !SCOPE_MODES.includes(scope)) {
    throw new UsageError(`scope must be one of ${SCOPE_MODES.join(', ')}, not "${scope}"`);
  }
  if (defaultEncoding && !isEncoding(defaultEncoding)) {
    throw new UsageError(`"${defaultEncoding}" is not an encoding that browsers know`);
  }
  for (const [name, value] of Object.entries({ 'User-Agent': userAgent, ...headers })) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw new UsageError(`the header "${name}" holds a character that HTTP does not allow`);
    }
  }
}
