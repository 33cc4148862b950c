import { Observable, type SchedulerLike, type Subscription } from 'rxjs';
import { PageError } from '../../errors.js';
import type { HttpStep } from './http.js';

/** Bytes a millisecond that keep a download going: a little under 4 KB a second, as they come unevenly. */
const LEAST_RATE = 3.5;
/** Fewer bytes than buy this many milliseconds are a drip. */
const LEAST_OVERTIME = 10;

/**
 * The port emits once, when the body is whole, so a slow drip cannot slip past this. The clock
 * stands while a name is looked up, as that wait says nothing about the server. A body of declared
 * length must end, so what has arrived of it buys more time, up to the limit again at each look.
 */
export function timeLimit(limit: number, scheduler: SchedulerLike): HttpStep {
  const message = `no whole response within ${limit / 1000} s`;
  return (next) => (request) =>
    new Observable((subscriber) => {
      let arrived = 0;
      let left = limit;
      let since = 0;
      let timer: Subscription;
      const run = (): void => {
        since = scheduler.now();
        timer = scheduler.schedule(runOut, left);
        subscriber.add(timer);
      };
      const runOut = (): void => {
        timer.unsubscribe();
        left = Math.min(arrived / LEAST_RATE, limit);
        arrived = 0;
        if (left < LEAST_OVERTIME)
          return subscriber.error(new PageError('timeout', message, { remedy: 'timeout' }));
        request.onOvertime?.(left);
        run();
      };
      const onLookup = (): (() => void) => {
        timer.unsubscribe();
        left -= scheduler.now() - since;
        return run;
      };
      const onBytes = (count: number): void => void (arrived += count);
      run();
      return next({ ...request, onLookup, onBytes }).subscribe(subscriber);
    });
}
