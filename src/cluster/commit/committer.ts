import { randomUUID } from 'node:crypto';
import type { Pool } from 'pg';
import { codeOf } from '../../errors.js';
import { isProbe } from '../../frontier/lease.js';
import { pendingEvents } from '../../frontier/outcome-recorder.js';
import { eventOf } from '../../frontier/outcome.js';
import { provisionalSkips } from '../../frontier/rules/policy.js';
import type { Rules } from '../../frontier/rules/rules.js';
import type { Root } from '../../web/url/scope.js';
import { originOf } from '../../web/url/url.js';
import * as lock from '../database/crawl-lock.js';
import * as crawls from '../database/crawls.js';
import * as hosts from '../database/host-table.js';
import { pipelined, sqlOn, type Queryable, type Sql } from '../database/sql.js';
import * as urls from '../database/url-table.js';
import * as workers from '../database/worker-table.js';
import type { LeaseReport } from '../worker/host-lease.js';
import { apply, fenced, firstReads, originsWithWork, recount } from './apply.js';
import type { Applied, Changes } from './apply.js';
import { queueAgain, startOf } from './rounds.js';
import { ReadSet } from './write-set.js';

/** All that one transaction is to do. */
export interface Batch extends Changes {
  readonly reports: readonly LeaseReport[];
  /** How many host leases the worker has, with a report or without. */
  readonly hostCount: number;
  readonly isSeeding: boolean;
  /** How many URLs it has in hand, and for how many of them it has a place under the page limit. */
  readonly inHand: number;
  readonly pagesLeft: number;
}

export interface Receipt extends Applied {
  readonly claimed: readonly urls.Claimed[];
  /** The hosts whose leases ended. */
  readonly ended: ReadonlySet<string>;
  /** With the counts as the commit left them. */
  readonly crawl: workers.CrawlView;
  /** The host leases that still own their hosts, by token. */
  readonly owned: ReadonlyMap<string, hosts.LoadedHostState>;
  /** When `owned` was read, by this worker's clock. */
  readonly loadedAt: number;
  /** The origins that have got something to fetch, and that no lease of ours will see to. */
  readonly needJobs: readonly string[];
  readonly hasMoreSkips: boolean;
  readonly isDrained: boolean;
  /** Others have taken the worker for lost, and divided its pages. */
  readonly hasLostBlock: boolean;
}

const KNOWN_IDS = 100_000;
const SPARE_IDS = 1000;
/** A commit that has met this many conflicts takes the lock exclusively. */
const MAX_CONFLICTS = 3;
const LOCK_TIMEOUT = '55P03';
/** Another commit has changed the same row or added the same URL, or is about to. */
const CONFLICTS = ['40001', '40P01', '23505', LOCK_TIMEOUT];

/** Commits a worker's batches, one at a time, in three round trips: read, write and claim, commit. */
export class Committer {
  /** How many pages the worker may fetch, from the last commit on. */
  block = 0;
  private pending = pendingEvents();
  private readonly worker = randomUUID();
  private readonly knownIds = new Map<string, number>();
  private spareIds: number[] = [];
  private readonly newRoots: Root[] = [];
  private rootsRead = 0;
  /** The receipt of a transaction whose COMMIT got no answer. */
  private unconfirmed: Receipt | undefined;
  /** Skips may have been held back for open seeds. */
  private holdsSkips = false;

  constructor(
    private readonly pool: Pool,
    private readonly crawlId: number,
    private readonly lockTime: number,
    private readonly rules: Rules,
  ) {}

  /** After an error, call it again with the same batch: it is committed once. */
  async commit(batch: Batch): Promise<Receipt> {
    let receipt: Receipt | undefined;
    for (let conflicts = 0; !receipt; conflicts++) {
      // Seeds and roots bear on the verdict on any URL.
      const isExclusive =
        batch.isFirst ||
        batch.seeds.length + this.newRoots.length > 0 ||
        this.unconfirmed !== undefined ||
        conflicts >= MAX_CONFLICTS;
      receipt = await this.transact(batch, isExclusive);
    }
    const { reads, changed, inserted } = receipt.writes;
    this.unconfirmed = undefined;
    this.pending = receipt.pending;
    this.holdsSkips = receipt.hasMoreSkips || receipt.crawl.seeds > 0;
    this.rootsRead += this.newRoots.splice(0).length;
    this.spareIds = this.spareIds.slice(inserted.size);
    if (this.knownIds.size > KNOWN_IDS) this.knownIds.clear();
    for (const entries of [reads.entries, changed]) {
      for (const { key, id } of entries.values()) this.knownIds.set(key, id);
    }
    return receipt;
  }

