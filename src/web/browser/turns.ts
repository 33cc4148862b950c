import { Observable } from 'rxjs';

interface Turn {
  readonly start: () => void;
}

/** A line for something scarce: at most `width` at once, and starts at least `gap` ms apart. */
export class Turns {
  gap = 0;
  private readonly waiting = new Set<Turn>();
  private readonly running = new Set<Turn>();
  private readonly unsent = new Set<Turn>();
  private lastSent = -Infinity;
  private alarm: NodeJS.Timeout | undefined;

  constructor(private readonly width: number) {}

  /** Whether a new line would behave just as this one. */
  get isBlank(): boolean {
    return this.waiting.size + this.running.size === 0 && this.dueIn <= 0;
  }

  /** Runs `work` in its turn. The gap counts from its call of `sent`, or else from its end. */
  take<T>(work: (sent: () => void) => Observable<T>): Observable<T> {
    return new Observable((subscriber) => {
      const sent = (): void => {
        if (this.unsent.delete(turn)) this.lastSent = performance.now();
        this.advance();
      };
      const turn: Turn = { start: () => subscriber.add(work(sent).subscribe(subscriber)) };
      subscriber.add(() => {
        this.waiting.delete(turn);
        this.running.delete(turn);
        // Later, so that when many leave together, none of them is started on the way out.
        queueMicrotask(sent);
      });
      this.waiting.add(turn);
      this.advance();
    });
  }

  private get dueIn(): number {
    return this.lastSent + this.gap - performance.now();
  }

  private advance(): void {
    clearTimeout(this.alarm);
    for (const turn of this.waiting) {
      if (this.running.size >= this.width || (this.gap > 0 && this.unsent.size > 0)) return;
      if (this.dueIn > 0) {
        clearTimeout(this.alarm);
        this.alarm = setTimeout(() => this.advance(), Math.min(this.dueIn, 60_000));
        return;
      }
      this.waiting.delete(turn);
      this.running.add(turn);
      this.unsent.add(turn);
      turn.start();
    }
  }
}
