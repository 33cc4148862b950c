import {
  mergeMap,
  NEVER,
  timer,
  type Observable,
  type SchedulerLike,
  type Subscription,
} from 'rxjs';

/** Timers past 2^31 ms, about 24.8 days, fire at once. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/** One timer, for the earliest time asked of it. It may ring early, so its action must check. */
export class Alarm {
  private at = Infinity;
  private timer: Subscription | undefined;

  constructor(
    private readonly scheduler: SchedulerLike,
    private readonly action: () => void,
  ) {}

  by(time: number): void {
    if (time >= this.at) return;
    this.cancel();
    this.at = time;
    const wait = Math.min(Math.max(time - this.scheduler.now(), 0), LONGEST_TIMER);
    this.timer = this.scheduler.schedule(() => {
      if (this.at !== time) return;
      this.cancel();
      this.action();
    }, wait);
  }

  cancel(): void {
    // A timer that is due rings in vain instead: RxJS's TestScheduler can throw if it is cleared.
    if (this.timer && this.at > this.scheduler.now()) this.timer.unsubscribe();
    this.timer = undefined;
    this.at = Infinity;
  }
}

/** `timer`, for any length of time. */
export function longTimer(ms: number, scheduler: SchedulerLike): Observable<unknown> {
  if (ms === Infinity) return NEVER;
  if (ms <= LONGEST_TIMER) return timer(ms, scheduler);
  return timer(LONGEST_TIMER, scheduler).pipe(
    mergeMap(() => longTimer(ms - LONGEST_TIMER, scheduler)),
  );
}
