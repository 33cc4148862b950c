import type { Attempt } from '../lease.js';
import type { Rules } from '../rules/rules.js';
import type { Host } from './host.js';

/** A lookup that takes longer makes room for another, as its name may be dead. */
const SLOW_AFTER = 100;
/** Not counting the slow ones. Small resolvers drop the queries of a larger burst. */
const AT_ONCE = 32;
const MAX_PENDING = 1024;

/** Looks up a host's name before the host gets a slot, which a dead name would hold for seconds. */
export class Lookups {
  private readonly done = new WeakSet<Host>();
  private readonly pending = new Set<Host>();
  private readonly recent = new Set<Host>();

  constructor(
    private readonly rules: Pick<Rules, 'lookUp' | 'scheduler'>,
    /** Called when a host's lookup has ended, or has made room for another. */
    private readonly onChange: (host: Host) => void,
  ) {}

  get isBusy(): boolean {
    return this.pending.size > 0;
  }

  /** Starts the host's lookup if it needs one. With `full`, there is no room for that yet. */
  ask(host: Host): 'done' | 'pending' | 'full' {
    const { lookUp, scheduler } = this.rules;
    if (!lookUp || this.done.has(host)) return 'done';
    if (this.pending.has(host)) return 'pending';
    if (this.recent.size >= AT_ONCE || this.pending.size >= MAX_PENDING) return 'full';
    const lookup = lookUp(host.origin);
    if (!lookup) {
      this.done.add(host);
      return 'done';
    }
    this.pending.add(host);
    this.recent.add(host);
    const makeRoom = (): void => {
      this.recent.delete(host);
      this.onChange(host);
    };
    const slow = scheduler.schedule(makeRoom, SLOW_AFTER);
    lookup.subscribe({
      complete: () => {
        slow.unsubscribe();
        this.pending.delete(host);
        this.done.add(host);
        makeRoom();
      },
    });
    return 'pending';
  }

  /** A name that was not found is looked up again before the next try. */
  finish(host: Host, { error }: Attempt): void {
    if (error?.kind === 'dns') this.done.delete(host);
  }
}
