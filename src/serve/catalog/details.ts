import { statSync } from 'node:fs';
import { mimeTypes } from '../../on-demand.cjs';
import type { Database } from '../../store/database.js';
import { FORWARDS_TO, pathOf, type SavedFile, type SavedPages } from '../../store/saved-pages.js';
import { VISIT_FAILURE } from '../../store/status.js';
import { headOf, spooledBody } from '../../web/http/body.js';
import { decodeText } from '../../web/http/decode.js';
import type { Headers } from '../../web/http/http.js';
import { normalizeEscapes } from '../../web/url/url.js';
import { URL_ROW_COLUMNS, type UrlRow } from './catalog.js';

// What there is to know of one URL. `db` is browse.db and `library` is library.db.

export interface UrlDetails extends UrlRow {
  readonly error: string | null;
  /** Where it redirects or forwards to. */
  readonly location: string | null;
  readonly file: string | null;
  readonly attempts: number;
  readonly noindex: number;
  readonly nofollow: number;
  /** It is HTML, but was fetched only as what another page embeds. */
  readonly unread: number;
  readonly dueAt: number | null;
  readonly statusText: string | null;
  readonly status: number | null;
  readonly headers: Headers;
  /** The visit that `failure` is of. */
  readonly failedVisit: Visit | undefined;
}

export function detailsById(db: Database, id: number): UrlDetails | undefined {
  const row = db.get<Omit<UrlDetails, 'headers'> & { headers: string | null }>(
    `SELECT ${URL_ROW_COLUMNS}, error, coalesce(location, ${FORWARDS_TO}) AS location, file, attempts,
       noindex, nofollow, unread, due_at AS dueAt, status, status_text AS statusText, headers
     FROM crawl.urls LEFT JOIN crawl.responses USING (id) LEFT JOIN crawl.plans USING (id) WHERE id = ?`,
    id,
  );
  if (!row) return undefined;
  const failedVisit = row.failure ? visitsOf(db, id)[0] : undefined;
  const isOutdated = row.kind === 'error' && row.outcome !== String(row.status);
  const latest = isOutdated && { statusText: null, error: visitsOf(db, id)[0]?.error ?? null };
  return { ...row, ...latest, failedVisit, headers: JSON.parse(row.headers ?? '{}') as Headers };
}

export const idOfUrl = (db: Database, url: string): number | undefined =>
  db.value('SELECT id FROM crawl.urls WHERE coalesce(key, url) = ?', normalizeEscapes(url));

export const idOfDocument = (library: Database, url: string): number | undefined =>
  library.value('SELECT id FROM documents WHERE url = ?', url);

export interface Summary {
  readonly title: string;
  readonly description: string;
  readonly language: string;
  readonly category: string | null;
}

export const summaryOf = (library: Database, id: number): Summary | undefined =>
  library.get('SELECT title, description, language, category FROM documents WHERE id = ?', id);

export interface Visit {
  readonly at: number;
  /** The status or the kind of failure, if it went wrong. */
  readonly failure: string | null;
  readonly error: string | null;
}

/** The visits of recrawls, the latest first. */
export const visitsOf = (db: Database, id: number): Visit[] =>
  db.all(
    `SELECT at, ${VISIT_FAILURE} AS failure, error FROM crawl.visits WHERE url_id = ? ORDER BY rowid DESC`,
    id,
  );

/** A URL's saved file. If the page is gone, its row describes the error, so the type and size come from the file. */
export function copyOf(saved: SavedPages, page: UrlDetails): SavedFile | undefined {
  const { url, file, kind, type, bytes, headers } = page;
  if (file === null) return undefined;
  if (kind === 'ok' || kind === 'sitemap')
    return { url, file, bytes, mediaType: type, contentType: headers['content-type'] || type };
  const mediaType = mimeTypes().lookup(file) || '';
  const size = statSync(pathOf(saved, file), { throwIfNoEntry: false })?.size ?? 0;
  return { url, file, bytes: size, mediaType, contentType: mediaType };
}

/** The first bytes of a saved file, as text. */
export function sourceOf(saved: SavedPages, copy: SavedFile, most: number): string {
  const { file, contentType } = copy;
  const bytes = headOf(spooledBody(pathOf(saved, file), most), most);
  return decodeText(bytes, { contentType, defaultEncoding: saved.defaultEncoding });
}
