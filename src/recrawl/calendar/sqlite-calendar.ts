import { deflateSync, inflateSync } from 'node:zlib';
import type { Database } from '../../store/database.js';
import { IS_ONLY_SITEMAP } from '../../store/roles.js';
import { KEEP_FIRST_FETCH } from '../../store/saved-pages.js';
import type { Outcome } from '../../frontier/lease.js';
import { ON_HOST, SPREAD } from '../../frontier/storage/sqlite-rows.js';
import type { Agenda, Due, Listing, Version } from './calendar.js';
import type { Plan } from './plan.js';

const PLAN_COLUMNS = 'checked_at, interval_ms, due_at, plans.modified_at, evidence';

interface PlanRow {
  readonly checked_at: number;
  readonly interval_ms: number;
  readonly due_at: number;
  readonly modified_at: number | null;
  readonly evidence: Uint8Array | null;
}

const planOf = (row: PlanRow): Plan => ({
  checkedAt: row.checked_at,
  interval: row.interval_ms,
  dueAt: row.due_at,
  modifiedAt: row.modified_at ?? undefined,
  evidence: row.evidence ?? undefined,
});

const IS_SETTLED = `coalesce(todo, 'retry') = 'retry' AND state != 'skipped'`;

export class SqliteCalendar implements Agenda {
  private isIndexed = false;

  /** @param isInRun A condition on `urls`, for those that may fall due. */
  constructor(
    private readonly db: Database,
    private readonly isInRun = 'true',
  ) {}

  planOf(id: number): Plan | undefined {
    const row = this.db.get<PlanRow>(`SELECT ${PLAN_COLUMNS} FROM plans WHERE id = ?`, id);
    return row && planOf(row);
  }

  setPlan(id: number, { checkedAt, interval, dueAt, modifiedAt, evidence }: Plan): void {
    this.db.stage(
      'INSERT OR REPLACE INTO plans VALUES (?, ?, ?, ?, ?, ?)',
      id,
      checkedAt,
      interval,
      dueAt,
      modifiedAt ?? null,
      evidence ?? null,
    );
  }

  *due(after: number, until: number): Iterable<Due> {
    this.index();
    const rows = this.db.rows<
      PlanRow & { id: number; host: string; sitemap: number; is_news: number | null }
    >(
      `SELECT id, host, ${IS_ONLY_SITEMAP} AS sitemap, is_news, ${PLAN_COLUMNS}
       FROM plans CROSS JOIN urls USING (id) LEFT JOIN listings USING (id)
       WHERE due_at > ? AND due_at <= ? AND ${IS_SETTLED} AND ${this.isInRun}`,
      after,
      until,
    );
    for (const { id, host, sitemap, is_news, ...row } of rows)
      yield { id, host, plan: planOf(row), isSitemap: sitemap === 1, announced: is_news === 1 };
  }

  nextDue(after: number): number | undefined {
    return this.db.value(
      `SELECT due_at FROM plans CROSS JOIN urls USING (id)
       WHERE due_at > ? AND ${IS_SETTLED} AND ${this.isInRun} ORDER BY due_at LIMIT 1`,
      after,
    );
  }

  sample(host: string, limit: number): Iterable<Plan> {
    const sql = `SELECT ${PLAN_COLUMNS} FROM urls CROSS JOIN plans USING (id)
      WHERE ${ON_HOST}
      ORDER BY ${SPREAD} LIMIT ?2`;
    return this.db.all<PlanRow>(sql, host, limit).map(planOf);
  }

  listingOf(id: number): Listing | undefined {
    const row = this.db.get<{ modified_at: number; is_news: number }>(
      'SELECT * FROM listings WHERE id = ?',
      id,
    );
    return row && { modifiedAt: row.modified_at, isNews: row.is_news === 1 };
  }

  setListing(id: number, { modifiedAt, isNews }: Listing): void {
    this.db.stage(
      'INSERT OR REPLACE INTO listings VALUES (?, ?, ?)',
      id,
      modifiedAt,
      Number(isNews),
    );
  }

  digestOf(id: number): string | undefined {
    const sql = 'SELECT digest FROM versions WHERE url_id = ? ORDER BY rowid DESC LIMIT 1';
    return this.db.value(sql, id);
  }

  textOf(id: number): string | undefined {
    const sql = 'SELECT text FROM versions WHERE url_id = ? ORDER BY rowid DESC LIMIT 1';
    const packed = this.db.value<Uint8Array | null>(sql, id);
    return packed ? inflateSync(packed).toString() : undefined;
  }

  addVisit(id: number, at: number, { answer, change, error }: Outcome): void {
    const told = [answer?.status, change, error?.kind, error?.message].map(
      (value) => value ?? null,
    );
    this.db.stage('INSERT INTO visits VALUES (?, ?, ?, ?, ?, ?)', id, at, ...told);
    if (answer?.status === 304)
      this.db.stage(
        `UPDATE urls SET fetched_at = ?1, ${KEEP_FIRST_FETCH} WHERE id = ?2 AND fetched_at < ?1`,
        at,
        id,
      );
  }

  addVersion(id: number, at: number, { digest, text, title }: Version): void {
    const packed = text === undefined ? null : deflateSync(text);
    this.db.stage(
      'INSERT INTO versions VALUES (?, ?, ?, ?, ?)',
      id,
      at,
      digest,
      packed,
      title ?? null,
    );
  }

  /** Built when first needed, so that a plain crawl does not pay for it. */
  private index(): void {
    if (!this.isIndexed) this.db.stage('CREATE INDEX IF NOT EXISTS plans_due ON plans (due_at)');
    this.isIndexed = true;
  }
}
