import { Observable, Subject, type Observer } from 'rxjs';
import type { Lease } from '../lease.js';

/** A URL that is due, on its way to a slot. Nothing is reserved for it until it has one. */
export interface DueUrl {
  readonly url: string;
  /**
   * The URLs that are released once this one is settled, each when it is due. It completes when
   * only another URL's outcome could release more.
   */
  readonly successors: Observable<DueUrl>;
}

/** Hands due URLs to `expand`, each as a successor of the URL that was settled last. */
export class ReleaseChannel {
  private current: Observer<DueUrl> | undefined;
  /** The successors of the one URL that waits for a slot. */
  private waiting: Subject<DueUrl> | undefined;
  private readonly successors = new Map<Lease, Subject<DueUrl>>();

  /** Nothing is released before the subscriber is ready for it, which `onOpen` tells. */
  open(onOpen: () => void): Observable<DueUrl> {
    return new Observable((subscriber) => {
      this.current = subscriber;
      onOpen();
    });
  }

  get isOpen(): boolean {
    return this.current !== undefined;
  }

  /** The backlog belongs in the frontier, so no URL is released while another waits for a slot. */
  get isBlocked(): boolean {
    return this.waiting !== undefined;
  }

  release(url: string): void {
    this.waiting = new Subject();
    this.current?.next({ url, successors: this.waiting });
  }

  /** The waiting URL has a slot, which goes to this lease. Without one, it has no successors. */
  claim(lease: Lease | undefined): void {
    const successors = this.waiting!;
    this.waiting = undefined;
    if (lease) this.successors.set(lease, successors);
    else successors.complete();
  }

  settle(lease: Lease): void {
    this.passTo(this.successors.get(lease));
    this.successors.delete(lease);
  }

  /** Says that nothing can be released until a lease is settled, if any is out. */
  complete(): void {
    this.passTo(undefined);
  }

  private passTo(next: Observer<DueUrl> | undefined): void {
    const previous = this.current;
    this.current = next;
    previous?.complete();
  }
}
