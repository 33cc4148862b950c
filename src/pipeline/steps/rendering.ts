import { from, mergeMap, Observable, of } from 'rxjs';
import type { LeasedRequest } from '../../frontier/lease.js';
import { Tabs } from '../../web/browser/tabs.js';
import { fetchOf } from '../../web/fetch.js';
import { isHtml, sniffMediaType } from '../../web/http/content-type.js';
import {
  isSuccess,
  type HttpRequest,
  type HttpResponse,
  type HttpStep,
} from '../../web/http/http.js';
import { withoutRoute } from '../../web/url/url.js';
import { Subrequests, type RenderContext } from './subrequests.js';

/** Emits the step that renders pages once the browser has started, and closes that on unsubscribe. */
export function rendering(context: RenderContext): Observable<HttpStep> {
  const { render = {}, timeout, maxSize, defaultEncoding, userAgent } = context.settings;
  const limits = {
    timeout,
    maxSize,
    defaultEncoding,
    userAgent,
    waitFor: render.waitFor,
    act: render.act,
    warn: context.warn,
  };

  const isWanted = ({ url, data }: HttpRequest, shell: HttpResponse): boolean =>
    render.when?.({ ...fetchOf(url, shell, defaultEncoding), url, data }) ?? true;

  return new Observable((subscriber) => {
    const tabs = new Tabs(render);
    const step: HttpStep = (next) => {
      const network = new Subrequests(next, context);
      return (request: LeasedRequest) => {
        const { lease, url, method } = request;
        const fetched = next({ ...request, url: withoutRoute(url) });
        const isShown = lease?.mode === 'page' || lease?.mode === 'control';
        if (!isShown || url !== lease.url || method !== 'GET') return fetched;
        return fetched.pipe(
          mergeMap((shell) => {
            const mediaType = sniffMediaType(shell);
            const isPage = isSuccess(shell.status) && isHtml(mediaType) && shell.body.size > 0;
            const saved = (): string | undefined => context.savedBody(lease)?.bytes().toString();
            return isPage && isWanted(request, shell)
              ? tabs.render({ ...limits, url: request.url, shell, mediaType, network, saved })
              : of(shell);
          }),
        );
      };
    };
    subscriber.add(() => tabs.close());
    return from(tabs.start()).subscribe({
      next: () => subscriber.next(step),
      error: (error: unknown) => subscriber.error(error),
    });
  });
}
