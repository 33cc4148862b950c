import type { Observable, Observer, SchedulerLike } from 'rxjs';
import type { Frontier } from '../frontier/frontier.js';
import type { BodyStore } from '../store/body-store.js';
import type { RenderOptions } from '../web/browser/options.js';
import type { Headers, Http, Proxies } from '../web/http/http.js';
import type { Resolver } from '../web/http/node/dns.js';
import type { ScopeMode } from '../web/url/scope.js';
import type { Progress } from './progress.js';
import type { Login } from './steps/log-in.js';
import type { Middleware } from './steps/middleware.js';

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
  /** Take URLs that match even if they look like an action or a trap, or are barren. Scope and robots.txt still hold. */
  readonly always?: readonly RegExp[];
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
  /** False ignores robots meta tags and X-Robots-Tag, but still obeys robots.txt. */
  readonly robotsMeta?: boolean;

  /** Requests at once. Default 16. */
  readonly concurrency?: number;
  /** The most requests at once to one host, which gets fewer if it is busy. Default 4. */
  readonly hostConcurrency?: number;
  /** Least time between the starts of two requests to one host. Default 0. */
  readonly delay?: number;
  /** After a network error, 408, 429 or 5xx. Default 2. */
  readonly retries?: number;
  /** How long a host that has given a page is waited for when it stops answering. Default 2 min. */
  readonly outageWait?: number;
  /** Queue again what failed in earlier crawls on the same frontier. */
  readonly retryFailed?: boolean;
  /** Take a change of a whole site as real. By default it is an outage, and every copy stays. */
  readonly force?: boolean;
  /** For one whole response. Default 30 s. */
  readonly timeout?: number;
  /** For one URL's whole pipeline. Default: `timeout` and another minute; more with `render`, `login` or `middleware`. */
  readonly deadline?: number;
  /** For one body, on the wire and decoded. Default 100 MB. */
  readonly maxSize?: number;
  /** For pages that declare none. By default it is detected. */
  readonly defaultEncoding?: string;
  /** Run each page's scripts in Chromium, and take the DOM that they leave for its body. `auto`: of script shells only. */
  readonly render?: boolean | 'auto' | RenderOptions;
  /** Whether Chromium must have its sandbox. By default it must, unless root asks for `render: true` or the like. */
  readonly sandbox?: boolean;

  readonly userAgent?: string;
  /** Sent to the seeds' sites only, and never stored. */
  readonly headers?: Headers;
  /** The text of a cookie file in Netscape format. */
  readonly cookies?: string;
  /** Logs in through the password form of this page, and again whenever the session has ended. */
  readonly login?: Login;
  /** Steps around the real client, outermost first. Its proxy, guard and cookies still hold. */
  readonly middleware?: readonly Middleware[];
  /**
   * One proxy, a list that is taken in turn, or a function that picks one for each request; none
   * means a direct connection. Default: what `http_proxy`, `https_proxy` and `no_proxy` say.
   */
  readonly proxy?: Proxies;
  /** Accept any TLS certificate. */
  readonly insecure?: boolean;
  /** Let public seeds lead to private, loopback and link-local addresses. */
  readonly allowPrivate?: boolean;

  /** While its last value is true, no URL is released. For a slow consumer after `crawl`. */
  readonly paused?: Observable<boolean>;
  /** When it emits: abort what is in flight, which stays queued, commit the rest and complete. */
  readonly until?: Observable<unknown>;

  /** Is told the counts whenever they change, and completes with the crawl. */
  readonly progress?: Partial<Observer<Progress>> | ((progress: Progress) => void);

  /** Default: a new `memoryFrontier()`. */
  readonly frontier?: Frontier;
  /**
   * Default: the real web, through node-fetch. An error of your own may name its failure's `kind`, or
   * have a system `code` such as `ECONNREFUSED`.
   */
  readonly http?: Http;
  /** Takes the place of the folder that `savePage` would save under. */
  readonly store?: BodyStore;
  /** Looks up host names for the default `http`. */
  readonly resolve?: Resolver;
  readonly scheduler?: SchedulerLike;
}

/** @internal The options that say where a crawl may go and how hard it may press. */
// prettier-ignore
export const MANNERS = [
  'depth', 'scope', 'include', 'exclude', 'always', 'stripParams', 'assets', 'assetHosts', 'sitemap', 'robots', 'robotsMeta',
  'concurrency', 'hostConcurrency', 'delay', 'retries', 'outageWait', 'timeout', 'maxSize', 'defaultEncoding', 'userAgent', 'ignoreText',
] as const;

/** @internal Those that are given, as JSON. A pattern is its source, after any flags in the form `(?i)`. */
export const mannersOf = (options: CrawlOptions & { readonly ignoreText?: unknown }): string =>
  JSON.stringify(
    Object.fromEntries(MANNERS.map((name) => [name, options[name]])),
    (_name, value: unknown) => {
      if (!(value instanceof RegExp)) return value === Infinity ? undefined : value;
      const flags = value.flags.replace(/[dgy]/g, '');
      return flags ? `(?${flags})${value.source}` : value.source;
    },
  );
