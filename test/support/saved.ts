import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { holdsCrawl, readFolder } from '../../src/store/folder.js';

/** Each saved page of a folder by its path: its file's text, and the ETag that is stored for it. */
export function savedIn(dir: string): Record<string, { body: string; etag: string | null }> {
  if (!holdsCrawl(dir)) return {};
  const rows = readFolder(dir, (db) =>
    db.all<{ url: string; file: string; etag: string | null }>(
      `SELECT url, file, headers ->> 'etag' AS etag FROM urls JOIN responses USING (id)
       WHERE status = 200 AND file IS NOT NULL`,
    ),
  );
  return Object.fromEntries(
    rows.map(({ url, file, etag }) => [
      url.slice(new URL(url).origin.length).replace(/\?[^#]*/, ''),
      { body: readFileSync(join(dir, file), 'utf8'), etag },
    ]),
  );
}
