/** A start and an end in a text. */
export type Span = readonly [number, number];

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

/** The passage of a text that holds the most phrases, given where each of them stands. */
export function snippetOf(text: string, marks: readonly Span[][]): Snippet {
  const matches = marks
    .flatMap((spans, phrase) =>
      spans.slice(0, MATCHES_TO_WEIGH).map(([start, end]) => ({ start, end, phrase })),
    )
    .sort((a, b) => a.start - b.start);
  const anchor = bestStart(matches);
  const start = edge(text, Math.max(0, anchor - LEAD), anchor);
  const end = edge(text, Math.min(text.length, start + WIDTH), start + WIDTH + LEAD);
  const [before, after] = [start > 0 ? '…' : '', end < text.length ? '…' : ''];
  const tidy = (to: number): string =>
    before + text.slice(start, to).replace(/\s+/g, ' ').trimStart();

  const highlights: Span[] = [];
  let covered = start;
  for (const match of matches) {
    if (match.start < covered || match.end > end) continue;
    highlights.push([tidy(match.start).length, tidy(match.end).length]);
    covered = match.end;
  }
  return { snippet: tidy(end).trimEnd() + after, highlights };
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
