import {
  AsyncSubject,
  BehaviorSubject,
  defer,
  finalize,
  first,
  last,
  map,
  mergeMap,
  of,
  share,
  type Observable,
} from 'rxjs';
import { FatalError, PageError } from '../../errors.js';
import { isProbe, type LeasedRequest } from '../../frontier/lease.js';
import type { Services } from '../../operators/task.js';
import { answerOf } from '../../web/http/answer.js';
import { discardBody } from '../../web/http/body.js';
import type { HttpRequest, HttpResponse, HttpStep } from '../../web/http/http.js';
import { siteOf, type Scope } from '../../web/url/scope.js';
import { absoluteUrl } from '../../web/url/url.js';
import { isLoginPage, logIn, type Login } from './log-in.js';

/** How often one request is made, when the session keeps ending under it. */
const MAX_TRIES = 4;
/** Logins in a row after which no page opened. More might get the account locked. */
const MAX_FUTILE_LOGINS = 5;

/**
 * Logs in before the first request. When one is sent back to the login page or gets 401, logs in
 * again, once for all that wait, and asks again.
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
    // A late answer to the old session could set a cookie over that of the new one.
    const newSession = (): Observable<string> =>
      inFlight.pipe(
        first((count) => count === 0),
        mergeMap(() => logIn(login, next, limits)),
        share({ connector: () => new AsyncSubject(), resetOnComplete: false }),
      );
    let session = newSession();
    let futileLogins = 0;

    const counted = (request: HttpRequest): Observable<HttpResponse> =>
      defer(() => {
        inFlight.next(inFlight.value + 1);
        return next(request).pipe(finalize(() => inFlight.next(inFlight.value - 1)));
      });

    const send = (
      request: HttpRequest,
      tries: number,
      mayRenew: boolean,
    ): Observable<HttpResponse> =>
      defer(() => {
        const used = session;
        return used.pipe(
          mergeMap((formUrl) =>
            counted(request).pipe(
              last(),
              map((response) => ({ response, formUrl })),
            ),
          ),
          mergeMap(({ response, formUrl }) => {
            const { status, location } = answerOf(request.url, response);
            const isSentBack = [loginUrl, formUrl].some(
              (url) => location && isLoginPage(location, url) && !isLoginPage(request.url, url),
            );
            if (status !== 401 && !isSentBack) {
              futileLogins = 0;
              return of(response);
            }
            discardBody(response.body);
            const renews = used === session;
            if (tries >= MAX_TRIES || (renews && !mayRenew)) {
              throw new PageError(
                'login',
                `${status === 401 ? 'it answers 401' : 'it leads to the login page'} even after a new login`,
              );
            }
            if (renews && ++futileLogins > MAX_FUTILE_LOGINS) {
              throw new FatalError(
                `the session ends at once: ${request.url} is turned away after ${MAX_FUTILE_LOGINS} logins in a row`,
              );
            }
            if (renews) session = newSession();
            return send(request, tries + 1, mayRenew && !renews);
          }),
        );
      });

    return (request: LeasedRequest) => {
      const { url, anonymous, lease } = request;
      const isOwn = !anonymous && (scope.trusts(url) || siteOf(url) === siteOf(loginUrl));
      return isOwn && !(lease && isProbe(lease)) ? send(request, 1, true) : next(request);
    };
  };
}
