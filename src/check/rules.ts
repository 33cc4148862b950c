import { catchError, of } from 'rxjs';
import type { Failure } from '../frontier/events.js';
import type { Attempt, Lease, LeasedRequest } from '../frontier/lease.js';
import { hasLinks, matches } from '../frontier/rules/policy.js';
import { isTransient, retryAfter, type Retry } from '../frontier/rules/retry.js';
import type { FollowUp, Rules, Strategy } from '../frontier/rules/rules.js';
import { has, Role } from '../store/roles.js';
import { NO_BODY } from '../web/http/body.js';
import { isHtml } from '../web/http/content-type.js';
import { FalseAnswer } from '../web/http/false-answers.js';
import { isSuccess, type HttpStep } from '../web/http/http.js';
import { robotsUrl } from '../web/robots/robots.js';
import { harmOf } from '../frontier/rules/actions.js';
import { THIS_RUN } from '../frontier/rules/budget.js';
import type { LinkCache } from './cache.js';

export const STATIC_FILE =
  /^[^?]*\.(png|jpe?g|gif|svg|webp|avif|ico|m?js|json|txt|pdf|epub|zip|[tx]?gz|xz|bz2|7z|tar|jar|exe|msi|dmg|deb|rpm|iso|mp[34]|webm|og[gv]|wav|mov|woff2?|[ot]tf|docx?|xlsx?|pptx?|csv)(\?|$)/i;

/** Marks what a barren page embeds, and what it links to if it says `nofollow`. Only a real page gets those checked. */
const UNWANTED = 'unwanted';

/** Another site that asks for a longer pause is not worth the wait. */
const MAX_EXTERNAL_WAIT = 10_000;

/** These failures spoil one response, but show that the host is up. */
const SIGNS_OF_LIFE: ReadonlySet<Failure['kind']> = new Set(['reset', 'truncated', 'bad-response']);

/** Where a link check differs from a crawl: what a crawl would pass over is asked for its status. */
export function checkRules(crawl: Rules, external: boolean, cache?: LinkCache): Partial<Strategy> {
  const { scope, retries, scheduler } = crawl;
  const isElsewhere = ({ host }: Lease): boolean => !scope.hasSite(`${host}/`);
  const isOffLimits = (url: string): boolean => !external && !scope.hasSite(url);
  const asksForLongWait = (tried: Attempt): boolean =>
    isElsewhere(tried.lease) &&
    isTransient(tried) &&
    retryAfter(tried, scheduler.now()) > MAX_EXTERNAL_WAIT;
  // A transient failure is tried once more at the end, rather than raise a false alarm.
  const lastChance = (attempt: number): Retry | undefined =>
    attempt <= retries ? { attempt: retries + 1, wait: Infinity } : undefined;

  return {
    budget: THIS_RUN,
    wantsPages: false,
    judge(candidate) {
      if (!candidate.roles && candidate.data === UNWANTED) return { skip: 'barren' };
      const verdict = crawl.judge(
        candidate.roles ? candidate : { ...candidate, roles: Role.linked },
      );
      if (verdict.skip === 'invalid-url') return verdict;
      if (isOffLimits(candidate.url)) return { skip: 'external' };
      if (verdict.mode) return verdict;
      const harm = harmOf(candidate, crawl);
      if (harm) return { skip: harm };
      if (matches(crawl.exclude, candidate.url)) return { skip: 'excluded' };
      // A skip spares the host its lookup and its robots.txt too. `Findings` fills in the answer.
      const isKnown = !scope.hasSite(candidate.url) && cache?.trusted(candidate.url);
      return isKnown ? { skip: 'external' } : { mode: 'status' };
    },
    // Every link of a real page is tested. Those that only barren pages have get no role.
    judgeParked: ({ roles }) => (roles ? { mode: 'parked' } : { skip: 'barren' }),
    linksOfBarren: ({ found, nofollow }) =>
      found.map((link) => {
        if (link.roles !== Role.linked && link.roles !== Role.embedded) return link;
        const data = nofollow || link.roles === Role.embedded ? UNWANTED : undefined;
        return { ...link, roles: 0, data, intakeKey: undefined };
      }),
    isOffLimits,
    obeysNofollow: false,
    mayBecomePage: (url) => scope.contains(url),
    firstMethod,
    retryOf(tried) {
      const { lease, answer } = tried;
      if (asksForLongWait(tried)) return undefined;
      if (lease.method === 'HEAD')
        return needsGet(tried) ? { attempt: lease.attempt, wait: 0 } : undefined;
      if (lease.mode === 'robots')
        return answer && isElsewhere(lease) ? undefined : crawl.retryOf(tried);
      return crawl.retryOf(tried) ?? (isTransient(tried) ? lastChance(lease.attempt) : undefined);
    },
    retryUnasked: lastChance,
    givesUpAfter(tried) {
      if (!asksForLongWait(tried)) return undefined;
      const message = `${tried.lease.host} answered ${tried.answer?.status} and asks to be left alone for now`;
      return { kind: 'overloaded', message };
    },
    // Checking one link is no crawl: a robots.txt that fails there must not hide the link's status.
    needsRobots: ({ lease, error }) =>
      !isElsewhere(lease) ||
      (error !== undefined &&
        lease.url === robotsUrl(lease.host) &&
        !SIGNS_OF_LIFE.has(error.kind)),
    followUp: confirmRedirects,
  };
}

