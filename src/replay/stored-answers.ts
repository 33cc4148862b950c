import { statSync } from 'node:fs';
import { PageError, type FailureKind } from '../errors.js';
import { ENTRY_COLUMNS, type EntryRow } from '../frontier/storage/sqlite-rows.js';
import { isWhole, pathOf } from '../store/saved-pages.js';
import { NO_BODY, spooledBody } from '../web/http/body.js';
import { isPageStatus, type Headers, type HttpResponse } from '../web/http/http.js';

/** A URL's last outcome, as crawl.db has it. */
export interface StoredAnswer extends EntryRow {
  readonly bytes: number | null;
  readonly error_kind: FailureKind | null;
  readonly error: string | null;
  readonly status_text: string | null;
  readonly headers: string | null;
}

export const SELECT_ANSWERS = `SELECT ${ENTRY_COLUMNS}, bytes, error_kind, error, status_text, headers
  FROM urls LEFT JOIN responses USING (id)`;

/** The response that a row stands for, with its body if that was saved. It throws if the file is lost. */
export function responseIn(dir: string, row: StoredAnswer): HttpResponse {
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
