import { map, mergeMap, shareReplay, take, type Observable } from 'rxjs';
import type { Http, HttpStep } from './http.js';

/** A client whose requests pass through the steps that are given, first to last. */
export const chain = (steps: readonly (HttpStep | undefined)[], transport: Http): Http =>
  steps.reduceRight<Http>((next, step) => step?.(next) ?? next, transport);

/** A step that takes a while to set up. Requests wait for it. */
export const whenReady =
  (step: Observable<HttpStep>): HttpStep =>
  (next) => {
    const ready = step.pipe(
      take(1),
      map((each) => each(next)),
      shareReplay(1),
    );
    return (request) => ready.pipe(mergeMap((http) => http(request)));
  };
