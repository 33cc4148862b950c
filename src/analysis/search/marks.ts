import { parseQuery, type Phrase } from '../../text/search/query.js';
import type { Span } from '../../text/search/snippet.js';
import { termsOf, unaccented } from '../../text/tokens.js';
import { stemsOf } from './stems.js';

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

/** Where a text matches any phrase of each list. Matches that overlap are one. */
function spansOf(text: string, lists: readonly (readonly Phrase[])[]): Span[][] {
  const { terms, spans } = placedTerms(text);
  const stems = stemsOf(terms);
  return lists.map((phrases) => {
    const matches = phrases.flatMap((phrase) => matchesIn(stems, phrase)).sort(([a], [b]) => a - b);
    const merged: [first: number, last: number][] = [];
    for (const [first, last] of matches) {
      const previous = merged.at(-1);
      if (previous && first <= previous[1]) previous[1] = Math.max(previous[1], last);
      else merged.push([first, last]);
    }
    return merged.map(([first, last]) => [spans[first]![0], spans[last]![1]]);
  });
}

/** The places of the first and the last term of each match. */
function matchesIn(stems: readonly string[], { terms, isPrefix }: Phrase): Span[] {
  const wanted = stemsOf(terms);
  const last = wanted.length - 1;
  const found: Span[] = [];
  for (let start = 0; last >= 0 && start + last < stems.length; start++) {
    const isMatch = wanted.every((stem, at) =>
      isPrefix && at === last ? stems[start + at]!.startsWith(stem) : stems[start + at] === stem,
    );
    if (isMatch) found.push([start, start + last]);
  }
  return found;
}

/** Where a text matches each phrase. */
export const marksOfEach = (text: string, phrases: readonly Phrase[]): Span[][] =>
  spansOf(
    text,
    phrases.map((phrase) => [phrase]),
  );

/** Where a text matches any word or phrase of a query. */
export const marksIn = (text: string, query: string): Span[] =>
  spansOf(text, [parseQuery(query).wanted.flat()]).flat();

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
