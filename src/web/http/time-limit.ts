import { throwError, timeout, type Observable, type SchedulerLike } from 'rxjs';
import { PageError } from '../../errors.js';
import type { HttpResponse, HttpStep } from './http.js';

/** The port emits once, when the body is whole, so a slow drip cannot slip past this. */
export function timeLimit(limit: number, scheduler: SchedulerLike): HttpStep {
  const message = `no whole response within ${limit / 1000} s (see --timeout)`;
  const late = throwError(() => new PageError('timeout', message));
  const limited = timeout<HttpResponse, Observable<never>>({
    first: limit,
    scheduler,
    with: () => late,
  });
  return (next) => (request) => limited(next(request));
}
