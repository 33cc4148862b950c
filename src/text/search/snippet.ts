import { isUnspaced, unaccented } from '../tokens.js';
import type { Phrase } from './query.js';

export interface Snippet {
  readonly snippet: string;
  /** The start and end, in `snippet`, of each match. */
  readonly highlights: readonly (readonly [number, number])[];
}

const WIDTH = 200;
const LEAD = 50;
/** Only this many matches of each phrase are looked at, since the best passage is seldom further down. */
const MATCHES_TO_WEIGH = 50;

interface Match {
  readonly start: number;
  readonly end: number;
  readonly phrase: number;
}

/** A text in pieces, each of which is a highlight or lies between two. */
export const cutAtHighlights = (
  text: string,
  highlights: Snippet['highlights'],
): [piece: string, isMarked: boolean][] =>
  [0, ...highlights.flat()].map((start, at, cuts) => [
    text.slice(start, cuts[at + 1]),
    at % 2 === 1,
  ]);

/** Makes a function that finds the passage of a text that holds the most of these phrases. */
export function snippetMaker(phrases: readonly Phrase[]): (text: string) => Snippet {
  const patterns = phrases.map(patternOf);
  return (text) => {
    const matches = matchesIn(text, patterns);
    const anchor = bestStart(matches);
    const start = edge(text, Math.max(0, anchor - LEAD), anchor);
    const end = edge(text, Math.min(text.length, start + WIDTH), start + WIDTH + LEAD);
    const [before, after] = [start > 0 ? '…' : '', end < text.length ? '…' : ''];
    const tidy = (to: number): string =>
      before + text.slice(start, to).replace(/\s+/g, ' ').trimStart();

    const highlights: [number, number][] = [];
    let covered = start;
    for (const match of matches) {
      if (match.start < covered || match.end > end) continue;
      highlights.push([tidy(match.start).length, tidy(match.end).length]);
      covered = match.end;
    }
    return { snippet: tidy(end).trimEnd() + after, highlights };
  };
}

/** Where the passage of a text that holds the most of these phrases begins. */
export const bestPassage = (text: string, phrases: readonly Phrase[]): number =>
  bestStart(matchesIn(text, phrases.map(patternOf)));

function matchesIn(text: string, patterns: readonly RegExp[]): Match[] {
  const plain = unaccented(text);
  return patterns
    .flatMap((pattern, phrase) => firstMatches(plain, pattern, phrase))
    .sort((a, b) => a.start - b.start);
}

/** A pattern that finds a phrase. SQLite's stemmer cannot be called from here, so it allows the usual English endings instead. */
function patternOf({ terms, isPrefix }: Phrase): RegExp {
  const parts = terms.map((term, index) => {
    if (isUnspaced(term)) return term === '·' ? '' : term;
    const stem = /^([a-z]{3,}?)(?:ations?|ing|ions?|ies|ed|es|[sey])?$/.exec(term)?.[1];
    const isOpen = isPrefix && index === terms.length - 1;
    const word = (isOpen ? term : (stem?.replace(/(...)(.)\2$/, '$1$2') ?? term)).replaceAll(
      '+',
      '\\+',
    );
    const ending = isOpen
      ? '[a-z\\d]*'
      : stem
        ? '[a-z]?(?:ations?|ing|ions?|ies|ed|es|ly|[sey])?'
        : '';
    return `(?<![a-z\\d])${word}${ending}(?![a-z\\d])`;
  });
  return new RegExp(
    parts.filter(Boolean).join('[^a-z\\d\\u00c0-\\u1fff\\u3040-\\ud7ff]{0,20}'),
    'gi',
  );
}

function firstMatches(text: string, pattern: RegExp, phrase: number): Match[] {
  const matches: Match[] = [];
  for (const { 0: found, index: start } of text.matchAll(pattern)) {
    if (matches.push({ start, end: start + found.length, phrase }) === MATCHES_TO_WEIGH) break;
  }
  return matches;
}

/** Where the first of the passages with the most different phrases begins. */
function bestStart(matches: readonly Match[]): number {
  let best = { start: 0, phrases: 0 };
  for (const [index, { start }] of matches.entries()) {
    const near = matches
      .slice(index, index + LEAD)
      .filter(({ end }) => end <= start + WIDTH - LEAD);
    const phrases = new Set(near.map(({ phrase }) => phrase)).size;
    if (phrases > best.phrases) best = { start, phrases };
  }
  return best.start;
}

/** The first place from `at` on that cuts no word, or failing that, no character. */
function edge(text: string, at: number, limit: number): number {
  if (at === 0 || at === text.length) return at;
  const space = text.slice(at, limit).search(/\s/);
  if (space >= 0) return at + space;
  return /[\udc00-\udfff]/.test(text.charAt(at)) ? at + 1 : at;
}
