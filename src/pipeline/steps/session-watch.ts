import { tap } from 'rxjs';
import { PageError } from '../../errors.js';
import { isGone } from '../../frontier/rules/copy.js';
import { answerOf } from '../../web/http/answer.js';
import { discardBody } from '../../web/http/body.js';
import type { HttpStep } from '../../web/http/http.js';
import type { Session } from '../../web/http/session.js';
import { sendsToLogin } from '../../web/url/login-urls.js';
import type { Scope } from '../../web/url/scope.js';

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
          ? `it leads to the login page ${location.split('?', 1)[0]}`
          : 'it answers 401';
        throw new PageError('login', `${sign}, so the session may have ended`);
      }),
    );
