import { firstValueFrom } from 'rxjs';
import { FatalError } from '../../errors.js';
import { partialIn, type WritableFolder } from '../../store/folder.js';
import { setNote } from '../../store/notes.js';
import { variantOf, type QueuedRequest } from '../../web/http/queued-request.js';
import type { Bucket } from '../bucket.js';
import { rootsAfter, type SharedCrawl, type StoredFlags } from '../database/crawls.js';
import type { Sql } from '../database/sql.js';
import { bodiesOf } from './bodies.js';
import { History } from './history.js';
import {
  addOutcome,
  addUrl,
  CHANGED_COLUMNS,
  isNewOutcome,
  KNOWN_COLUMNS,
  updateUrl,
  type ChangedUrl,
  type KnownUrl,
} from './url-rows.js';

export interface PullHooks {
  /** The notes in which the folder keeps the crawl's flags. */
  readonly notesFor: (flags: StoredFlags) => Record<string, string>;
  readonly isStopped: () => boolean;
}

/** What one pull has added. */
export interface Pulled {
  urls: number;
  outcomes: number;
  saved: number;
  bytes: number;
}

/** How far a folder has come. It is committed with each batch. */
export interface Checkpoint {
  readonly uuid: string;
  /** The revision and id of the last row that was copied. */
  after: readonly [revision: number, id: number];
  /** The same of the history. */
  history?: readonly [revision: number, id: number];
  /** The folder's own last id and revision, which show whether anything else has written to it. */
  urls: number;
  revision: number;
}

const CHANGES_A_BATCH = 256;
const URLS_A_BATCH = 4096;
const NOTES = [
  'policy',
  'assets',
  'credentials',
  'pipeline',
  'options',
  'bounds',
  'listings',
  'ignored',
];

/** Copies a shared crawl into a folder, one batch at a time. */
export class Copier {
  readonly pulled: Pulled = { urls: 0, outcomes: 0, saved: 0, bytes: 0 };
  private readonly history: History;
  /** How far this pass has looked for new URLs. Undefined once it has them all. */
  private urlsAfter: Checkpoint['after'] | undefined;

  constructor(
    private readonly folder: WritableFolder,
    private readonly dir: string,
    private readonly bucket: Bucket,
    private readonly checkpoint: Checkpoint,
    private readonly hooks: PullHooks,
  ) {
    this.history = new History(folder.db);
    checkpoint.history ??= checkpoint.after;
  }

  beginPass(): void {
    this.urlsAfter = this.checkpoint.after;
  }

  /** Copies some of what there is up to a revision, and tells whether more is left. */
  async batch(sql: Sql, crawl: SharedCrawl, until: number): Promise<boolean> {
    const { checkpoint } = this;
    const { db } = this.folder;
    if (crawl.uuid !== checkpoint.uuid)
      throw new FatalError('the crawl was replaced during the pull');
    await this.copyScope(sql, crawl);
    // URLs go first, so that no link ever leads to an id that the folder lacks.
    if (this.urlsAfter) await this.copyUrls(sql, this.urlsAfter);
    const hasAllUrls = !this.urlsAfter;
    const rows = hasAllUrls ? await this.changes(sql, until) : [];

    const outcomes = rows.filter((row) => isNewOutcome(db, row));
    const files = await this.copyBodies(sql, outcomes);
    for (const row of rows) updateUrl(db, row);
    for (const row of outcomes) addOutcome(db, row, files.get(row.id), ++checkpoint.revision);
    this.pulled.outcomes += outcomes.length;
    for (const note of Object.entries(this.hooks.notesFor(crawl.flags ?? {}))) setNote(db, ...note);

    const last = rows.at(-1);
    if (last) checkpoint.after = [last.revision, last.id];
    const hasMore =
      !hasAllUrls || rows.length === CHANGES_A_BATCH || (await this.copyHistory(sql, until));
    setNote(db, 'pull', JSON.stringify(checkpoint));
    db.commit();
    return hasMore;
  }

  private async copyHistory(sql: Sql, until: number): Promise<boolean> {
    const rows = await sql<{ revision: number; id: number; episode: string }>(
      `SELECT revision::float8, url_id AS id, episode FROM rxcrawl.history
       WHERE crawl_id = $1 AND (revision, url_id) > ($2, $3) AND revision <= $4
       ORDER BY history.revision, url_id LIMIT ${CHANGES_A_BATCH}`,
      ...this.checkpoint.history!,
      until,
    );
    for (const { revision, id, episode } of rows) {
      this.history.add(id, episode);
      this.checkpoint.history = [revision, id];
    }
    return rows.length === CHANGES_A_BATCH;
  }

  private async copyScope(sql: Sql, crawl: SharedCrawl): Promise<void> {
    const { db } = this.folder;
    const last = db.value<number>('SELECT max(rowid) FROM roots') ?? 0;
    for (const { url, given } of await rootsAfter(sql, last)) {
      db.stage('INSERT INTO roots (url, given) VALUES (?, ?)', url, Number(given));
    }
    if (crawl.notes.credentials) this.folder.store.keepPrivate?.();
    for (const [name, value] of Object.entries(crawl.notes)) {
      if (NOTES.includes(name)) setNote(db, name, value);
    }
  }

  /** It goes on past the pass's revision, as a URL that changes moves to the end of this order. */
  private async copyUrls(sql: Sql, after: Checkpoint['after']): Promise<void> {
    const { db } = this.folder;
    const rows = await sql<KnownUrl>(
      `SELECT ${KNOWN_COLUMNS} FROM rxcrawl.urls WHERE crawl_id = $1 AND (revision, id) > ($2, $3)
       ORDER BY urls.revision, id LIMIT ${URLS_A_BATCH}`,
      ...after,
    );
    for (const row of rows.filter(({ id }) => !db.value('SELECT 1 FROM urls WHERE id = ?', id))) {
      addUrl(db, row);
      this.checkpoint.urls = Math.max(this.checkpoint.urls, row.id);
      this.pulled.urls++;
    }
    const last = rows[URLS_A_BATCH - 1];
    this.urlsAfter = last && [last.revision, last.id];
  }

  private changes(sql: Sql, until: number): Promise<ChangedUrl[]> {
    return sql(
      `SELECT ${CHANGED_COLUMNS} FROM rxcrawl.urls
       WHERE crawl_id = $1 AND (revision, id) > ($2, $3) AND revision <= $4
       ORDER BY urls.revision, id LIMIT ${CHANGES_A_BATCH}`,
      ...this.checkpoint.after,
      until,
    );
  }

  /** The folder's own store names the files, so no name in the database can lead out of it. */
  private async copyBodies(
    sql: Sql,
    outcomes: readonly ChangedUrl[],
  ): Promise<Map<number, string>> {
    const wanted = outcomes.filter(({ file }) => file !== null);
    const byId = new Map(wanted.map((row) => [row.id, row]));
    const files = new Map<number, string>();
    const bodies = bodiesOf(sql, this.bucket, wanted, partialIn(this.dir));
    for await (const [id, body] of bodies) {
      const { url, content_type, request } = byId.get(id) as ChangedUrl;
      const page = {
        url,
        contentType: content_type ?? '',
        body,
        variant: variantOf(JSON.parse(request ?? '{}') as QueuedRequest),
      };
      files.set(id, await firstValueFrom(this.folder.store.save(page)));
      this.pulled.saved++;
      this.pulled.bytes += body.size;
    }
    return files;
  }
}
