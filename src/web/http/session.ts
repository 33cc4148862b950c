import { unescape } from 'node:querystring';
import { defer, map, throwError, timeout, type Observable, type SchedulerLike } from 'rxjs';
import { PageError } from '../../errors.js';
import { cookieJar, type Cookies } from './cookies.js';
import type { Headers, Http, HttpRequest, HttpResponse } from './http.js';
import { siteOf, type Scope } from '../url/scope.js';
import { withoutCredentials } from '../url/url.js';

export interface SessionSettings {
  readonly userAgent: string;
  /** With lower-case names. */
  readonly headers: Headers;
  readonly cookies?: string;
  readonly delay?: number;
  readonly timeout: number;
  readonly maxSize: number;
  readonly scheduler: SchedulerLike;
}

export interface SessionRequest extends Partial<Omit<HttpRequest, 'maxSize'>> {
  readonly url: string;
  /** Made for another site's page, so it gets neither the user's secrets nor cookies. */
  readonly anonymous?: boolean;
}

/** What a crawl adds to every request, whatever the adapter: identity, secrets and a deadline. */
export class Session {
  private readonly jar: Cookies;
  private readonly logins = new Map<string, string>();

  constructor(
    private readonly http: Http,
    private readonly scope: Scope,
    private readonly settings: SessionSettings,
  ) {
    this.jar = cookieJar(settings.cookies);
  }

  /** Whether the user gave anything that a site could take for a login. */
  get hasCredentials(): boolean {
    const { headers, cookies } = this.settings;
    return this.logins.size > 0 || cookies !== undefined || Object.keys(headers).length > 0;
  }

  /** Keeps the user name and password of a seed, if it has any, for that seed's site. */
  logIn(seed: URL): void {
    if (seed.username === '' && seed.password === '') return;
    const pair = Buffer.from(`${unescape(seed.username)}:${unescape(seed.password)}`);
    this.logins.set(siteOf(`${seed.origin}/`), `Basic ${pair.toString('base64')}`);
  }

  request(request: SessionRequest): Observable<HttpResponse> {
    const { timeout: limit, maxSize, delay = 0, scheduler } = this.settings;
    const late = (): PageError =>
      new PageError('timeout', `no whole response within ${limit / 1000} s (see --timeout)`);
    const { url, method = 'GET', body, firstBytes, readsBody, onSent } = request;
    const paced = request.paced || delay > 0;
    return defer(() => {
      const headers = this.headersFor(request);
      return this.http({
        url,
        method,
        headers,
        body,
        maxSize,
        firstBytes,
        readsBody,
        paced,
        onSent,
      });
    }).pipe(
      // The port emits once, when the body is whole, so a slow drip cannot slip past this.
      timeout({ first: limit, scheduler, with: () => throwError(late) }),
      map((response) => this.withoutSecrets(request.url, response)),
    );
  }

  private headersFor({ url, headers: own, anonymous }: SessionRequest): Headers {
    const headers: Record<string, string> = {
      'user-agent': this.settings.userAgent,
      accept: 'text/html,application/xhtml+xml,*/*;q=0.8',
      ...own,
    };
    if (anonymous) return headers;
    if (this.hasCredentials && this.scope.trusts(url)) {
      const login = this.logins.get(siteOf(url));
      if (login) headers.authorization = login;
      Object.assign(headers, this.settings.headers);
    }
    const cookie = this.jar.header(url);
    if (cookie) headers.cookie = headers.cookie ? `${headers.cookie}; ${cookie}` : cookie;
    return headers;
  }

  private withoutSecrets(url: string, response: HttpResponse): HttpResponse {
    const { status, statusText, headers, cookies, body } = response;
    if (cookies?.length) this.jar.store(url, cookies);
    const { location } = headers;
    if (!location?.includes('@')) return { status, statusText, headers, body };
    return {
      status,
      statusText,
      headers: { ...headers, location: withoutCredentials(location) },
      body,
    };
  }
}