  /** Undefined if it is to be tried again at once. */
  private async transact(batch: Batch, isExclusive: boolean): Promise<Receipt | undefined> {
    const { pool, crawlId, lockTime } = this;
    const client = await pool.connect();
    const db = pipelined(client);
    // The first commit may have a whole crawl to judge.
    const begin = lock.begin(crawlId, isExclusive, lockTime, (batch.isFirst ? 4 : 1) * lockTime);
    try {
      const receipt = await Promise.all([db.query(begin), this.run(db, batch, isExclusive)]).then(
        ([, committed]) => committed,
        (error: unknown) => {
          if (isExclusive || !CONFLICTS.includes(codeOf(error) ?? '')) throw error;
          return undefined;
        },
      );
      if (!receipt) await client.query(lock.ROLLBACK);
      client.release();
      return receipt;
    } catch (error) {
      // Closing the connection rolls back and unlocks, whatever state it is in.
      client.release(true);
      if (codeOf(error) === LOCK_TIMEOUT)
        await lock.evictFrozen(sqlOn(pool, crawlId), 4 * lockTime);
      throw error;
    }
  }

  private async run(
    client: Queryable,
    batch: Batch,
    isExclusive: boolean,
  ): Promise<Receipt | undefined> {
    const { rules, worker, newRoots, unconfirmed } = this;
    const sql = sqlOn(client, this.crawlId);
    if (unconfirmed || batch.isFirst) {
      const { lastRevision, others } = await workers.readView(sql, worker);
      if (lastRevision === unconfirmed?.crawl.revision)
        return this.end(client, batch, unconfirmed).then(() => unconfirmed);
      if (batch.isFirst && others === 0) await crawls.beginRun(sql, !rules.rounds);
    }

    // A batch may have waited so long that a new lease's job is another worker's by now.
    const now = rules.scheduler.now();
    const reports = batch.reports.filter(({ isNew, trustedUntil }) => !isNew || trustedUntil > now);
    const reads = new ReadSet(this.knownIds);
    const [loaded, before, roots] = await Promise.all([
      hosts.saveOwned(sql, reports),
      workers.readView(sql, worker),
      crawls.rootsAfter(sql, this.rootsRead),
      urls.fill(sql, reads, firstReads(batch, reads)),
    ]);
    const loadedAt = rules.scheduler.now();
    for (const root of roots) rules.scope.add(root);
    this.rootsRead += roots.length;
    // Pages that were fetched under a block which has gone to others would break the limit.
    const hasLostBlock = rules.maxPages < Infinity && (before.block ?? 0) < this.block;
    const owned = new Map(hasLostBlock ? [] : loaded.map((each) => [each.token, each]));
    const outcomes = fenced(batch.outcomes, owned);
    const start = batch.isFirst ? startOf(before, rules) : undefined;
    const applied = await this.apply(
      sql,
      reads,
      { ...batch, outcomes },
      before,
      start === 'afresh',
    );
    if (newRoots.length > 0 && !isExclusive) return undefined;

    const { writes, events } = applied;
    if (start === 'afresh' || (start && rules.rounds?.all))
      writes.notes.round = rules.rounds?.all ? 'all' : '';
    const crawl = { ...before };
    recount(crawl, applied);
    const newWork = originsWithWork(applied, batch, rules);
    const mayGrow = crawl.mayGrow || batch.isSeeding || batch.seeds.length > 0;
    const isOver = (): boolean =>
      !mayGrow && (crawl.spent >= rules.maxPages || (crawl.queued === 0 && !rules.rounds?.watch));
    const takesAllSkips = isOver() && !(start && rules.rounds);
    const freesSkips =
      takesAllSkips || (crawl.seeds === 0 && (before.seeds > 0 || this.holdsSkips));
    const own = reports.filter(({ token }) => owned.has(token));
    const asking = own.filter(({ wants }) => wants > 0);
    const [, , , , requeued, skips, claimed] = await Promise.all([
      urls.write(sql, writes, crawl.revision),
      urls.writeBodies(client, this.crawlId, outcomes),
      hosts.add(sql, newWork),
      isExclusive && crawls.storeScope(sql, writes.notes, this.rootsRead, newRoots),
      queueAgain(sql, rules, batch, writes, crawl, start),
      freesSkips
        ? urls.takeSkips(sql, takesAllSkips ? [] : provisionalSkips(rules), crawl.revision)
        : [],
      urls.claim(sql, asking),
    ]);
    for (const { origin, queued, seeds } of requeued) {
      crawl.queued += queued;
      crawl.seeds += seeds;
      if (!newWork.has(origin)) newWork.set(origin, false);
    }
    for (const entry of skips) events.push(eventOf(entry)!);
    const hasMoreSkips = skips.length === urls.ROWS_A_STATEMENT || (isOver() && !takesAllSkips);

    // A lease ends when it is over, or has nothing to fetch and gets nothing.
    const served = new Set([
      ...claimed.map(({ entry }) => originOf(entry.url)),
      ...requeued.map(({ origin }) => origin),
    ]);
    const isDone = ({ origin, token, isIdle }: LeaseReport): boolean =>
      isIdle && !served.has(origin) && !owned.get(token)?.survey;
    const ended = new Set(
      [...own.filter((each) => each.isOver), ...asking.filter(isDone)].map(({ host }) => host),
    );

    // The worker's row gets what this commit adds to the counts.
    const progress = {
      ...crawl,
      id: worker,
      pages:
        outcomes.filter((each) => 'visit' in each && !isProbe(each.visit.lease)).length -
        applied.retries.length,
      hosts: batch.hostCount - ended.size - (batch.reports.length - owned.size),
      seeding: batch.isSeeding,
    };
    for (const name of workers.COUNTS) progress[name] -= before[name];
    const isDrained = isOver() && !hasMoreSkips;
    const receipt = {
      ...applied,
      crawl,
      owned,
      loadedAt,
      claimed,
      ended,
      hasMoreSkips,
      isDrained,
      hasLostBlock,
    };
    // A lease finds new URLs by itself, but a new survey only after this commit.
    for (const { origin } of own) if (!newWork.get(origin)) newWork.delete(origin);
    this.unconfirmed = { ...receipt, needJobs: [...newWork.keys()] };
    await Promise.all([
      hosts.end(sql, [...ended]),
      workers.store(sql, progress, this.lockTime, batch.isLast),
      this.end(client, batch, this.unconfirmed),
    ]);
    return this.unconfirmed;
  }

