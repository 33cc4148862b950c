import { Observable } from 'rxjs';
import { onInterrupt } from './signals.js';

export interface Interrupt {
  /** Emits on Ctrl-C or SIGTERM. While it has a subscriber, stopping is left to the command. */
  readonly signal: Observable<unknown>;
  readonly happened: boolean;
}

export function interrupt(): Interrupt {
  const state = {
    happened: false,
    signal: new Observable<void>((subscriber) =>
      onInterrupt(() => {
        state.happened = true;
        subscriber.next();
        subscriber.complete();
      }),
    ),
  };
  return state;
}
