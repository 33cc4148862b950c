import { exactly } from '../analysis/search/matches.js';
import { Database } from '../store/database.js';
import { parseQuery } from '../text/search/query.js';
import { termsOf, unaccented } from '../text/tokens.js';

/** A start and an end in a text. */
export type Span = readonly [number, number];

const fold = (text: string): string =>
  unaccented(text.normalize('NFKC')).toLowerCase().replaceAll('ς', 'σ');

/** The terms that the index has of a text, and where each stands in it. */
export function placedTerms(text: string): { terms: string[]; spans: Span[] } {
  // Folding may change a letter's length, so each place in the folded text has its origin noted.
  const origins: Span[] = [];
  let folded = '';
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
    const plain = letter.length === 1 && letter < '\x80' ? letter.toLowerCase() : fold(letter);
    folded += plain;
    while (origins.length < folded.length) origins.push([index, index + letter.length]);
  }
  const terms = termsOf(text);
  let from = 0;
  const spans = terms.map((term): Span => {
    // The mark for a break in Chinese is a term that the text does not have.
    const at = term === '·' ? -1 : folded.indexOf(term.replaceAll('ς', 'σ'), from);
    const start = origins[Math.max(at, from)]?.[0] ?? text.length;
    return [start, at < 0 ? start : origins[(from = at + term.length) - 1]![1]];
  });
  return { terms, spans };
}

let index: Database | undefined;

/** Where a text matches any word or phrase of a query. A small index like that of search tells, so the two agree. */
export function marksIn(text: string, query: string): Span[] {
  const phrases = parseQuery(query).wanted.flat();
  if (phrases.length === 0) return [];
  const { terms, spans } = placedTerms(text);
  index ??= new Database(':memory:');
  index.exec(`CREATE VIRTUAL TABLE IF NOT EXISTS page USING fts5 (
    text, tokenize = "porter ascii tokenchars '+#'")`);
  index.stage('INSERT OR REPLACE INTO page (rowid, text) VALUES (1, ?)', terms.join(' '));
  index.commit();
  const marked = index.value<string>(
    `SELECT highlight(page, 0, '[', ']') FROM page WHERE page MATCH ?`,
    phrases.map(exactly).join(' OR '),
  );
  let start = 0;
  return (marked?.split(' ') ?? []).flatMap((term, at): Span[] => {
    if (term.startsWith('[')) start = spans[at]![0];
    return term.endsWith(']') ? [[start, spans[at]![1]]] : [];
  });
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
