import { map, mergeMap, of, type Observable } from 'rxjs';
import { FatalError, PageError, UsageError } from '../../errors.js';
import { isTransientStatus } from '../../frontier/rules/retry.js';
import type { Services } from '../../operators/task.js';
import { fetchOf, type Fetch } from '../../web/fetch.js';
import { fillLoginForm, hasPasswordField } from '../../web/html/login-form.js';
import { followRedirects } from '../../web/http/follow-redirects.js';
import { isSuccess, type Http, type HttpRequest } from '../../web/http/http.js';
import { FORM_TYPE } from '../../web/http/queued-request.js';
import { sameDomain, siteOf } from '../../web/url/scope.js';
import { absoluteUrl, isWebUrl, originOf, parseUrl, targetOf } from '../../web/url/url.js';

export interface Login {
  /** The page that has the password form. */
  readonly url: string;
  /** What to fill in, by the fields' names. It is never stored or printed. */
  readonly fields: Readonly<Record<string, string>>;
}

export function checkLogin({ url, fields }: Login): void {
  const parsed = parseUrl(url);
  if (!parsed || !isWebUrl(parsed))
    throw new UsageError('the login page must be an http or https URL');
  const entries = Object.entries(fields ?? {});
  if (entries.length === 0) throw new UsageError('a login needs fields to fill in');
  const unset = entries.find(([, value]) => typeof value !== 'string');
  if (unset) throw new UsageError(`the login field "${unset[0]}" has no text`);
}

const LOGIN_PATH = /(log|sign)[-_]?[io]n|auth|session/i;

/**
 * Whether a URL is that of a login page, but for additions such as `?next=`. Where one script serves
 * every page, as in `index.php?action=login`, it is the query that names the page.
 */
export function isLoginPage(url: string, loginUrl: string): boolean {
  const pathOf = (each: string): string => targetOf(each).replace(/\/?(\?.*)?$/s, '');
  if (siteOf(url) !== siteOf(loginUrl) || pathOf(url) !== pathOf(loginUrl)) return false;
  if (LOGIN_PATH.test(pathOf(loginUrl))) return true;
  const query = parseUrl(url)?.searchParams;
  return [...(parseUrl(loginUrl)?.searchParams ?? [])].every(
    ([name, value]) => /^(\/|https?:)/.test(value) || query?.get(name) === value,
  );
}

interface Landing extends Fetch {
  readonly url: string;
}

/**
 * Fills in and submits the form once, and emits the URL that it was found at. A refusal ends the
 * crawl, since to try a wrong password again could lock the account.
 *
 * @internal
 */
export function logIn(
  { url: start, fields }: Login,
  http: Http,
  { maxSize, defaultEncoding }: Pick<Services, 'maxSize' | 'defaultEncoding'>,
): Observable<string> {
  const open = (
    request: Pick<HttpRequest, 'url' | 'method' | 'headers' | 'body'>,
  ): Observable<Landing> => {
    let { url } = request;
    return followRedirects({ ...request, maxSize }, (hop) => {
      // A 307 would send the password on.
      if (hop.body && !mayReceive(hop.url))
        throw refusal(`its form would send the password to ${originOf(hop.url)}`);
      url = hop.url;
      return http(hop);
    }).pipe(
      map((response) => {
        const { status } = response;
        if (isTransientStatus(status))
          throw new PageError('unreachable', `the login page answered ${status}`);
        return { ...fetchOf(url, response, defaultEncoding), url };
      }),
    );
  };
  const first = absoluteUrl(start);
  const refusal = (cause: string): FatalError =>
    new FatalError(`cannot log in at ${first.replace(/\?.*/s, '')}: ${cause}`);
  const mayReceive = (url: string): boolean =>
    sameDomain(first, url) && (url.startsWith('https:') || first.startsWith('http:'));

  return open({ url: first, method: 'GET', headers: {} }).pipe(
    mergeMap((page) => {
      const form = fillLoginForm(page.url, page, fields);
      // Sites send a visitor who is logged in away from the form.
      if (!form && isSuccess(page.status) && !isLoginPage(page.url, first)) return of(first);
      if (!form)
        throw refusal(
          isSuccess(page.status)
            ? 'the page has no form with a password field'
            : `it answered ${page.status}`,
        );

      const headers = { 'content-type': FORM_TYPE, origin: originOf(page.url), referer: page.url };
      return open({
        url: form.action,
        method: 'POST',
        headers,
        body: Buffer.from(String(form.values)),
      }).pipe(
        map((landing) => {
          const again = fillLoginForm(landing.url, landing, fields);
          const isBack =
            [page.url, form.action].some((url) => isLoginPage(landing.url, url)) ||
            again?.visible.join() === form.visible.join();
          if (!isBack || (isSuccess(landing.status) && !hasPasswordField(landing))) return page.url;
          const unknown = Object.keys(fields).filter((name) => !form.visible.includes(name));
          const hint =
            unknown.length > 0
              ? `The form has no field "${unknown[0]}", but has ${form.visible.join(', ')}`
              : 'Check the user name and the password';
          throw refusal(
            `${isSuccess(landing.status) ? 'the form came back' : `the form answered ${landing.status}`}. ${hint}`,
          );
        }),
      );
    }),
  );
}
