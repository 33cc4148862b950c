import { catchError, defer, map } from 'rxjs';
import { PageError } from '../../errors.js';
import type { LeasedRequest } from '../../frontier/lease.js';
import {
  mapHeaders,
  type Headers,
  type HttpRequest,
  type HttpResponse,
  type HttpStep,
} from '../../web/http/http.js';
import { hasPlaceholder, type SecretKeeper } from '../../web/http/secret-keeper.js';
import { isSecretHeader, LEAST_UNIQUE, mayLogIn, secretsIn } from '../../web/http/secrets.js';
import type { Scope } from '../../web/url/scope.js';
import { withoutRoute } from '../../web/url/url.js';

/** The crawl follows what these say, so they change only in the parameters of their URLs. */
const HAS_URLS = new Set(['location', 'content-location', 'link', 'refresh']);

interface Context {
  readonly secrets: SecretKeeper;
  readonly scope: Scope;
  /** The headers that the user gave for the whole crawl. */
  readonly given: Headers;
  /** Called when a URL of the crawl is asked for with a secret header. */
  readonly onSecret: () => void;
}

/**
 * Puts secrets in the place of their placeholders as a request leaves, and placeholders in the place
 * of the secrets that its answer or its error repeats.
 */
export function keepingSecrets({ secrets, scope, given, onSecret }: Context): HttpStep {
  function revealed(request: HttpRequest): HttpRequest {
    if (![request.url, ...Object.values(request.headers)].some(hasPlaceholder)) return request;
    const url = secrets.revealInUrl(request.url);
    const param = /[?&]([^=?&]+)=REDACTED-/.exec(url)?.[1];
    if (param && scope.trusts(url) && secrets.valuesIn(url).length === 0)
      throw notGiven(`the parameter "${param}"`);
    const fields = Object.entries(request.headers).flatMap(([name, text]): [string, string][] => {
      const value = name === 'referer' ? text : secrets.revealInHeader(url, name, text);
      if (!isSecretHeader(name) || !hasPlaceholder(value)) return [[name, value]];
      if (secrets.valuesIn(value).length === 0) throw notGiven(`the header "${name}"`);
      // It is another site's.
      return [];
    });
    return { ...request, url, headers: Object.fromEntries(fields) };
  }

  /** What an answer must not repeat, each with the name that it was sent under. */
  function sentWith({ url, lease }: LeasedRequest, { headers }: HttpRequest): [string, string][] {
    const sent = secrets.valuesIn(url).map((value): [string, string] => ['', value]);
    for (const [name, value] of Object.entries(headers)) {
      const isGiven = name in given && mayLogIn(name);
      if (!isGiven && !isSecretHeader(name)) continue;
      const parts = secretsIn(name, value);
      sent.push(...parts.map((part): [string, string] => [name, part]));
      if (name === 'cookie' || !isSecretHeader(name)) continue;
      // A rendered page's scripts send keys of their own, also on a site that is open to all.
      if (lease && lease.id > 0 && url === withoutRoute(lease.url)) onSecret();
      // Links and redirects may carry it in their queries.
      if (isGiven) secrets.hold(url, name, parts[0]!);
    }
    return sent;
  }

  return (next) => (request) =>
    defer(() => {
      const real = revealed(request);
      const sent = sentWith(request, real);
      if (sent.length === 0 && secrets.isEmpty) return next(real);
      const hide = (text: string, field?: string): string =>
        sent.reduce((rest, [name, value]) => {
          const isEcho =
            value.length >= LEAST_UNIQUE ? rest.includes(value) : name === field && rest === value;
          return isEcho && value
            ? rest.replaceAll(value, secrets.hold(request.url, name, value))
            : rest;
        }, secrets.hide(text));
      const withoutEchoes = (response: HttpResponse): HttpResponse => ({
        ...response,
        statusText: hide(response.statusText),
        headers: mapHeaders(response.headers, (value, name) =>
          HAS_URLS.has(name) ? secrets.hide(value) : hide(value, name),
        ),
      });
      return next(real).pipe(
        map(withoutEchoes),
        catchError((error: unknown) => {
          if (error instanceof PageError) error.message = hide(error.message);
          throw error;
        }),
      );
    });
}

/** Of the kind `login`, so that the next run asks for the URL again. */
const notGiven = (what: string): PageError =>
  new PageError('login', `it needs ${what}, a secret that is never stored. Give that again`);
