import { defer, lastValueFrom, of, type Observable, type OperatorFunction } from 'rxjs';
import { PageError, type FailureKind } from '../errors.js';
import { keyOf } from '../frontier/candidate.js';
import { failureOf } from '../frontier/events.js';
import type { LeasedRequest } from '../frontier/lease.js';
import { interruptible } from '../interruption.js';
import { fold } from '../operators/facts.js';
import type { EngineOptions } from '../pipeline/settings.js';
import { Ledger } from '../scrape/ledger.js';
import { eachOnce, type ScrapedRecord } from '../scrape/records.js';
import { MemoryShelf } from '../scrape/shelf.js';
import { type Database } from '../store/database.js';
import { openForReading, streamFolder } from '../store/folder.js';
import { noteOf, robotsNote } from '../store/notes.js';
import type { AlsoAnswer, PageRecords } from '../store/records.js';
import { memoryBody, NO_BODY, spooledBody } from '../web/http/body.js';
import { isPageStatus, type Headers, type Http, type HttpResponse } from '../web/http/http.js';
import type { QueuedRequest } from '../web/http/queued-request.js';
import { responseWith } from '../web/http/response.js';
import { hasPlaceholder } from '../web/http/secret-keeper.js';
import { robotsUrl } from '../web/robots/robots.js';
import { originOf, withoutQuery } from '../web/url/url.js';
import { readFileSync, statSync } from 'node:fs';
import { ENTRY_COLUMNS, entryOf, type EntryRow } from '../frontier/storage/sqlite-rows.js';
import { IS_SAVED, isWhole, pathOf, savedPagesOf } from '../store/saved-pages.js';
import type { Page, Task } from '../operators/task.js';
import { standalonePages } from '../pipeline/standalone-page.js';
import { IS_ONLY_EMBEDDED } from '../store/roles.js';

/**
 * An `http` that answers from a crawl folder and makes no request, for working on a pipeline
 * offline. What failed then fails again, and what the folder lacks fails as `not-stored`.
 */
export function replay(dir: string): Http {
  const db = openForReading(dir);
  // A row with a key of its own cannot be found from a request, which does not carry that key. So
  // these rows are mapped here by the key that their request would have by default.
  const keyed = new Map<string, number>();
  const rows = db.rows<Pick<StoredAnswer, 'id' | 'url' | 'request'>>(
    `SELECT id, url, request FROM urls WHERE key IS NOT NULL AND attempts > 0`,
  );
  for (const { id, url, request } of rows) {
    const { method, body, answers } = JSON.parse(request ?? '{}') as QueuedRequest;
    keyed.set(keyOf({ url }, { method, body }), id);
    if (answers) keyed.set(keyOf({ url }, { answers }), id);
  }
  const answerTo = (name: string): StoredAnswer | undefined =>
    db.get<StoredAnswer>(`${SELECT_ANSWERS} WHERE coalesce(key, url) = ? AND attempts > 0`, name) ??
    db.get<StoredAnswer>(`${SELECT_ANSWERS} WHERE id = ?`, keyed.get(name) ?? 0);

  const http: Http = ({ url, method, body, lease }: LeasedRequest) =>
    defer(() => {
      const request =
        method === 'GET' || method === 'HEAD'
          ? { answers: url === lease?.url ? lease.request?.answers : undefined }
          : { method, body: body?.toString('base64') };
      // The folder has a placeholder where the request has a secret.
      const stored =
        lease && hasPlaceholder(lease.url) && isSamePage(url, lease.url) ? lease.url : url;
      const key = keyOf({ url: stored }, request);
      const also = lease?.id
        ? undefined
        : db.value<string>('SELECT answer FROM also WHERE key = ?', key);
      if (also) return of(alsoResponse(dir, JSON.parse(also) as AlsoAnswer));
      const isRobots = url === robotsUrl(originOf(url));
      const robots = isRobots && noteOf(db, robotsNote(originOf(url)));
      if (robots) return of(responseWith(200, {}, Buffer.from(robots)));
      const row = answerTo(key);
      if (row?.status) return of(responseIn(dir, row));
      if (row?.error_kind) throw new PageError(row.error_kind, row.error ?? '');
      if (isRobots) return of(responseWith(404));
      throw new PageError('not-stored', `${dir} has no answer for ${url}`);
    });
  return Object.assign(http, { isOffline: true });
}

