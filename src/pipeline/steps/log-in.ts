import { catchError, from, map, mergeMap, of, type Observable } from 'rxjs';
import { FatalError, messageOf, PageError, UsageError } from '../../errors.js';
import { isTransientStatus, neverArrived } from '../../frontier/rules/retry.js';
import type { Services } from '../../operators/task.js';
import { fetchOf, type Fetch } from '../../web/fetch.js';
import {
  asksForCode,
  fillLoginForm,
  fillNameForm,
  hasPasswordField,
  type FilledForm,
} from '../../web/html/login-form.js';
import { followRedirects, type Hop } from '../../web/http/follow-redirects.js';
import { isSuccess, type Http } from '../../web/http/http.js';
import { FORM_TYPE } from '../../web/http/queued-request.js';
import { sameDomain, siteOf } from '../../web/url/scope.js';
import {
  absoluteUrl,
  originOf,
  parseUrl,
  parseWebUrl,
  targetOf,
  withoutQuery,
} from '../../web/url/url.js';

export interface Login {
  /** The page that has the password form. */
  readonly url: string;
  /** What to fill in, by the fields' names. It is never stored or printed. */
  readonly fields: Readonly<Record<string, string>>;
}

export function checkLogin({ url, fields }: Login): void {
  if (!parseWebUrl(url)) throw new UsageError('the login page must be an http or https URL');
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

/** A page that a login may have been sent on to, as by single sign-on. */
const SIGN_IN_PATH = /(log|sign)[-_]?[io]n|\b(o?auth|sso|identifier)\b/i;

interface Landing extends Fetch {
  readonly url: string;
}

/** @internal */
export interface LoggedIn {
  /** Where the form was found. */
  readonly formUrl: string;
  /** The page that the form led on to, if that opened. */
  readonly landingUrl?: string;
  /** That page did not open, so the login may not have worked. */
  readonly isDoubtful?: boolean;
}

/** The login page answered with an error that may pass. As for a host that is down, the URL that waited for it is retried. */
class BusyError extends PageError {
  constructor(status: number) {
    super('unreachable', `the login page answered ${status}`);
  }
}

/**
 * Fills in and submits the form, after any that asks for the name first. Once the password has been
 * posted, every error ends the crawl, since to post it again could lock the account.
 *
 * @internal
 */
export function logIn(
  { url: start, fields }: Login,
  http: Http,
  { maxSize, defaultEncoding }: Pick<Services, 'maxSize' | 'defaultEncoding'>,
): Observable<LoggedIn> {
  const first = absoluteUrl(start);
  const cannot = `cannot log in at ${withoutQuery(first)}`;
  const refusal = (cause: string): FatalError => new FatalError(`${cannot}: ${cause}`);
  const mayReceive = (url: string): boolean =>
    sameDomain(first, url) && (url.startsWith('https:') || first.startsWith('http:'));

  function open(request: Hop, onHop?: (hop: Hop) => void): Observable<Landing> {
    let { url } = request;
    return followRedirects({ ...request, maxSize }, (hop) => {
      // A 307 would send the password on.
      if (hop.body && !mayReceive(hop.url))
        throw refusal(`its form would send the password to ${originOf(hop.url)}`);
      url = hop.url;
      onHop?.(hop);
      return http(hop);
    }).pipe(
      map((response) => {
        const { status } = response;
        if (isTransientStatus(status)) throw new BusyError(status);
        return { ...fetchOf(url, response, defaultEncoding), url };
      }),
    );
  }

  function begin(page: Landing): Observable<LoggedIn> {
    const form = fillLoginForm(page.url, page, fields);
    if (form) return sendPassword(page, form, fields);
    if (!isSuccess(page.status)) throw refusal(`it answered ${page.status}`);
    const isOwn = isLoginPage(page.url, first);
    const nameForm =
      (isOwn || SIGN_IN_PATH.test(targetOf(page.url))) && fillNameForm(page.url, page, fields);
    if (nameForm) return sendName(page, nameForm);
    if (isOwn) throw refusal('the page has no form with a password field');
    // Sites send a visitor who is logged in away from the form.
    return of({ formUrl: first });
  }

  function sendName(page: Landing, nameForm: FilledForm): Observable<LoggedIn> {
    const left = Object.keys(fields).filter((name) => !nameForm.visible.includes(name));
    // The password may be among them, in a field that shows it.
    if (left.length === 0) throw refusal('the page has no form with a password field');
    if (!mayReceive(nameForm.action))
      throw refusal(`its form would send the name to ${originOf(nameForm.action)}`);
    return requestOf(page, nameForm).pipe(
      mergeMap((request) => open(request)),
      mergeMap((next) => {
        const asked = fillLoginForm(next.url, next, fields)?.visible ?? [];
        const rest = Object.fromEntries(
          Object.entries(fields).filter(([name]) => left.includes(name) || asked.includes(name)),
        );
        const form = fillLoginForm(next.url, next, rest);
        if (form) return sendPassword(next, form, rest);
        throw asksForCode(next)
          ? new FatalError(`${cannot}: after the name, it asks for a one-time code`, {
              remedy: 'browserSession',
            })
          : refusal('it asks for the name first, and then shows no password form. Check the name');
      }),
      map((done) => ({ ...done, formUrl: page.url })),
    );
  }

  function sendPassword(
    page: Landing,
    form: FilledForm,
    given: Login['fields'],
  ): Observable<LoggedIn> {
    const formUrl = page.url;
    let isSentOn = false;
    return requestOf(page, form).pipe(
      mergeMap((request) => open(request, (hop) => (isSentOn = !hop.body))),
      map((landing): LoggedIn => {
        const isSameForm =
          fillLoginForm(landing.url, landing, given)?.visible.join() === form.visible.join();
        if (!isSameForm && asksForCode(landing))
          throw new FatalError(`${cannot}: after the password, it asks for a one-time code`, {
            remedy: 'browserSession',
          });
        const isOpen = isSuccess(landing.status);
        const isBack =
          isSameForm || [formUrl, form.action].some((url) => isLoginPage(landing.url, url));
        if (!isBack || (isOpen && !hasPasswordField(landing)))
          return {
            formUrl,
            landingUrl: isOpen && isSentOn ? landing.url : undefined,
            isDoubtful: !isOpen,
          };
        const unknown = Object.keys(given).filter((name) => !form.visible.includes(name));
        const hint =
          unknown.length > 0
            ? `The form has no field "${unknown[0]}", but has ${form.visible.join(', ')}`
            : 'Check the user name and the password';
        throw refusal(
          `${isOpen ? 'the form came back' : `the form answered ${landing.status}`}. ${hint}`,
        );
      }),
      catchError((error: unknown) => {
        if (error instanceof FatalError) throw error;
        // Only the page behind the form failed, and the crawl does not need that.
        if (isSentOn) return of({ formUrl, isDoubtful: true });
        throw error instanceof PageError && !(error instanceof BusyError) && neverArrived(error)
          ? error
          : refusal(`${messageOf(error)}, and a password is posted only once`);
      }),
    );
  }

  return open({ url: first, method: 'GET', headers: {} }).pipe(mergeMap(begin));
}

/** The request that submits a page's form. */
function requestOf(page: Landing, form: FilledForm): Observable<Hop> {
  const { action, method, values } = form;
  const headers = { referer: page.url };
  if (method === 'GET')
    return of({ url: absoluteUrl(`?${String(values)}`, action), method, headers });
  const posting = (type: string, body: Buffer): Hop => ({
    url: action,
    method,
    headers: { ...headers, 'content-type': type, origin: originOf(page.url) },
    body,
  });
  if (!form.isMultipart) return of(posting(FORM_TYPE, Buffer.from(String(values))));
  const data = new FormData();
  for (const [name, value] of values) data.append(name, value);
  const encoded = new Response(data);
  const type = encoded.headers.get('content-type') ?? '';
  return from(encoded.arrayBuffer()).pipe(map((bytes) => posting(type, Buffer.from(bytes))));
}
