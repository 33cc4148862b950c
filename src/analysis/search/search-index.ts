import { runAtOnce } from '../../interruption.js';
import { Database } from '../../store/database.js';
import { noteOf, setNote } from '../../store/notes.js';
import { documentOf, putDocument, type Document } from '../documents.js';
import { regroup } from '../duplicates/regroup.js';
import { LIBRARY_FORMAT } from '../library.js';
import { search, type SearchHit, type SearchOptions } from './search.js';
import { tap, type MonoTypeOperatorFunction } from 'rxjs';
import { saysNoindex } from '../../operators/directives.js';
import { selectorsOf, type PageText } from '../../operators/extract-text.js';
import type { Page } from '../../operators/task.js';
import { mainContent } from '../../text/main-text/index.js';
import { isHtml } from '../../web/http/content-type.js';
import { isPageStatus } from '../../web/http/http.js';

/** A full-text index for `indexPage` to fill. */
export interface SearchIndex {
  /** Takes the queries that `rxcrawl search` takes. */
  search(query: string, options?: Pick<SearchOptions, 'limit' | 'exact'>): SearchHit[];
  close(): void;
  /** @internal */
  put(url: string, document: Document, noindex: boolean): void;
}

/** Opens an index in a SQLite file, which is made if need be. Without a path it lives in memory. */
export function searchIndex(path = ':memory:'): SearchIndex {
  const db = new Database(path);
  db.migrate(LIBRARY_FORMAT);
  return {
    put(url, document, noindex) {
      const known = db.value<number>('SELECT id FROM documents WHERE url = ?', url);
      const id = known ?? 1 + (db.value<number>('SELECT max(id) FROM documents') ?? 0);
      putDocument(db, { id, url, isHidden: noindex }, document);
      setNote(db, 'grouped', 'false');
      db.commit();
    },
    search(query, options) {
      if (noteOf(db, 'grouped') === 'false') {
        runAtOnce(regroup(db));
        setNote(db, 'grouped', 'true');
        db.commit();
      }
      return search(db, query, options);
    },
    close: () => db.close(),
  };
}

/** Puts each 2xx page in a search index, in place of any earlier version, unless it says `noindex`. */
export function indexPage<P extends Page & PageText>(
  index: SearchIndex,
): MonoTypeOperatorFunction<P> {
  return tap((page) => {
    const { url, status, title, description, language, mainText: text } = page;
    if (!isPageStatus(status) || page.location !== undefined) return;
    const html = isHtml(page.contentType) ? page.text() : '';
    const source = {
      url,
      html,
      blocks: html ? mainContent(html, url, selectorsOf(page)).blocks : [],
    };
    index.put(url, documentOf({ title, description, language, text }, source), saysNoindex(page));
  });
}
