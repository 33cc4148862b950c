import { Observable, Subject, type Observer } from 'rxjs';
import type { Lease } from '../lease.js';

/** A URL that is due, on its way to a slot. Nothing is reserved for it until it has one. */
export interface DueUrl {
  readonly url: string;
  /** Called when it has a slot. Leases the best URL that is due by then: this one, a better one, or none. */
  claim(): Lease | undefined;
  /**
   * The URLs that are released once this one is settled, each when it is due. It completes when
   * only another URL's outcome could release more.
   */
  readonly successors: Observable<DueUrl>;
}

/** Hands due URLs to `expand`, each as a successor of the URL that was settled last. */
export class ReleaseChannel {
  /** The backlog belongs in the frontier, so no URL is released while another waits for a slot. */
  isBlocked = false;
  private current: Observer<DueUrl> | undefined;
  private readonly successors = new Map<Lease, Subject<DueUrl>>();

  /** @param lease Takes the best URL that is due. */
  constructor(private readonly lease: () => Lease | undefined) {}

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

  release(url: string): void {
    const successors = new Subject<DueUrl>();
    const claim = (): Lease | undefined => {
      const lease = this.lease();
      this.isBlocked = false;
      if (lease) this.successors.set(lease, successors);
      else successors.complete();
      return lease;
    };
    this.isBlocked = true;
    this.current?.next({ url, claim, successors });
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
