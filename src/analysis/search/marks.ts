import { Database } from '../../store/database.js';
import { parseQuery, type Phrase } from '../../text/search/query.js';
import type { Span } from '../../text/search/snippet.js';
import { termsOf, unaccented } from '../../text/tokens.js';
import { exactly } from './matches.js';

/** A run of ASCII, or one letter with its accents. */
const PIECE = /([ -~\n]+(?!\p{M}))|\P{M}\p{M}*|\p{M}+/gu;

const fold = (text: string): string =>
  unaccented(text.normalize('NFKC')).toLowerCase().replaceAll('ς', 'σ');

/** The terms that the index has of a text, and where each stands in it. */
export function placedTerms(text: string): { terms: string[]; spans: Span[] } {
  // Folding may change a letter's length, so each place in the folded text has its origin noted.
  const [starts, ends]: [number[], number[]] = [[], []];
  const folded = text.replace(PIECE, (piece, ascii: string | undefined, index: number) => {
    const plain = ascii?.toLowerCase() ?? fold(piece);
    for (let at = 0; at < plain.length; at++) {
      starts.push(ascii ? index + at : index);
      ends.push(ascii ? index + at + 1 : index + piece.length);
    }
    return plain;
  });
  const terms = termsOf(text);
  let from = 0;
  const spans = terms.map((term): Span => {
    // The mark for a break in Chinese is a term that the text does not have.
    const at = term === '·' ? -1 : folded.indexOf(term.replaceAll('ς', 'σ'), from);
    const start = starts[Math.max(at, from)] ?? text.length;
    return [start, at < 0 ? start : ends[(from = at + term.length) - 1]!];
  });
  return { terms, spans };
}

let index: Database | undefined;

/** Where a text matches each of these FTS5 queries. A small index like that of search tells, so the two agree. */
function spansOf(text: string, queries: readonly string[]): Span[][] {
  const { terms, spans } = placedTerms(text);
  const db = (index ??= new Database(':memory:'));
  db.exec(`CREATE VIRTUAL TABLE IF NOT EXISTS page USING fts5 (
    text, tokenize = "porter ascii tokenchars '+#'")`);
  db.stage('INSERT OR REPLACE INTO page (rowid, text) VALUES (1, ?)', terms.join(' '));
  db.commit();
  return queries.map((query) => {
    const sql = `SELECT highlight(page, 0, '[', ']') FROM page WHERE page MATCH ?`;
    const found: Span[] = [];
    let start = 0;
    db.value<string>(sql, query)
      ?.split(' ')
      .forEach((term, at) => {
        if (term.startsWith('[')) start = spans[at]![0];
        if (term.endsWith(']')) found.push([start, spans[at]![1]]);
      });
    return found;
  });
}

/** Where a text matches each phrase. */
export const marksOfEach = (text: string, phrases: readonly Phrase[]): Span[][] =>
  spansOf(text, phrases.map(exactly));

/** Where a text matches any word or phrase of a query. */
export function marksIn(text: string, query: string): Span[] {
  const phrases = parseQuery(query).wanted.flat();
  return phrases.length === 0 ? [] : spansOf(text, [phrases.map(exactly).join(' OR ')]).flat();
}

/**
 * Where a passage stands among the terms of a text, which may have a few more or fewer. Each term
 * that they share votes for one way to line them up, and the passage's first counts most.
 */
export function locate(terms: readonly string[], passage: string): { at: number; votes: number } {
  const places = new Map<string, number[]>();
  for (const [at, term] of termsOf(passage).entries())
    places.set(term, [...(places.get(term) ?? []), at]);
  const alignments = new Map<number, { at: number; votes: number }>();
  let best = { at: 0, votes: 0 };
  for (const [at, term] of terms.entries()) {
    for (const place of places.get(term) ?? []) {
      const alignment = alignments.get(at - place) ?? { at, votes: 0 };
      alignments.set(at - place, alignment);
      if ((alignment.votes += place === 0 ? 3 : 1) > best.votes) best = alignment;
    }
  }
  return best;
}
