import { defer, of } from 'rxjs';
import { PageError } from '../errors.js';
import { keyOf } from '../frontier/candidate.js';
import type { LeasedRequest } from '../frontier/lease.js';
import { openForReading } from '../store/folder.js';
import { NO_BODY } from '../web/http/body.js';
import type { Http, HttpResponse } from '../web/http/http.js';
import type { QueuedRequest } from '../web/http/queued-request.js';
import { hasPlaceholder } from '../web/http/secret-keeper.js';
import { robotsUrl } from '../web/robots/robots.js';
import { originOf } from '../web/url/url.js';
import { responseIn, SELECT_ANSWERS, type StoredAnswer } from './stored-answers.js';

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

  return ({ url, method, body, lease }: LeasedRequest) =>
    defer(() => {
      const request =
        method === 'GET' || method === 'HEAD'
          ? { answers: url === lease?.url ? lease.request?.answers : undefined }
          : { method, body: body?.toString('base64') };
      // The folder has a placeholder where the request has a secret.
      const stored =
        lease && hasPlaceholder(lease.url) && isSamePage(url, lease.url) ? lease.url : url;
      const row = answerTo(keyOf({ url: stored }, request));
      if (row?.status) return of(responseIn(dir, row));
      if (row?.error_kind) throw new PageError(row.error_kind, row.error ?? '');
      // A folder keeps no robots.txt, and holds nothing that it forbade.
      if (url === robotsUrl(originOf(url))) return of(NOT_FOUND);
      throw new PageError('not-stored', `${dir} has no answer for ${url}`);
    });
}

const isSamePage = (a: string, b: string): boolean => a.split('?', 1)[0] === b.split('?', 1)[0];

const NOT_FOUND: HttpResponse = {
  status: 404,
  statusText: 'Not Found',
  headers: {},
  body: NO_BODY,
};
