/** Answers that make up one measurement. */
const WINDOW = 12;
/** A server that can answer sooner than this is never the one that makes requests wait. */
const FAST = 5;
/** Answers that take this many times the quickest may be standing in a queue. */
const QUEUEING = 1.6;
/** Fewer requests at once are kept if they get this share of the work done, and more if they get this much more. */
const [AS_GOOD, BETTER] = [0.85, 1.3];
/** Answers until the first trial after one that failed. Each further failure doubles them. */
const FIRST_REST = 32;

/**
 * How many requests one host gets at once. It tries half as many when answers seem to queue, and keeps
 * to that if as much gets done. It takes fewer when the host refuses some, and now and then tries more.
 */
export class Throttle {
  private times: number[] = [];
  private quickest = Infinity;
  /** The limit before the trial that is under way, and the answers a millisecond that it gave. */
  private before: { readonly limit: number; readonly rate: number } | undefined;
  private rest = 0;
  private nextRest = FIRST_REST;
  private mayFall = true;

  constructor(
    private readonly most: number,
    public limit = most,
  ) {}

  /** The host was too busy for one of this many requests. */
  refused(atOnce: number): void {
    if (atOnce <= 1 || atOnce > this.limit) return;
    this.settleAt(atOnce - 1);
    this.mayFall = false;
  }

  /** An answer took this long, with this many requests out when it was asked for. */
  answered(time: number, atOnce: number): void {
    this.quickest = Math.min(this.quickest, time);
    if (atOnce !== this.limit || this.rest-- > 0) return;
    if (this.times.push(time) < Math.max(WINDOW, 2 * this.limit)) return;
    const { limit, before, most } = this;
    const times = this.times.sort((a, b) => a - b);
    const rate = (limit * times.length) / times.reduce((sum, each) => sum + each);
    this.times = [];

    const isFalling = !before || limit < before.limit;
    if (before && rate < before.rate * (isFalling ? AS_GOOD : BETTER)) {
      this.mayFall = !isFalling;
      return this.settleAt(before.limit);
    }
    // Some pages are slow anywhere, but a queue holds up the quicker ones too.
    const queues = this.quickest >= FAST && times[times.length >> 2]! > QUEUEING * this.quickest;
    const falls = isFalling && queues && limit > 1 && (this.mayFall || limit === most);
    const next = falls
      ? Math.ceil(limit / 2)
      : before && isFalling
        ? limit
        : Math.min(limit + Math.ceil(limit / 2), most);
    if (next === limit) return before && this.settleAt(limit);
    this.before = { limit, rate };
    this.limit = next;
    // Those that were asked for under the old limit are still ahead in the server's queue.
    this.rest = limit;
  }

  private settleAt(limit: number): void {
    this.limit = limit;
    this.before = undefined;
    this.times = [];
    this.rest = this.nextRest;
    this.nextRest *= 2;
  }
}
