import {
  catchError,
  defer,
  ignoreElements,
  map,
  mergeAll,
  mergeMap,
  NEVER,
  of,
  ReplaySubject,
  Subscription,
  take,
  type Observable,
} from 'rxjs';
import { messageOf, PageError, remedyOf } from '../../errors.js';
import type { Lease, LeasedRequest } from '../../frontier/lease.js';
import { has, Role } from '../../store/roles.js';
import { fetchOf } from '../../web/fetch.js';
import { forwardingTarget } from '../../web/html/forwarding.js';
import { isShell } from '../../web/html/shell.js';
import { isHtml, sniffMediaType } from '../../web/http/content-type.js';
import {
  isSuccess,
  NOTE,
  type Http,
  type HttpResponse,
  type HttpStep,
} from '../../web/http/http.js';
import { routeOf, targetOf, withoutRoute } from '../../web/url/url.js';
import { asksToRender, renderTime } from '../settings.js';
import type { Render } from './renderer.js';
import { ShellGuesses, type Shell } from './shell-guesses.js';
import type { RenderContext } from './subrequests.js';
import { responseWith } from '../../web/http/response.js';

/** Sends to the browser the pages that were asked for, or with `auto` those that are shells. */
export class Rendering {
  /** Whether pages may be making requests of their own. */
  isStarted = false;
  private readonly browser = new ReplaySubject<Render>(1);
  private readonly open = new Subscription();
  private readonly guesses: ShellGuesses;
  private readonly isAsked: boolean;
  private next!: Http;
  private firstUnrendered: string | undefined;

  constructor(private readonly context: RenderContext) {
    this.isAsked = asksToRender(context.settings);
    this.guesses = new ShellGuesses(context);
  }

  /** Fails if rendering was asked for, and no browser starts. */
  get failure(): Observable<never> {
    return this.isAsked ? this.started().pipe(ignoreElements()) : NEVER;
  }

  readonly step: HttpStep = (next) => {
    this.next = next;
    const fetch: Http = (request: LeasedRequest) => {
      const { lease, url, method } = request;
      const fetched = next(routeOf(url) ? { ...request, url: withoutRoute(url) } : request);
      const isShown = lease?.mode === 'page' || lease?.mode === 'control';
      if (!isShown || url !== lease.url || method !== 'GET') return fetched;
      return fetched.pipe(mergeMap((sent) => this.shown(request, lease, sent)));
    };
    return this.isAsked ? (request) => this.started().pipe(mergeMap(() => fetch(request))) : fetch;
  };

  close(): void {
    this.open.unsubscribe();
  }

  private started(): Observable<Render> {
    if (!this.isStarted) {
      this.isStarted = true;
      const loading = defer(() => import('./renderer.js')).pipe(
        mergeMap(({ renderer }) => renderer(this.next, this.context)),
      );
      this.open.add(loading.subscribe(this.browser));
    }
    return this.browser.pipe(take(1));
  }

  private shown(
    request: LeasedRequest,
    lease: Lease,
    sent: HttpResponse,
  ): Observable<HttpResponse> {
    const { settings, rules, savedCopy, isLocal } = this.context;
    const { render, defaultEncoding, force } = settings;
    const { url, data } = request;
    const mediaType = sniffMediaType(sent);
    if (!isSuccess(sent.status) || !isHtml(mediaType) || sent.body.size === 0) return of(sent);
    const saved = (): string | undefined => savedCopy(lease)?.body?.bytes().toString();
    const page = { url, shell: sent, mediaType, saved };

    if (render && render.when !== 'auto') {
      const isWanted = render.when?.({ ...fetchOf(url, sent, defaultEncoding), url, data }) ?? true;
      return isWanted ? this.started().pipe(mergeMap((rendered) => rendered(page))) : of(sent);
    }
    const wasRendered = (): boolean => savedCopy(lease)?.headers[NOTE.rendered] !== undefined;
    if (!render) {
      if (force || !wasRendered() || !isShell(sent.body.bytes())) return of(sent);
      throw new PageError('render', 'it is a script shell, and its saved copy is rendered', {
        remedy: 'keepRendering',
      });
    }
    const forwards = (): boolean => !!forwardingTarget(url, sent, defaultEncoding, true);
    if (!rules.scope.hasSite(url) || !isShell(sent.body.bytes()) || forwards())
      return of(routeOf(url) ? toPageItself(url) : sent);

    // Every file of a folder is a seed, but only its home page stands for the site.
    const isSeed =
      has(lease, Role.seed) && (!isLocal?.(url) || /^\/(index\.html?)?$/.test(targetOf(url)));
    const shell = { ...page, wasRendered: wasRendered(), isSeed };
    if (!this.guesses.isWorthTrying(shell)) return of(sent);
    request.onOvertime?.(renderTime(settings));
    return this.started().pipe(
      map((rendered) => this.guesses.tryOut(shell, rendered)),
      catchError((cause: unknown) => of(of(this.withoutBrowser(shell, cause)))),
      mergeAll(),
    );
  }

  private withoutBrowser({ url, shell, isSeed, wasRendered }: Shell, cause: unknown): HttpResponse {
    const remedy = remedyOf(cause) === 'noSandbox' ? 'shellSandbox' : 'noRender';
    if (isSeed || wasRendered)
      throw new PageError('render', `it is a script shell, and ${messageOf(cause)}`, { remedy });
    this.firstUnrendered ??= url;
    this.context.warn(
      `script shells such as ${this.firstUnrendered} are left empty, since ${messageOf(cause)}`,
      { remedy },
    );
    return shell;
  }
}

/** A route means nothing to a page that is not rendered. The empty fragment keeps it from being carried over. */
const toPageItself = (url: string): HttpResponse =>
  responseWith(302, { location: `${withoutRoute(url)}#` });
