import { from, Observable } from 'rxjs';
import type { RenderJob } from '../../web/browser/tab.js';
import { Tabs } from '../../web/browser/tabs.js';
import type { Http, HttpResponse } from '../../web/http/http.js';
import { Subrequests, type RenderContext } from './subrequests.js';

export type Render = (
  page: Pick<RenderJob, 'url' | 'shell' | 'mediaType' | 'saved' | 'forbids'>,
) => Observable<HttpResponse>;

/** Emits once the browser has started, and closes that on unsubscribe. Pages make their requests through `http`. */
export function renderer(http: Http, context: RenderContext): Observable<Render> {
  const { render = {}, sandbox, timeout, maxSize, defaultEncoding, userAgent } = context.settings;
  const { waitFor, act, when } = render;
  const limits = { timeout, maxSize, defaultEncoding, userAgent, waitFor, act, warn: context.warn };
  return new Observable((subscriber) => {
    // Scripts that nobody asked to have run get a sandbox, or do not run.
    const tabs = new Tabs(render, sandbox ?? (when === 'auto' || undefined));
    const network = new Subrequests(http, context);
    subscriber.add(() => tabs.close());
    return from(tabs.start()).subscribe({
      next: () => subscriber.next((page) => tabs.render({ ...limits, ...page, network })),
      error: (error: unknown) => subscriber.error(error),
    });
  });
}
