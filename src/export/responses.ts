import type { Database } from '../store/database.js';
import {
  FORWARDS_TO,
  HAS_CONTENT,
  IS_SAVED,
  SAVED_FILE_COLUMNS,
  type SavedFile,
} from '../store/saved-pages.js';
import { NOTE } from '../web/http/http.js';
import { redirectChain } from '../web/url/redirect-chain.js';
import { withoutTracking } from '../web/url/shape.js';
import { normalizeEscapes, parseUrl, stripParams } from '../web/url/url.js';

const IS_REDIRECT = `(urls.location IS NOT NULL AND urls.status BETWEEN 300 AND 399)`;

export interface MirroredFile extends SavedFile {
  readonly isRendered: number;
  /** Where a Refresh header, which no file on disk can have, sends a visitor at once. */
  readonly refreshesTo: string | null;
}

/** Streams all that was saved, assets too: first the HTML, then the rest in the order of finding. */
export function* savedFiles(crawl: Database): Iterable<MirroredFile> {
  for (const test of ['IN', 'NOT IN']) {
    yield* crawl.rows<MirroredFile>(`SELECT ${SAVED_FILE_COLUMNS},
        headers ->> '${NOTE.rendered}' IS NOT NULL AS isRendered,
        iif(headers ->> 'refresh' IS NULL, NULL, ${FORWARDS_TO}) AS refreshesTo
      FROM urls LEFT JOIN responses USING (id) WHERE ${IS_SAVED}
      AND coalesce(content_type, '') ${test} ('text/html', 'application/xhtml+xml') ORDER BY id`);
  }
}

/** A response with a saved body, or a redirect, which has no file. */
export interface StoredResponse {
  readonly url: string;
  readonly status: number;
  readonly statusText: string;
  /** A JSON object. */
  readonly headers: string;
  readonly fetchedAt: number;
  readonly file: string | null;
  readonly bytes: number;
  /** A `QueuedRequest`, as JSON. */
  readonly request: string;
}

export const storedResponses = (crawl: Database): Iterable<StoredResponse> =>
  crawl.rows(`SELECT url, status, coalesce(status_text, '') AS statusText, fetched_at AS fetchedAt,
      coalesce(headers, '{}') AS headers, iif(${IS_SAVED}, file, NULL) AS file, bytes,
      coalesce(request, '{}') AS request
    FROM urls LEFT JOIN responses USING (id) WHERE ${IS_SAVED} OR ${IS_REDIRECT} ORDER BY id`);

export interface LocalCopy {
  readonly file: string;
  readonly bytes: number;
  /** The `#fragment` that a redirect on the way named, or empty. */
  readonly fragment: string;
}

interface Hop {
  readonly file: string | null;
  readonly bytes: number;
  readonly location: string;
  readonly header: string | null;
}

/** The saved file that a URL leads to, through the redirects and forwarding pages that the crawl met. */
export function localCopyOf(
  crawl: Database,
  start: string,
  stripParam: RegExp | undefined,
): LocalCopy | undefined {
  const hopAt = (url: string): Hop | undefined =>
    crawl.get(
      `SELECT iif(${HAS_CONTENT}, file, NULL) AS file, bytes, location,
        iif(${IS_REDIRECT}, headers ->> 'location', ${FORWARDS_TO}) AS header
      FROM urls LEFT JOIN responses USING (id)
      WHERE coalesce(key, url) = ? AND (${IS_SAVED} OR ${IS_REDIRECT})`,
      normalizeEscapes(url),
    );

  const { hops, end } = redirectChain(
    start,
    // A seed and the target of a redirect keep their parameters.
    (url) => hopAt(url) ?? hopAt(withoutTracking(stripParams(url, stripParam))),
    ({ file, location }) => file === null && location,
  );
  if (!end?.file) return undefined;
  const fragments = hops.map(({ header }) => parseUrl(header ?? '', start)?.hash);
  return { file: end.file, bytes: end.bytes, fragment: fragments.findLast(Boolean) ?? '' };
}
