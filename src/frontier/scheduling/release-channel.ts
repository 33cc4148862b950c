import { Observable, type Subscriber } from 'rxjs';
import type { Lease } from '../frontier.js';

/** Where released URLs go: to whoever expanded the lease that was settled last. */
export class ReleaseChannel {
  private readonly successors = new Map<Lease, Subscriber<Lease>>();
  private current: Subscriber<Lease> | undefined;

  constructor(private readonly onOpen: () => void) {}

  get isOpen(): boolean {
    return this.current?.closed === false;
  }

  /** What is released from when `lease` is settled, or from the start, until the next one is. */
  after(lease?: Lease): Observable<Lease> {
    return new Observable((subscriber) => {
      if (lease) return void this.successors.set(lease, subscriber);
      this.current = subscriber;
      this.onOpen();
    });
  }

  passTo(settled: Lease): void {
    const previous = this.current;
    this.current = this.successors.get(settled);
    this.successors.delete(settled);
    previous?.complete();
  }

  next(lease: Lease): void {
    this.current?.next(lease);
  }

  complete(): void {
    this.current?.complete();
  }
}
