import type { Miss } from './completeness.js';
import type { TabState } from './in-page.js';
import { PACED_TIMEOUTS } from './options.js';

/** A page is ready when it has made no request and no change for this long. */
const QUIET = 500;
/** A page that ticks or polls is never quiet. It is ready when it has asked nothing new this long. */
const NOTHING_NEW = 3000;

/** Timestamps and random numbers, which make a repeated request look new. */
const NONCE = /\d{10,}/g;

/** What one page has been doing, and from that whether it is ready or out of time. */
export class Activity {
  /** How many requests it has made. */
  requests = 0;
  private readonly missed = new Map<object, Miss>();
  private began = performance.now();
  private readonly asked = new Set<string>();
  private inFlight = 0;
  private newInFlight = 0;
  /** New requests that wait for a host's delay. The page's time does not run meanwhile. */
  private held = 0;
  private spent = 0;
  private countedTo = this.began;
  private lastActivity = this.began;
  private lastNewRequest = this.began;
  private last: TabState | undefined;

  constructor(private readonly timeout: number) {}

  get isLate(): boolean {
    this.count();
    return (
      this.spent >= this.timeout || this.countedTo - this.began >= this.timeout * PACED_TIMEOUTS
    );
  }

  get misses(): Miss[] {
    return [...this.missed.values()];
  }

  /** Notes how a request has fared so far: undefined if it has given the page what it wanted. */
  note(request: object, miss: Miss | undefined): void {
    if (miss) this.missed.set(request, miss);
    else this.missed.delete(request);
  }

  /** Notes a request, and returns what to call at its end. A new one under a delay stops the clock. */
  begin(signature: string, isPaced: boolean): () => void {
    const known = this.asked.size;
    const added = this.asked.add(signature.replace(NONCE, '')).size - known;
    const held = isPaced ? added : 0;
    this.count();
    this.requests++;
    this.inFlight++;
    this.newInFlight += added;
    this.held += held;
    return () => {
      this.count();
      this.inFlight--;
      this.newInFlight -= added;
      this.held -= held;
      this.lastActivity = this.countedTo;
      if (added) this.lastNewRequest = this.countedTo;
    };
  }

  /** Starts its time again, as after a click, whose effects are yet to come. */
  restart(): void {
    this.count();
    this.spent = 0;
    this.began = this.lastActivity = this.lastNewRequest = this.countedTo;
  }

  /** Takes one more look at the page into account. */
  isSettled(look: TabState): boolean {
    const now = performance.now();
    if (look.state !== this.last?.state) this.lastActivity = this.lastNewRequest = now;
    if (look.changes !== this.last?.changes) this.lastActivity = now;
    this.last = look;
    if (look.state !== 'complete') return false;
    return (
      (this.inFlight === 0 && now - this.lastActivity >= QUIET) ||
      (this.newInFlight === 0 && now - this.lastNewRequest >= NOTHING_NEW)
    );
  }

  private count(): void {
    const now = performance.now();
    if (this.held === 0) this.spent += now - this.countedTo;
    this.countedTo = now;
  }
}
