import { defer, type Observable } from 'rxjs';
import { entryOf } from '../frontier/storage/sqlite-rows.js';
import type { Page } from '../operators/task.js';
import { standalonePages } from '../pipeline/standalone-page.js';
import { openForReading } from '../store/folder.js';
import { IS_ONLY_EMBEDDED } from '../store/roles.js';
import { IS_SAVED, savedPagesOf } from '../store/saved-pages.js';
import { responseIn, SELECT_ANSWERS, type StoredAnswer } from './stored-answers.js';

/**
 * The saved pages of a crawl folder, in the order in which they were found, for operators such as
 * `extractText` to take. It makes no request, and reads a body only when that is used.
 */
export function readCrawl<Data = unknown>(
  dir: string,
): Observable<Page<Data> & { readonly file: string }> {
  return defer(function* () {
    const db = openForReading(dir);
    try {
      const pageOf = standalonePages({
        defaultEncoding: savedPagesOf(dir, db, 'main').defaultEncoding,
      });
      const sql = `${SELECT_ANSWERS} WHERE ${IS_SAVED} AND NOT ${IS_ONLY_EMBEDDED} ORDER BY id`;
      for (const row of db.rows<StoredAnswer>(sql)) {
        const { url, key, depth, data, redirects, request } = entryOf(row);
        const page = pageOf(
          { url, key, depth, data: data as Data, redirects, request },
          responseIn(dir, row),
        );
        yield { ...page, file: row.file! };
      }
    } finally {
      db.close();
    }
  });
}