/** Downloads only what has links, or may be another site's bot wall. A body of no named type may turn out to be HTML. */
export const checkConditions =
  ({ scope }: Rules): HttpStep =>
  (next) =>
  (request: LeasedRequest) => {
    const mode = request.lease?.mode ?? 'status';
    if (mode === 'robots' || mode === 'sitemap') return next(request);
    // A seed may be a feed.
    const isSeed = !!request.lease && has(request.lease, Role.seed);
    const readsBody = (type: string, status?: number): boolean =>
      hasLinks(mode, type || 'text/html') ||
      (status === 503 && isHtml(type)) ||
      (isSeed && /xml|rss|^text\//.test(type));
    return next({ ...request, readsBody }).pipe(
      catchError((error: unknown) => {
        // A crawl refuses such a response, but its status is all that a link needs. Only a robot
        // challenge on the checked site stays a failure, since that page's links go unread.
        const isEnough =
          error instanceof FalseAnswer && (error.kind !== 'blocked' || !scope.hasSite(request.url));
        if (!isEnough) throw error;
        return of({ ...error.response, body: NO_BODY });
      }),
    );
  };

/** A URL is first asked for with HEAD, unless its body is likely to be needed. */
function firstMethod(url: string, mode: Lease['mode']): Lease['method'] {
  if (mode === 'robots' || mode === 'witness' || mode === 'sitemap') return 'GET';
  if (mode === 'page') return STATIC_FILE.test(url) ? 'HEAD' : 'GET';
  return mode === 'asset' && /^[^?]*\.css(\?|$)/i.test(url) ? 'GET' : 'HEAD';
}

/** Many servers get HEAD wrong, and a name can mislead about what has links. */
const needsGet = ({ lease, answer, error }: Attempt): boolean =>
  answer
    ? !answer.location && (!isSuccess(answer.status) || hasLinks(lease.mode, answer.contentType))
    : error !== undefined;

/** Some servers redirect HEAD alone to an error page, so such a redirect is asked for with GET too. */
function confirmRedirects(): FollowUp {
  const unconfirmed = new Map<string, string>();
  return {
    settled({ url, key, location }, { lease, error }) {
      if (location && !error && lease?.method === 'HEAD') unconfirmed.set(url, key);
      else unconfirmed.delete(url);
    },
    reopen(url, { location, state, status = 0 }) {
      const isDeadEnd = !location && (state === 'failed' || status >= 400);
      const key = isDeadEnd ? unconfirmed.get(url) : undefined;
      if (key !== undefined) unconfirmed.delete(url);
      return key;
    },
  };
}
