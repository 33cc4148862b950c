import type { Pool, PoolClient } from 'pg';
import { codeOf } from '../../errors.js';
import { isUnderWay } from '../../frontier/intake.js';
import { looseEnds } from '../../frontier/outcome-recorder.js';
import { eventOf } from '../../frontier/outcome.js';
import { provisionalSkips, wantsSurvey } from '../../frontier/rules/policy.js';
import type { Rules } from '../../frontier/rules/rules.js';
import type { Entry } from '../../frontier/storage/url-store.js';
import type { Root } from '../../web/url/scope.js';
import { originOf } from '../../web/url/url.js';
import { inTransaction } from '../database/connection.js';
import * as crawls from '../database/crawl-table.js';
import * as hosts from '../database/host-table.js';
import { sqlOn, type Sql } from '../database/sql.js';
import * as urls from '../database/url-table.js';
import type { Report } from '../worker/host-lease.js';
import { apply, recount, type Applied, type Changes, type PendingOutcome } from './apply.js';
import { ReadSet } from './write-set.js';

/** All that one transaction is to do. */
export interface Batch extends Changes {
  readonly reports: readonly Report[];
  readonly isSeeding: boolean;
  /** The crawl was seen drained. If it still is, the skips that were provisional are final. */
  readonly isDrained: boolean;
  readonly revives: boolean;
}

export interface Receipt extends Applied {
  readonly crawl: crawls.CrawlRow;
  readonly begun: readonly (hosts.LoadedHostState & { readonly receivedAt: number })[];
  /** The host leases that passed the fence, by token. */
  readonly owned: ReadonlyMap<string, { readonly survey: boolean }>;
  readonly claimed: readonly Entry[];
  /** The hosts whose leases ended. */
  readonly ended: ReadonlySet<string>;
  /** Of the host leases that ended or were fenced, the tokens of those whose jobs must come again. */
  readonly needed: ReadonlySet<string>;
  readonly calls: readonly hosts.Call[];
  readonly hasMoreSkips: boolean;
}

export interface Member {
  readonly crawlId: number;
  readonly worker: string;
  readonly lockDuration: number;
}

const KNOWN_IDS = 100_000;
const REVIVED_AT_ONCE = 64;
const LOCK_TIMEOUT = '55P03';

/** Commits a worker's batches, one at a time, each under the lock on its crawl. */
export class Committer {
  ends = looseEnds();
  private readonly knownIds = new Map<string, number>();
  private readonly newRoots: Root[] = [];
  private rootsRead = 0;
  /** Of a transaction whose COMMIT got no answer. */
  private doubtful: Receipt | undefined;
  private hasMoreSkips = false;

  constructor(
    private readonly pool: Pool,
    private readonly rules: Rules,
    private readonly member: Member,
  ) {}

  /** After an error, call it again with the same batch: it is committed once. */
  async commit(batch: Batch): Promise<Receipt> {
    const { crawlId, lockDuration } = this.member;
    const begin = this.begin(batch);
    const receipt = await inTransaction(
      this.pool,
      (client) => this.run(client, batch),
      begin,
    ).catch(async (error: unknown) => {
      const sql = sqlOn(this.pool, crawlId);
      if (codeOf(error) === LOCK_TIMEOUT) await crawls.evictFrozen(sql, 4 * lockDuration);
      throw error;
    });
    this.doubtful = undefined;
    this.ends = receipt.ends;
    this.hasMoreSkips = receipt.hasMoreSkips;
    this.newRoots.length = 0;
    this.rootsRead = receipt.crawl.roots;
    if (this.knownIds.size > KNOWN_IDS) this.knownIds.clear();
    for (const entries of [receipt.writes.reads.entries, receipt.writes.changed]) {
      for (const { key, id } of entries.values()) this.knownIds.set(key, id);
    }
    return receipt;
  }

  /** A frozen worker is cut off with its lock. The first commit may have a whole crawl to judge. */
  private begin({ isFirst }: Batch): string {
    const { lockDuration } = this.member;
    return `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off;
      SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off; SET LOCAL lock_timeout = ${lockDuration};
      SET LOCAL idle_in_transaction_session_timeout = ${(isFirst ? 4 : 1) * lockDuration}`;
  }

