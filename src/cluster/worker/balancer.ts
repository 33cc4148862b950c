import type { Rules } from '../../frontier/rules/rules.js';
import type { CrawlView } from '../database/worker-table.js';
import type { WorkerState } from './worker-state.js';

/** Hosts that wait hold no slot, so slots alone would not bound a worker's host leases. */
const HOSTS_A_SLOT = 16;
/** BullMQ starts none of the jobs that it may take until it has them all. */
const JOBS_AT_ONCE = 16;
/** Hosts for this many times the slots, so that no slot waits while one host is swapped for the next. */
const RESERVE = 1.5;
/** How long a host lease lasts if other workers have fewer, and if other hosts wait. */
const LEASE_TIME = { uneven: 2000, backlog: 5000 };
/** For this long after it has closed a lease, a worker takes no more than its share of the hosts. */
const SWAP_TIME = 500;

/** Decides how many hosts a worker holds, and when they go to others. */
export class Balancer {
  /** Some hosts wait for a worker, or for their time. */
  hasBacklog = true;
  private closedAt = 0;

  constructor(
    private readonly rules: Rules,
    private readonly state: WorkerState,
  ) {}

  /** Closes the host leases whose time is up, and says how many jobs the worker should have. */
  review({ others, theirHosts }: CrawlView): number {
    const { concurrency, hostConcurrency, delay, scheduler } = this.rules;
    const now = scheduler.now();
    const leases = [...this.state.hostLeases.values()];
    const share =
      this.hasBacklog || others === 0 ? Infinity : (theirHosts + leases.length) / (others + 1);
    const capacity = (): number => leases.reduce((sum, lease) => sum + lease.capacity(now), 0);
    const most = this.state.paused || this.state.isFull ? 0 : HOSTS_A_SLOT * concurrency;

    // A worker that could use more hosts takes those that wait, and need not swap any for them.
    const hasEnough = leases.length >= most || capacity() >= RESERVE * concurrency;
    let leaseTime = this.hasBacklog && hasEnough ? LEASE_TIME.backlog : Infinity;
    if (this.state.paused || leases.length > Math.max(share, 1)) leaseTime = LEASE_TIME.uneven;
    // A few at a time, or hosts that were taken together would all leave their slots together.
    let swaps = now - this.closedAt < SWAP_TIME ? 0 : leases.length / 4;
    for (const lease of leases.filter(({ phase }) => phase === 'open')) {
      if (!lease.review(now, swaps > 0 ? leaseTime : Infinity)) continue;
      this.closedAt = now;
      swaps--;
    }

    const hostsFor = (slots: number): number =>
      Math.ceil((slots - capacity()) / (delay > 0 ? 1 : hostConcurrency));
    // It takes a reserve only up to its share of the hosts, but fills empty slots in any case.
    const fair = Math.min(hostsFor(RESERVE * concurrency), Math.ceil(share - leases.length));
    const needed = now - this.closedAt < SWAP_TIME ? 0 : hostsFor(concurrency);
    const more = Math.min(Math.max(fair, needed), JOBS_AT_ONCE, most - leases.length);
    return leases.length + Math.max(more, 0);
  }
}
