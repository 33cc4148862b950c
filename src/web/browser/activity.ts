import type { Look } from './in-page.js';
import { PACED_TIMEOUTS } from './options.js';

const QUIET = 500;
/** A page that ticks or polls is never quiet. It is ready when it has asked nothing new this long. */
const RESTLESS = 3000;

/** Timestamps and random numbers, which make a repeated request look new. */
const NONCE = /\d{10,}/g;

/** What one page has been doing, and from that whether it is ready or out of time. */
export class Activity {
  private began = performance.now();
  private readonly asked = new Set<string>();
  private inFlight = 0;
  private newInFlight = 0;
  private held = 0;
  private spent = 0;
  private countedTo = this.began;
  private lastStir = this.began;
  private lastNews = this.began;
  private last: Look | undefined;

  constructor(private readonly timeout: number) {}

  get isLate(): boolean {
    this.count();
    return (
      this.spent >= this.timeout || this.countedTo - this.began >= this.timeout * PACED_TIMEOUTS
    );
  }

  /** Notes a request, and returns what to call at its end. A new one under a delay stops the clock. */
  begin(signature: string, isPaced: boolean): () => void {
    const known = this.asked.size;
    const news = this.asked.add(signature.replace(NONCE, '')).size - known;
    const held = isPaced ? news : 0;
    this.count();
    this.inFlight++;
    this.newInFlight += news;
    this.held += held;
    return () => {
      this.count();
      this.inFlight--;
      this.newInFlight -= news;
      this.held -= held;
      this.lastStir = this.countedTo;
      if (news) this.lastNews = this.countedTo;
    };
  }

  /** Starts its time again, as after a click, whose effects are yet to come. */
  restart(): void {
    this.count();
    this.spent = 0;
    this.began = this.lastStir = this.lastNews = this.countedTo;
  }

  /** Takes one more look at the page into account. */
  isSettled(look: Look): boolean {
    const now = performance.now();
    if (look.state !== this.last?.state) this.lastStir = this.lastNews = now;
    if (look.changes !== this.last?.changes) this.lastStir = now;
    this.last = look;
    if (look.state !== 'complete') return false;
    return (
      (this.inFlight === 0 && now - this.lastStir >= QUIET) ||
      (this.newInFlight === 0 && now - this.lastNews >= RESTLESS)
    );
  }

  private count(): void {
    const now = performance.now();
    if (this.held === 0) this.spent += now - this.countedTo;
    this.countedTo = now;
  }
}
