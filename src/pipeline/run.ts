import { merge, type Observable } from 'rxjs';
import { UsageError } from '../errors.js';
import type { OpenFrontier } from '../frontier/frontier.js';
import type { Copy } from '../frontier/storage/url-store.js';
import { isProbe, onlyFor, type Lease } from '../frontier/lease.js';
import { crawlRules } from '../frontier/rules/rules.js';
import { longTimer } from '../frontier/scheduling/alarm.js';
import { memoryFrontier } from '../frontier/storage/memory.js';
import type { Services } from '../operators/task.js';
import { fileStore } from '../store/body-store.js';
import { PageThread } from './page-thread.js';
import { chain, onlyIf, type LookUp } from '../web/http/http.js';
import { rejectFalseAnswers } from '../web/http/false-answers.js';
import { nodeHttp } from '../web/http/node/adapter.js';
import { ownClient } from '../web/http/own-client.js';
import { Session } from '../web/http/session.js';
import { timeLimit } from '../web/http/time-limit.js';
import { agentToken } from '../web/robots/robots.js';
import { Scope } from '../web/url/scope.js';
import { ProgressMeter } from './progress.js';
import { Scanner } from './scanner.js';
import { asksToRender, type JobFactory, type Settings } from './settings.js';
import { forwarding } from './steps/forwarding.js';
import { asStep } from './steps/middleware.js';
import { pacing } from './steps/pacing.js';
import { keepingSecrets } from './steps/secrets.js';
import { sessionWatch, stayingLoggedIn } from './steps/staying-logged-in.js';
import { Rendering } from './steps/rendering.js';
import { Subrequests } from './steps/subrequests.js';
import { warningsOnce, warnOfUnusedOptions } from './warnings.js';
import { PdfReader } from '../web/pdf/pdf-reader.js';

/** All that one subscription to a crawl holds open. */
export interface Run extends Services {
  readonly settings: Settings;
  readonly frontier: OpenFrontier;
  readonly session: Session;
  /** Emits when the crawl is to end early. */
  readonly stop: Observable<unknown>;
  readonly meter: ProgressMeter | undefined;
  /** From now on, what the crawl saves is for its owner only. */
  readonly keepPrivate: () => void;
  readonly close: () => void;
}

export function startRun(settings: Settings, jobFor: JobFactory): Run {
  const { proxy, insecure, resolve, assets, maxSize, defaultEncoding, scheduler } = settings;
  const { middleware, login } = settings;
  const routes = settings.render !== undefined;
  const warn = warningsOnce(settings.warn);
  warnOfUnusedOptions(settings, warn);
  const scope = new Scope(settings.scope, settings.trustsSeeds);
  const agent = agentToken(settings.userAgent);

  // The session and the transport can refuse their settings, so they come before the frontier.
  const guard = settings.allowPrivate ? undefined : scope.seedHosts;
  const spoolDir = settings.frontier?.spoolDir;
  // Not on a fake web, which may run in virtual time.
  const thread = settings.http ? undefined : new PageThread();
  const web = thread && nodeHttp({ proxy, insecure, resolve, guard, spoolDir });
  const pdfs = new PdfReader();
  const session = new Session(scope, settings);

  const plain = crawlRules({
    ...settings,
    scope,
    warn,
    onTrouble: settings.warn ? undefined : warn,
    hasCredentials: () => session.hasCredentials,
    isLoggedInAt: (url) => session.isLoggedInAt(url),
    carriesLogin: (url) => session.carriesLogin(url),
  });
  const job = jobFor(plain, settings, pdfs, () => frontier.copies);
  const lookUp: LookUp = (origin) =>
    job.standsInFor?.(`${origin}/`) ? undefined : web?.lookUp(origin);
  const rules = { ...plain, ...job.strategy, lookUp: web && lookUp };
  const frontier: OpenFrontier = (settings.frontier ?? memoryFrontier()).open(rules);
  const { hosts } = frontier;
  const { secrets } = session;
  let isPrivate = false;
  const keepPrivate = (): void => {
    if (!isPrivate) frontier.store?.keepPrivate?.();
    isPrivate = true;
  };
  if (session.isLoggedIn) keepPrivate();
  const meter = settings.progress && new ProgressMeter(frontier, rules, settings.progress);
  const savedCopy = (lease: Lease): Copy | undefined => frontier.copies.copyOf(lease.id);
  const rendering = new Rendering({
    settings,
    rules,
    agent,
    hosts,
    warn,
    savedCopy,
    isLocal: job.standsInFor,
  });
  let also: Subrequests | undefined;
  // The frontier paces its own requests, so this is needed only once a step above adds any.
  const needsPacing = (): boolean =>
    rendering.isStarted || !!(login ?? also) || middleware.length > 0;

  // The one chain that every request passes through, from the top down. The address guard is
  // inside the transport, since it judges the very address that is connected to.
  const http = chain(
    [
      settings.watchesSession
        ? onlyFor((lease) => !isProbe(lease), sessionWatch(session, scope))
        : undefined,
      ...middleware.map((step) => asStep(step, maxSize)),
      job.conditions,
      frontier.guard,
      forwarding(defaultEncoding),
      rendering.step,
      frontier.recall,
      login && stayingLoggedIn(login, scope, settings),
      session.step,
      onlyFor((lease) => lease.mode !== 'robots', rejectFalseAnswers),
      onlyIf(needsPacing, pacing(rules, hosts)),
      timeLimit(settings.timeout, scheduler),
      frontier.fence,
      keepingSecrets({ secrets, scope, given: settings.headers, onSecret: keepPrivate }),
      job.standIn,
    ],
    web?.http ?? ownClient(settings.http!),
  );

  return {
    settings,
    frontier,
    rules,
    session,
    secrets,
    keepPrivate,
    meter,
    warn,
    http,
    agent,
    maxSize,
    defaultEncoding,
    routes,
    scanner: new Scanner(
      { assets, agent, routes: asksToRender(settings) },
      defaultEncoding,
      thread,
    ),
    pdfs,
    wants: settings.wants,
    keepsOnePerUrl: !settings.store && frontier.store?.keepsOnePerUrl,
    fetchAlso: (request) =>
      (also ??= new Subrequests(http, { settings, rules, agent, hosts, warn })).also(request),
    stop: merge(settings.until, longTimer(settings.maxTime, scheduler), rendering.failure),
    save(page, dir) {
      const store =
        settings.store ?? (dir === undefined ? frontier.store : fileStore(dir, { isPrivate }));
      if (store) return store.saveWith?.(thread?.write, page) ?? store.save(page);
      throw new UsageError(
        'savePage() needs a folder, or a crawl with a sqliteFrontier or a clusterFrontier',
      );
    },
    close() {
      meter?.close();
      rendering.close();
      web?.close();
      thread?.close();
      void pdfs.close();
      frontier.close();
    },
  };
}
