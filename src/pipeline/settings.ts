import { asyncScheduler, NEVER } from 'rxjs';
import { DEFAULTS } from '../defaults.js';
import { UsageError } from '../errors.js';
import { MAX_RETRY_AFTER } from '../frontier/rules/retry.js';
import type { Rules, Strategy } from '../frontier/rules/rules.js';
import { LONGEST_TIMER } from '../frontier/scheduling/alarm.js';
import type { Copies } from '../frontier/storage/url-store.js';
import type { Wants } from '../operators/task.js';
import { PACED_TIMEOUTS, TABS, type RenderOptions } from '../web/browser/options.js';
import { isEncoding } from '../web/http/decode.js';
import { checkedHeaders, type HttpStep } from '../web/http/http.js';
import { SCOPE_MODES } from '../web/url/scope.js';
import type { CrawlOptions } from './options.js';
import type { Warn } from './warnings.js';
import { checkLogin } from './steps/log-in.js';
import type { PdfReader } from '../web/pdf/pdf-reader.js';

/** What a feature that is built on the crawl hands the engine, for one run. */
export interface Job {
  readonly strategy: Partial<Strategy>;
  /** Shapes each request, before any other step of the engine's. */
  readonly conditions?: HttpStep;
  /** Answers some requests in place of the web. */
  readonly standIn?: HttpStep;
  /** Whether `standIn` answers for a URL's site, whose name is then not looked up in advance. */
  readonly standsInFor?: (url: string) => boolean;
}

/**
 * @param rules Those of a plain crawl.
 * @param copies Those of the frontier, which is opened with the job's rules.
 */
export type JobFactory = (
  rules: Rules,
  settings: Settings,
  pdfs: PdfReader,
  copies: () => Copies,
) => Job;

export interface EngineOptions extends CrawlOptions {
  /** Whether the pipeline saves this page. If an earlier run did not, it is fetched again. */
  readonly savesPage?: (url: string) => boolean;
  /** Take a 401, or a redirect to a login page, for the end of the session that the credentials gave. */
  readonly watchesSession?: boolean;
  readonly followsLogout?: boolean;
  /** False for seeds that the user did not choose. The patterns and the address guard then bind them too. */
  readonly trustsSeeds?: boolean;
  /** A seed that is named like a sitemap is wanted for itself, and not for what it lists. */
  readonly seedsArePages?: boolean;
  readonly wants?: Wants;
  /** By default, a pipeline that is given is the user's own. */
  readonly isOwnPipeline?: boolean;
  /** By default, those by which a command can carry a program's crawl on. */
  readonly notes?: Readonly<Record<string, string>>;
  /** Takes the place of Node's warnings. */
  readonly warn?: Warn;
}

type Optional =
  | 'frontier'
  | 'http'
  | 'store'
  | 'resolve'
  | 'proxy'
  | 'cookies'
  | 'login'
  | 'progress'
  | 'sandbox'
  | Exclude<keyof EngineOptions, keyof CrawlOptions>;

/** The options, checked and with their defaults. */
export interface Settings
  extends
    Required<Omit<CrawlOptions, Optional | 'stripParams' | 'render'>>,
    Pick<EngineOptions, Optional> {
  readonly stripParam: RegExp | undefined;
  readonly render: RenderOptions | undefined;
}

/** The deadline allows for this many requests that steps add: those of a login, and a second try. */
const ADDED_REQUESTS = 6;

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
export function settingsOf(options: EngineOptions): Settings {
  const given: CrawlOptions = Object.fromEntries(
    Object.entries(options).filter(([, value]) => value !== undefined),
  );
  check(given);
  const { stripParams = [] } = given;
  const timeout = Math.min(given.timeout ?? DEFAULTS.timeout, LONGEST_TIMER);
  const names = stripParams.map(({ source }) => source).join('|');
  const caseBlind = stripParams.some(({ ignoreCase }) => ignoreCase);
  const asked = given.render === 'auto' ? ({ when: 'auto' } as const) : given.render;
  const render: Settings['render'] = asked === true ? {} : asked || undefined;
  const { concurrency = DEFAULTS.concurrency } = given;
  // A shell gets this time once it has shown itself to be one.
  const rendering = asksToRender({ render }) ? renderTime({ render, timeout, concurrency }) : 0;
  // The requests that a step adds wait for their host, for a delay each or for a Retry-After.
  const pacing =
    given.login || given.middleware?.length
      ? MAX_RETRY_AFTER + ADDED_REQUESTS * (timeout + (given.delay ?? 0))
      : 0;
  const deadline = timeout + rendering + pacing + 60_000;
  return {
    ...DEFAULTS,
    depth: Infinity,
    maxPages: Infinity,
    assets: false,
    sitemap: false,
    robots: true,
    retryFailed: false,
    force: false,
    insecure: false,
    allowPrivate: false,
    maxTime: Infinity,
    paused: NEVER,
    middleware: [],
    until: NEVER,
    scheduler: asyncScheduler,
    ...given,
    // Asking a folder again, or later, brings no other answer.
    ...(given.http &&
      'isOffline' in given.http && { isOffline: true, retries: 0, outageWait: 0, delay: 0 }),
    robotsMeta: (given.robots ?? true) && (given.robotsMeta ?? true),
    timeout,
    deadline: Math.min(given.deadline ?? deadline, LONGEST_TIMER),
    include: stateless(given.include),
    exclude: stateless(given.exclude),
    always: stateless(given.always),
    assetHosts: stateless(given.assetHosts),
    stripParam: names ? new RegExp(`^(?:${names})$`, caseBlind ? 'i' : '') : undefined,
    headers: checkedHeaders(given.headers ?? {}),
    render,
  };
}

/** The longest that rendering a page may take. It may stand in line for a tab behind all the others that are under way. */
export function renderTime({
  render,
  timeout,
  concurrency,
}: Pick<Settings, 'render' | 'timeout' | 'concurrency'>): number {
  const rounds = Math.ceil(concurrency / (render?.tabs ?? TABS));
  return Math.min(timeout * rounds * PACED_TIMEOUTS * (render?.act ? 3 : 1), LONGEST_TIMER);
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
  for (const name of ['delay', 'maxTime', 'timeout', 'deadline', 'outageWait'] as const) {
    const value = options[name] ?? 0;
    if (!(value >= 0))
      throw new UsageError(`${name} must be a number of milliseconds, not ${value}`);
  }
  const { scope, defaultEncoding, userAgent = '' } = options;
  if (options.frontier !== undefined && typeof options.frontier.open !== 'function') {
    throw new UsageError(
      'frontier must come from memoryFrontier(), sqliteFrontier(dir) or clusterFrontier(url)',
    );
  }
  const steps: unknown = options.middleware ?? [];
  if (!Array.isArray(steps) || steps.some((step) => typeof step !== 'function')) {
    throw new UsageError(
      'middleware must be a list of functions, each (next) => (request) => response',
    );
  }
  if (options.login) checkLogin(options.login);
  if (scope && !SCOPE_MODES.includes(scope)) {
    throw new UsageError(`scope must be one of ${SCOPE_MODES.join(', ')}, not "${scope}"`);
  }
  if (defaultEncoding && !isEncoding(defaultEncoding)) {
    throw new UsageError(`"${defaultEncoding}" is not an encoding that browsers know`);
  }
  checkedHeaders({ 'User-Agent': userAgent });
}

/** Whether rendering was asked for, as against off or left to `auto`. */
export const asksToRender = ({ render }: Pick<Settings, 'render'>): boolean =>
  render !== undefined && render.when !== 'auto';
