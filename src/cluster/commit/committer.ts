import { randomUUID } from 'node:crypto';
import type { Pool } from 'pg';
import { codeOf } from '../../errors.js';
import { isUnderWay } from '../../frontier/storage/url-store.js';
import { pendingEvents } from '../../frontier/outcome-recorder.js';
import { eventOf } from '../../frontier/outcome.js';
import { provisionalSkips, wantsSurvey } from '../../frontier/rules/policy.js';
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
import {
  apply,
  firstReads,
  recount,
  type Applied,
  type Changes,
  type PendingOutcome,
} from './apply.js';
import { serveHosts, type OwnedHosts, type Served } from './claims.js';
import { ReadSet } from './write-set.js';

/** All that one transaction is to do. */
export interface Batch extends Changes {
  readonly reports: readonly LeaseReport[];
  /** How many host leases the worker has, with a report or without. */
  readonly hostCount: number;
  readonly isSeeding: boolean;
}

export interface Receipt extends Applied, Served {
  /** With the counts as the commit left them. */
  readonly crawl: workers.CrawlView;
  readonly owned: OwnedHosts;
  /** When `owned` was read, by this worker's clock. */
  readonly loadedAt: number;
  /** The origins that have got something to fetch, and that no lease of ours will see to. */
  readonly needJobs: readonly string[];
  readonly hasMoreSkips: boolean;
  readonly isDrained: boolean;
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
      // Seeds and roots bear on the verdict on any URL, and a page limit on every claim.
      const isExclusive =
        batch.isFirst ||
        batch.seeds.length + this.newRoots.length > 0 ||
        this.rules.maxPages < Infinity ||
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
          return (this.unconfirmed = undefined);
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
        return client.query(lock.COMMIT).then(() => unconfirmed);
      if (batch.isFirst && others === 0) await crawls.beginRun(sql);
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
    const owned = new Map(loaded.map((each) => [each.token, each]));
    const outcomes = fenced(batch.outcomes, owned);
    const applied = await this.apply(sql, reads, { ...batch, outcomes }, before);
    if (newRoots.length > 0 && !isExclusive) return undefined;

    const { writes, events } = applied;
    const crawl = { ...before };
    recount(crawl, writes);
    const newWork = originsWithNewWork(applied, batch, rules);
    const mayGrow = crawl.mayGrow || batch.isSeeding || batch.seeds.length > 0;
    const hasNoWork = crawl.queued === 0 || (crawl.held === 0 && crawl.counted >= rules.maxPages);
    const isOver = hasNoWork && !mayGrow;
    const freesSkips = isOver || (crawl.seeds === 0 && (before.seeds > 0 || this.holdsSkips));
    const [, , , , skips, { claimed, ended }] = await Promise.all([
      urls.write(sql, writes, crawl.revision),
      urls.writeBodies(client, this.crawlId, outcomes),
      hosts.add(sql, newWork),
      isExclusive && crawls.storeScope(sql, writes.notes, this.rootsRead, newRoots),
      freesSkips ? urls.takeSkips(sql, isOver ? [] : provisionalSkips(rules), crawl.revision) : [],
      serveHosts(sql, reports, owned, crawl, rules),
    ]);
    for (const entry of skips) events.push(eventOf(entry)!);
    const hasMoreSkips = skips.length === urls.ROWS_A_STATEMENT;

    // The worker's row gets what this commit adds to the counts.
    const progress = {
      ...crawl,
      id: worker,
      pages: [...writes.recorded.values()].filter(({ outcome }) => outcome.lease).length,
      hosts: batch.hostCount - ended.size - (batch.reports.length - owned.size),
      seeding: batch.isSeeding,
    };
    for (const name of workers.COUNTS) progress[name] -= before[name];
    const isDrained = isOver && !hasMoreSkips;
    const receipt = { ...applied, crawl, owned, loadedAt, claimed, ended, hasMoreSkips, isDrained };
    // A lease finds new URLs by itself, but a new survey only after this commit.
    for (const { origin, token } of reports)
      if (owned.has(token) && !newWork.get(origin)) newWork.delete(origin);
    this.unconfirmed = { ...receipt, needJobs: [...newWork.keys()] };
    await Promise.all([
      hosts.end(sql, [...ended]),
      workers.store(sql, progress, this.lockTime, batch.isLast),
      client.query(lock.COMMIT),
    ]);
    return this.unconfirmed;
  }

  /** Applies the rules again and again, until they have all the rows and the ids that they need. */
  private async apply(
    sql: Sql,
    reads: ReadSet,
    changes: Changes,
    crawl: workers.CrawlView,
  ): Promise<Applied> {
    const { rules, pending, newRoots: roots } = this;
    const context = { rules, pending, roots, notes: crawl.notes, hasOpenSeeds: crawl.seeds > 0 };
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

/** `distinct` gives a link only to its first finder. When that is dropped, the rest need all theirs. */
export const withAllLinks = (outcome: PendingOutcome): PendingOutcome =>
  'visit' in outcome ? { ...outcome, links: outcome.visit.found } : outcome;

/** Drops the outcomes of leases that have lost their hosts. */
function fenced(outcomes: readonly PendingOutcome[], owned: OwnedHosts): readonly PendingOutcome[] {
  const valid = outcomes.filter(({ token }) => owned.has(token));
  return valid.length === outcomes.length ? outcomes : valid.map(withAllLinks);
}

/** The origins that get something to fetch, each with whether that includes its sitemaps. */
function originsWithNewWork(
  { writes }: Applied,
  { seeds }: Batch,
  rules: Rules,
): Map<string, boolean> {
  const origins = new Map<string, boolean>();
  for (const entry of writes.changed.values()) {
    const isNews = entry.todo !== writes.reads.entries.get(entry.id)?.todo;
    if (isNews && isUnderWay(entry)) origins.set(originOf(entry.url), false);
  }
  for (const { seed } of seeds) if (wantsSurvey(seed, rules)) origins.set(originOf(seed.url), true);
  return origins;
}