  private async run(client: PoolClient, batch: Batch): Promise<Receipt> {
    const { rules, newRoots, doubtful } = this;
    const { crawlId, worker, lockDuration } = this.member;
    const sql = sqlOn(client, crawlId);

    // Bodies are the bulk, so they go before the lock. If the fence stops one, it is taken back.
    const bodies = bodiesOf(batch.outcomes);
    await urls.writeBodies(client, crawlId, bodies);

    const crawl = await crawls.lock(sql);
    if (doubtful && (await crawls.lastRevisionOf(sql, worker)) === doubtful.crawl.revision) {
      await client.query('ROLLBACK; BEGIN');
      return doubtful;
    }
    if (batch.isFirst && (await crawls.enrol(sql, worker, lockDuration))) crawl.held = 0;
    if (crawl.roots > this.rootsRead) {
      for (const root of await crawls.rootsAfter(sql, this.rootsRead)) rules.scope.add(root);
      this.rootsRead = crawl.roots;
    }

    const starting = batch.reports.filter(({ isNew }) => isNew);
    const inherited = await hosts.begin(sql, worker, starting);
    const begun = inherited.map((each) => ({ ...each, receivedAt: rules.scheduler.now() }));
    const owned = await hosts.keep(sql, batch.reports);
    const outcomes = fenced(batch.outcomes, owned);
    if (bodiesOf(outcomes).size < bodies.size) {
      await client.query(`ROLLBACK; ${this.begin(batch)}`);
      return this.run(client, { ...batch, outcomes });
    }

    const hasOpenSeeds = crawl.seeds > 0;
    const reads = new ReadSet(crawl.urls, crawl.notes, this.knownIds);
    const context = { rules, ends: this.ends, roots: newRoots, hasOpenSeeds };
    const applied = await apply(sql, reads, { ...batch, outcomes }, context);
    const { writes, events } = applied;
    recount(crawl, writes);
    await urls.write(sql, writes, crawl.revision);
    if (newRoots.length > 0) await crawls.addRoots(sql, crawl.roots, newRoots);

    const isDrained = batch.isDrained && isSpent(crawl, rules);
    let hasMoreSkips = false;
    if (isDrained || (crawl.seeds === 0 && (hasOpenSeeds || this.hasMoreSkips))) {
      const except = isDrained ? [] : provisionalSkips(rules);
      const skips = await urls.takeSkips(sql, except, crawl.revision);
      for (const entry of skips.entries) events.push(eventOf(entry)!);
      hasMoreSkips = !skips.areAll;
    }

    const hostLeases = await this.serveHosts(sql, batch, crawl, owned, applied);
    const { notes, lastId } = writes;
    const row = { ...crawl, notes, urls: lastId, roots: crawl.roots + newRoots.length };
    const pages = [...writes.recorded.values()].filter(({ outcome }) => outcome.lease).length;
    const { isSeeding, isLast: isLeaving } = batch;
    await crawls.store(sql, row, { worker, pages, isSeeding, isLeaving });
    return (this.doubtful = { ...applied, ...hostLeases, crawl: row, begun, owned, hasMoreSkips });
  }

  /** Gives host leases more URLs, ends those that are over, and calls for jobs where there is new work. */
  private async serveHosts(
    sql: Sql,
    batch: Batch,
    crawl: crawls.CrawlRow,
    owned: Receipt['owned'],
    { writes }: Applied,
  ): Promise<Pick<Receipt, 'claimed' | 'ended' | 'needed' | 'calls'>> {
    const { rules } = this;
    const room = (): number => Math.max(rules.maxPages - crawl.counted - crawl.held, 0);
    const reports = batch.reports.filter(({ token }) => owned.has(token));
    const ended = new Set(reports.filter(({ isOver }) => isOver).map(({ host }) => host));
    crawl.held -= await urls.unclaim(sql, [...ended]);

    const asking = reports.filter(({ wants }) => wants > 0);
    let left = room();
    const claims = asking.map(({ host, wants, held }, index) => {
      const fresh = Math.min(wants, Math.ceil(left / (asking.length - index)));
      left -= fresh;
      return { host, fresh, held };
    });
    const { entries: claimed, fresh } = await urls.claim(sql, claims);
    crawl.held += fresh;
    const served = new Set(claimed.map(({ url }) => originOf(url)));
    for (const { host, origin, token, isIdle } of asking) {
      if (isIdle && !served.has(origin) && !owned.get(token)?.survey) ended.add(host);
    }
    await hosts.end(sql, [...ended], room() > 0);
    const past = batch.reports.filter(({ host, token }) => ended.has(host) || !owned.has(token));
    const needed = await hosts.stillNeeded(sql, past);

    const origins = new Map<string, boolean>();
    for (const entry of writes.changed.values()) {
      if (isUnderWay(entry)) origins.set(originOf(entry.url), false);
    }
    // What has come for a host of ours was seen above.
    for (const { origin } of reports) origins.delete(origin);
    for (const { seed } of batch.seeds) {
      if (wantsSurvey(seed, rules)) origins.set(originOf(seed.url), true);
    }
    const calls = await hosts.call(sql, origins, crawl.revision);
    if ((batch.revives || rules.maxPages < Infinity) && room() > 0) {
      calls.push(...(await hosts.revive(sql, Math.min(room(), REVIVED_AT_ONCE), crawl.revision)));
    }
    return { claimed, ended, needed, calls };
  }
}

/** Whether no URL is left that may be fetched. */
export const isSpent = ({ queued, held, counted }: crawls.Counts, { maxPages }: Rules): boolean =>
  queued === 0 || (held === 0 && counted >= maxPages);

/** A visit of which `distinct` passed on only some links, with all: their first finder is void. */
export const withAllLinks = (outcome: PendingOutcome): PendingOutcome =>
  'visit' in outcome ? { ...outcome, links: outcome.visit.found } : outcome;

function fenced(
  outcomes: readonly PendingOutcome[],
  owned: Receipt['owned'],
): readonly PendingOutcome[] {
  const valid = outcomes.filter(({ token }) => owned.has(token));
  return valid.length === outcomes.length ? outcomes : valid.map(withAllLinks);
}

function bodiesOf(outcomes: readonly PendingOutcome[]): Map<number, Buffer> {
  const bodies = new Map<number, Buffer>();
  for (const outcome of outcomes) {
    if ('visit' in outcome && outcome.body) bodies.set(outcome.visit.lease.id, outcome.body);
  }
  return bodies;
}
