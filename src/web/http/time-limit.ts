import { Observable, type SchedulerLike, type Subscription } from 'rxjs';
import { PageError } from '../../errors.js';
import type { HttpStep } from './http.js';

/**
 * The port emits once, when the body is whole, so a slow drip cannot slip past this. The clock
 * stands while a name is looked up, as that wait says nothing about the server.
 */
export function timeLimit(limit: number, scheduler: SchedulerLike): HttpStep {
  const message = `no whole response within ${limit / 1000} s (see --timeout)`;
  return (next) => (request) =>
    new Observable((subscriber) => {
      let left = limit;
      let since = 0;
      let timer: Subscription;
      const run = (): void => {
        since = scheduler.now();
        timer = scheduler.schedule(() => subscriber.error(new PageError('timeout', message)), left);
        subscriber.add(timer);
      };
      const onLookup = (): (() => void) => {
        timer.unsubscribe();
        left -= scheduler.now() - since;
        return run;
      };
      run();
      return next({ ...request, onLookup }).subscribe(subscriber);
    });
}
