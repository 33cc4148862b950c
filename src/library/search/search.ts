import { UsageError } from '../../errors.js';
import {
  loosened,
  MAX_QUERY_LENGTH,
  parseQuery,
  type Phrase,
  type Query,
} from '../../text/search/query.js';
import { snippetMaker, type Snippet } from '../../text/search/snippet.js';
import type { Database } from '../../store/database.js';

export interface SearchHit extends Snippet {
  readonly url: string;
  readonly title: string;
  /** Higher is better. */
  readonly score: number;
  readonly category: string | null;
  /** How many other pages say the same. */
  readonly duplicates: number;
}

export interface SearchOptions {
  /** Default 10. */
  readonly limit?: number;
  readonly category?: string;
}

/**
 * Titles have a BM25 of their own. As a weighted column they would count for little, since FTS5
 * measures a match against the length of the whole page and caps what one word can earn.
 */
const RANKED = `
  WITH titled AS MATERIALIZED (
    SELECT rowid AS id, bm25(search_titles) AS score FROM search_titles WHERE search_titles MATCH ?2
  )
  SELECT search.rowid AS id, -(bm25(search, 5, 1) + 2 * coalesce(titled.score, 0)) AS score
  FROM search LEFT JOIN titled ON titled.id = search.rowid
  WHERE search MATCH ?1
    AND (?3 IS NULL OR +search.rowid IN (SELECT id FROM documents WHERE category = ?3))
  ORDER BY 2 DESC, 1`;

interface Row extends Pick<SearchHit, 'url' | 'title' | 'category'> {
  readonly original: number;
}

/** The best pages for a query as a person typed it, with one hit for a group of duplicates. */
export function search(db: Database, text: string, options: SearchOptions = {}): SearchHit[] {
  if (text.length > MAX_QUERY_LENGTH) {
    throw new UsageError(`a query may have at most ${MAX_QUERY_LENGTH} characters`);
  }
  const query = parseQuery(text);
  const hits = hitsFor(db, query, options);
  const looser = hits.length === 0 && loosened(query);
  return looser ? hitsFor(db, looser, options) : hits;
}

function hitsFor(db: Database, query: Query, { limit = 10, category }: SearchOptions): SearchHit[] {
  const phrases = query.wanted.flat();
  if (phrases.length === 0) return [];
  const all = query.wanted.map(anyOf).join(' AND ');
  const match = query.unwanted.length > 0 ? `(${all}) NOT ${anyOf(query.unwanted)}` : all;
  const snippetOf = snippetMaker(phrases);

  const hits = new Map<number, SearchHit>();
  const ranked = db.rows<{ id: number; score: number }>(
    RANKED,
    match,
    anyOf(phrases),
    category ?? null,
  );
  for (const { id, score } of ranked) {
    if (hits.size >= limit) break;
    const { original, ...page } = db.get<Row>(
      'SELECT url, title, category, coalesce(duplicate_of, id) AS original FROM documents WHERE id = ?',
      id,
    ) as Row;
    if (hits.has(original)) continue;
    const text = db.value<string>('SELECT text FROM texts WHERE id = ?', id) ?? '';
    const duplicates =
      db.value<number>('SELECT count(*) FROM documents WHERE duplicate_of = ?', original) ?? 0;
    hits.set(original, { ...page, ...snippetOf(text), score, duplicates });
  }
  return [...hits.values()];
}

/** In FTS5's syntax. Terms hold no quotes, so nothing that was typed can be read as syntax. */
const anyOf = (phrases: readonly Phrase[]): string =>
  `(${phrases.map(({ terms, isPrefix }) => `"${terms.join(' ')}"${isPrefix ? '*' : ''}`).join(' OR ')})`;
