import { unescape } from 'node:querystring';
import { defer, map } from 'rxjs';
import type { Link } from '../url/link.js';
import { siteOf, type Scope } from '../url/scope.js';
import { withoutCredentials } from '../url/url.js';
import { cookieJar, type Cookies } from './cookies.js';
import type { Headers, HttpRequest, HttpResponse, HttpStep } from './http.js';
import { hasPlaceholder, SecretKeeper } from './secret-keeper.js';
import { isSecretHeader, mayLogIn } from './secrets.js';

export interface SessionSettings {
  readonly userAgent: string;
  /** With lower-case names. */
  readonly headers: Headers;
  readonly cookies?: string;
  readonly login?: object;
}

/** What a crawl adds to every request, whatever the adapter: its name, cookies and secrets. */
export class Session {
  readonly secrets = new SecretKeeper();
  private hasSecretSeed = false;
  private readonly jar: Cookies;
  private readonly basicAuth = new Map<string, string>();

  constructor(
    private readonly scope: Scope,
    private readonly settings: SessionSettings,
  ) {
    this.jar = cookieJar(settings.cookies);
  }

  /** Whether the user gave anything that a site could take for a login. */
  get hasCredentials(): boolean {
    return this.isLoggedIn || Object.keys(this.settings.headers).length > 0;
  }

  /** The same, but for headers that only describe the client. */
  get isLoggedIn(): boolean {
    return this.hasSecretSeed || this.hasGivenLogin;
  }

  /** Whether a URL has a seed's token, in a crawl that has no other way to log in. */
  carriesLogin(url: string): boolean {
    return hasPlaceholder(url) && !this.hasGivenLogin;
  }

  /** Whether a request there may act in the user's name. Cookies can reach beyond the crawl's own sites. */
  isLoggedInAt(url: string): boolean {
    if (!this.isLoggedIn || !/^https?:/.test(url)) return false;
    return this.scope.hasSite(url) || !!this.jar.header(url);
  }

  /**
   * Keeps a seed's secrets for its site, and gives the seed without them.
   *
   * @param given Its URL with any user name and password.
   */
  takeSecrets(seed: Link, { username, password }: URL): Link {
    const url = this.secrets.hideInSeed(seed.url);
    if (username || password) {
      const pair = Buffer.from(`${unescape(username)}:${unescape(password)}`);
      this.basicAuth.set(siteOf(url), `Basic ${pair.toString('base64')}`);
    }
    this.hasSecretSeed ||= url !== seed.url || Object.keys(seed.headers ?? {}).some(isSecretHeader);
    return this.secrets.hideInLink({ ...seed, url });
  }

  readonly step: HttpStep = (next) => (request) =>
    defer(() => next({ ...request, headers: this.headersFor(request) })).pipe(
      map((response) => this.withoutSecrets(request.url, response)),
    );

  private get hasGivenLogin(): boolean {
    const { headers, cookies, login } = this.settings;
    const hasHeader = Object.keys(headers).some(mayLogIn);
    return this.basicAuth.size > 0 || (cookies ?? login) !== undefined || hasHeader;
  }

  private headersFor({ url, headers: own, anonymous }: HttpRequest): Headers {
    const headers: Record<string, string> = {
      'user-agent': this.settings.userAgent,
      accept: 'text/html,application/xhtml+xml,*/*;q=0.8',
      ...own,
    };
    if (anonymous) return headers;
    if (this.hasCredentials && this.scope.trusts(url)) {
      const authorization = this.basicAuth.get(siteOf(url));
      if (authorization) headers.authorization = authorization;
      Object.assign(headers, this.settings.headers);
    }
    const cookie = this.jar.header(url, headers.cookie);
    if (cookie) headers.cookie = cookie;
    else if (headers.cookie) delete headers.cookie;
    return headers;
  }

  private withoutSecrets(url: string, response: HttpResponse): HttpResponse {
    const { status, statusText, headers, cookies, body } = response;
    if (cookies?.length) this.jar.store(url, cookies);
    const { location } = headers;
    const safe = location?.includes('@')
      ? { ...headers, location: withoutCredentials(location) }
      : headers;
    return { status, statusText, headers: safe, body };
  }
}