  /** Commits. Under a page limit, the worker's next block comes in the same round trip. */
  private async end(client: Queryable, batch: Batch, { claimed, crawl }: Receipt): Promise<void> {
    const { crawlId, worker, rules } = this;
    const wants = batch.isLast ? 0 : batch.inHand + claimed.length;
    const isLimited = rules.maxPages < Infinity;
    [, this.block] = await Promise.all([
      isLimited && client.query(lock.commitAndDivide(crawlId)),
      isLimited
        ? workers.grant(
            sqlOn(client, crawlId),
            worker,
            rules.maxPages,
            wants,
            batch.pagesLeft,
            crawl.revision,
          )
        : Infinity,
      client.query(lock.COMMIT),
    ]);
  }

  /** Applies the rules again and again, until they have all the rows and the ids that they need. */
  private async apply(
    sql: Sql,
    reads: ReadSet,
    changes: Changes,
    crawl: workers.CrawlView,
    takesQueue: boolean,
  ): Promise<Applied> {
    const { rules, pending, newRoots: roots } = this;
    const context = {
      rules,
      pending,
      roots,
      notes: crawl.notes,
      hasOpenSeeds: crawl.seeds > 0,
      takesQueue,
    };
    for (;;) {
      const applied = apply(reads, changes, { ...context, spareIds: this.spareIds });
      const { missing, inserted } = applied.writes;
      if (!missing.isEmpty) await urls.fill(sql, reads, missing);
      else if (inserted.size <= this.spareIds.length) return applied;
      else {
        // Outside the transaction, which would otherwise hold the crawl's row.
        const ids = await crawls.reserveIds(
          sqlOn(this.pool, this.crawlId),
          inserted.size + SPARE_IDS,
        );
        this.spareIds = this.spareIds.concat(ids);
      }
    }
  }
}