function alsoResponse(dir: string, { status, headers, file, body = '' }: AlsoAnswer): HttpResponse {
  const path = file === undefined ? undefined : pathOf({ dir }, file);
  const bytes = path ? readFileSync(path) : Buffer.from(body, 'base64');
  return { status, statusText: '', headers, body: memoryBody(bytes) };
}

const isSamePage = (a: string, b: string): boolean => withoutQuery(a) === withoutQuery(b);

/** A URL's last outcome, as crawl.db has it. */
interface StoredAnswer extends EntryRow {
  readonly bytes: number | null;
  readonly error_kind: FailureKind | null;
  readonly error: string | null;
  readonly status_text: string | null;
  readonly headers: string | null;
}

const SELECT_ANSWERS = `SELECT ${ENTRY_COLUMNS}, bytes, error_kind, error, status_text, headers
  FROM urls LEFT JOIN responses USING (id)`;

/** The response that a row stands for, with its body if that was saved. It throws if the file is lost. */
function responseIn(dir: string, row: StoredAnswer): HttpResponse {
  const { status, status_text: statusText, file, content_type: type } = row;
  const stored = JSON.parse(row.headers ?? '{}') as Headers;
  // If the server named no type, the one that was sniffed is put in, since a body on disk is not sniffed again.
  const headers = type && !stored['content-type'] ? { ...stored, 'content-type': type } : stored;
  const head = { status: status ?? 0, statusText: statusText ?? '', headers };
  if (!isPageStatus(head.status)) return { ...head, body: NO_BODY };

  if (file === null || !isWhole({ dir }, { file, bytes: row.bytes ?? 0 }))
    throw new PageError('not-stored', `${dir} does not have the body of ${row.url}`);
  const path = pathOf({ dir }, file);
  return { ...head, body: spooledBody(path, statSync(path).size, true) };
}

/**
 * The saved pages of a crawl folder, in the order in which they were found, for operators such as
 * `extractText` to take. It makes no request, and reads a body only when that is used.
 */
export const readCrawl = <Data = unknown>(
  dir: string,
): Observable<Page<Data> & { readonly file: string }> =>
  defer(() => streamFolder(dir, (db) => savedPages<Data>(dir, db, {})));

/** Runs a pipeline over a folder's saved pages, with no request and nothing written. */
export async function rerunOnSaved(
  dir: string,
  pipeline: OperatorFunction<Task, unknown>,
  onFailure: (url: string, message: string) => void,
): Promise<{ records: ScrapedRecord[]; failed: number }> {
  // Ids count from 1.
  const urls = [''];
  const shelf = new MemoryShelf((id) => urls[id]!);
  let failed = 0;
  const onError = (url: string, error: unknown): void => {
    onFailure(url, failureOf(error).message);
    failed++;
  };
  const options = { http: replay(dir), wants: { file: () => false, records: () => true } };
  const saved = streamFolder(dir, (db) => savedPages(dir, db, options, onError));
  for await (const page of interruptible(saved)) {
    try {
      await lastValueFrom(pipeline(of(page)), { defaultValue: undefined });
      const { records } = fold(page.crawl.context().facts);
      if (records) new Ledger(shelf).put(urls.push(page.url) - 1, records);
    } catch (error) {
      onError(page.url, error);
    }
  }
  const pages = shelf
    .ids('all')
    .flatMap((id): [string, PageRecords][] =>
      shelf.get(id)!.repeats ? [] : [[urls[id]!, shelf.get(id)!]],
    );
  return { records: [...eachOnce(pages)], failed };
}

function* savedPages<Data>(
  dir: string,
  db: Database,
  options: EngineOptions,
  onLost?: (url: string, error: unknown) => void,
): Iterable<Page<Data> & { readonly file: string }> {
  const pageOf = standalonePages({
    ...options,
    defaultEncoding: savedPagesOf(dir, db, 'main').defaultEncoding,
  });
  const sql = `${SELECT_ANSWERS} WHERE ${IS_SAVED} AND NOT ${IS_ONLY_EMBEDDED} ORDER BY id`;
  for (const row of db.rows<StoredAnswer>(sql)) {
    const { url, key, depth, data, redirects, referrer, request } = entryOf(row);
    if (onLost && !isWhole({ dir }, { file: row.file!, bytes: row.bytes ?? 0 })) {
      onLost(url, new Error(`${row.file} is missing or cut short`));
      continue;
    }
    const lease = { url, key, depth, data: data as Data, redirects, referrer, request };
    yield { ...pageOf(lease, responseIn(dir, row)), file: row.file! };
  }
}
