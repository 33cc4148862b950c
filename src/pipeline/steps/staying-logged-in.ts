import {
  AsyncSubject,
  BehaviorSubject,
  defer,
  finalize,
  first,
  last,
  map,
  mergeMap,
  NEVER,
  of,
  share,
  tap,
  type Observable,
} from 'rxjs';
import { FatalError, PageError } from '../../errors.js';
import { isProbe, type LeasedRequest } from '../../frontier/lease.js';
import type { Services } from '../../operators/task.js';
import { answerOf } from '../../web/http/answer.js';
import { discardBody } from '../../web/http/body.js';
import {
  isSuccess,
  type HttpRequest,
  type HttpResponse,
  type HttpStep,
} from '../../web/http/http.js';
import { siteOf, type Scope } from '../../web/url/scope.js';
import { absoluteUrl, withoutQuery } from '../../web/url/url.js';
import { isLoginPage, logIn, type LoggedIn, type Login } from './log-in.js';
import { isGone } from '../../frontier/rules/copy.js';
import type { Session } from '../../web/http/session.js';
import { sendsToLogin } from '../../web/url/login-urls.js';

/** How often one request is made, when the session keeps ending under it. */
const MAX_TRIES = 4;
/** Logins in a row after which no page opened. More might get the account locked. */
const MAX_FUTILE_LOGINS = 5;
/** A login that has opened no page is given up on once this many were turned away. */
const MAX_SHUT_PAGES = 20;

/**
 * Logs in before the first request. When one is sent back to the login page or gets 401, logs in
 * again, once for all that wait, and asks again. A login that has opened no page yet, or has left one
 * shut, is repeated only if a page that it did open is now turned away too.
 *
 * ```text
 * a      ---^-!      ^-!     sent back, and asked again
 * b      ---^--!     ^-!
 * login  ^--!  ^-----!
 * ```
 */
export function stayingLoggedIn(
  login: Login,
  scope: Scope,
  limits: Pick<Services, 'maxSize' | 'defaultEncoding'>,
): HttpStep {
  const loginUrl = absoluteUrl(login.url);
  return (next) => {
    const inFlight = new BehaviorSubject(0);
    let futileLogins = 0;
    let shutPages = 0;
    /** Whether this session has opened a page, and whether any has. */
    let [hasOpened, hasEverOpened] = [false, false];
    let isDoubtful = false;
    /** A page that a session has opened. */
    let witness: string | undefined;

    const isTurnedAway = (url: string, response: HttpResponse, formUrl: string): boolean => {
      const { status, location } = answerOf(url, response);
      return (
        status === 401 ||
        [loginUrl, formUrl].some(
          (form) => location && isLoginPage(location, form) && !isLoginPage(url, form),
        )
      );
    };

    const hasEnded = ({ formUrl }: LoggedIn): Observable<boolean> => {
      const url = witness;
      if (hasOpened && !isDoubtful) return of(true);
      if (url === undefined) return of(false);
      return next({ url, method: 'GET', headers: {}, maxSize: limits.maxSize, firstBytes: 0 }).pipe(
        map((response) => isTurnedAway(url, response, formUrl)),
      );
    };

    const loggingIn = defer(() => {
      if (futileLogins > MAX_FUTILE_LOGINS)
        throw new FatalError(
          `the session ends at once: no page opened after ${MAX_FUTILE_LOGINS} logins in a row`,
        );
      return logIn(login, next, limits);
    }).pipe(
      tap((done) => {
        futileLogins++;
        hasOpened = false;
        isDoubtful = done.isDoubtful ?? false;
        witness ??= done.landingUrl;
      }),
    );

    // A late answer to the old session could set a cookie over that of the new one.
    const newSession = (old?: LoggedIn): Observable<LoggedIn> =>
      inFlight.pipe(
        first((count) => count === 0),
        mergeMap(() =>
          old ? hasEnded(old).pipe(mergeMap((isSo) => (isSo ? loggingIn : of(old)))) : loggingIn,
        ),
        share({
          connector: () => new AsyncSubject(),
          resetOnComplete: false,
          // A refusal stands, even if a rendered page's request has swallowed it.
          resetOnError: (error) => (error instanceof FatalError ? NEVER : of(error)),
        }),
      );
    let session = newSession();

    const counted = (request: LeasedRequest, { formUrl }: LoggedIn): Observable<HttpResponse> =>
      defer(() => {
        const { url, method, lease } = request;
        inFlight.next(inFlight.value + 1);
        return next(request).pipe(
          tap((response) => {
            if (isTurnedAway(url, response, formUrl)) return;
            futileLogins = 0;
            hasOpened = hasEverOpened = true;
            const isPage = method === 'GET' && lease?.mode === 'page';
            if (isPage && (isSuccess(response.status) || response.status === 304)) witness = url;
          }),
          finalize(() => inFlight.next(inFlight.value - 1)),
        );
      });

    const send = (
      request: HttpRequest,
      tries: number,
      mayRenew: boolean,
    ): Observable<HttpResponse> =>
      defer(() => {
        const used = session;
        return used.pipe(
          mergeMap((current) =>
            counted(request, current).pipe(
              last(),
              map((response) => ({ response, current })),
            ),
          ),
          mergeMap(({ response, current }) => {
            if (!isTurnedAway(request.url, response, current.formUrl)) return of(response);
            discardBody(response.body);
            const renews = used === session;
            if (tries >= MAX_TRIES || (renews && !mayRenew)) {
              isDoubtful = true;
              const sign = response.status === 401 ? 'answers 401' : 'leads to the login page';
              if (hasEverOpened || ++shutPages < MAX_SHUT_PAGES)
                throw new PageError('login', `it ${sign} even after a login`);
              throw new FatalError(`the login opens no page: ${request.url} still ${sign}`, {
                remedy: 'browserSession',
              });
            }
            if (renews) session = newSession(current);
            return send(request, tries + 1, mayRenew && !renews);
          }),
        );
      });

    return (request: LeasedRequest) => {
      const { url, anonymous, lease } = request;
      const isOwn = !anonymous && (scope.trusts(url) || siteOf(url) === siteOf(loginUrl));
      return isOwn && !(lease && isProbe(lease) && lease.mode !== 'control')
        ? send(request, 1, true)
        : next(request);
    };
  };
}

/**
 * Fails a request that a site turns away as from a stranger, though the crawl has credentials for it.
 * The login page is then neither followed nor kept, and the URL is asked for again by the next run.
 */
export const sessionWatch =
  (session: Session, scope: Scope): HttpStep =>
  (next) =>
  (request) =>
    next(request).pipe(
      tap((response) => {
        const { url } = request;
        if (!session.isLoggedIn || !scope.trusts(url)) return;
        const { status, location } = answerOf(url, response);
        if (status !== 401 && !(location && !isGone(status) && sendsToLogin(url, location))) return;
        discardBody(response.body);
        const sign = location
          ? `it leads to the login page ${withoutQuery(location)}`
          : 'it answers 401';
        throw new PageError('login', `${sign}, so the session may have ended`);
      }),
    );
