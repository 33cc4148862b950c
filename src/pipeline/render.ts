import { mergeMap, Observable, of, tap } from 'rxjs';
import { PageError } from '../errors.js';
import type { Lease } from '../frontier/frontier.js';
import { isOffLimits } from '../frontier/rules/policy.js';
import { isTransient, isTransientStatus } from '../frontier/rules/retry.js';
import type { RenderOptions } from '../web/browser/options.js';
import { Tabs } from '../web/browser/tabs.js';
import { Traffic } from '../web/browser/traffic.js';
import { isHtml } from '../web/http/content-type.js';
import { isSuccess, type HttpResponse } from '../web/http/http.js';
import type { SessionRequest } from '../web/http/session.js';
import { fetchOf } from './fetch.js';
import type { Run } from './run.js';

const FIRST_BACKOFF = 500;

/** Stands in front of a run's session: makes a lease's request, and renders what is a page. */
export type Renderer = (
  run: Run,
  lease: Lease,
  request: SessionRequest,
) => Observable<HttpResponse>;

/** Emits once the browser has started, and closes it on unsubscribe. */
export function openRenderer(options: RenderOptions): Observable<Renderer> {
  return new Observable((subscriber) => {
    const tabs = new Tabs(options);
    const traffics = new WeakMap<Run, Traffic>();

    const renderer: Renderer = (run, lease, request) => {
      const traffic = traffics.get(run) ?? trafficOf(run);
      traffics.set(run, traffic);
      const response = traffic.send(request);
      if (lease.mode === 'robots')
        return response.pipe(tap((robots) => traffic.learn(lease.host, robots)));
      if (lease.mode !== 'page' || lease.method !== 'GET') return response;

      const { url } = lease;
      const { timeout, maxSize, defaultEncoding, userAgent } = run.settings;
      const rules = { timeout, maxSize, defaultEncoding, userAgent, waitFor: options.waitFor };
      return response.pipe(
        mergeMap((shell) => {
          const { status, contentType: mediaType, body } = fetchOf(url, shell, defaultEncoding);
          if (!isSuccess(status) || !isHtml(mediaType) || body.size === 0) return of(shell);
          return tabs.render({ ...rules, url, shell, mediaType, traffic });
        }),
      );
    };

    tabs.start().then(
      () => subscriber.next(renderer),
      (error: unknown) => subscriber.error(error),
    );
    return () => tabs.close();
  });
}

function trafficOf({ session, settings, rules, agent }: Run): Traffic {
  const { hostConcurrency, delay, robots, exclude, retries } = settings;
  return new Traffic(session, {
    hostConcurrency,
    delay,
    robots,
    agent,
    forbids: (url) => isOffLimits(url, rules) || exclude.some((pattern) => pattern.test(url)),
    retryIn(attempt, outcome) {
      const mayPass =
        outcome instanceof Error
          ? outcome instanceof PageError && isTransient({ error: outcome })
          : isTransientStatus(outcome.status) && !outcome.headers['retry-after'];
      return mayPass && attempt < retries ? FIRST_BACKOFF * 2 ** attempt : undefined;
    },
  });
}
