import { fromEvent, merge, take, tap, type Observable } from 'rxjs';

export interface Interrupt {
  /** Emits on Ctrl-C or SIGTERM. A second one kills the process, as nobody listens any more. */
  readonly signal: Observable<unknown>;
  readonly happened: boolean;
}

export function interrupt(): Interrupt {
  const state = {
    happened: false,
    signal: merge(fromEvent(process, 'SIGINT'), fromEvent(process, 'SIGTERM')).pipe(
      take(1),
      tap((): void => void (state.happened = true)),
    ),
  };
  return state;
}
