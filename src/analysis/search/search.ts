import { UsageError } from '../../errors.js';
import type { Database } from '../../store/database.js';
import { linkTo } from '../../text/corpus/sections.js';
import { anyWordOf, isProse, keywordsOf, reworded } from '../../text/search/near.js';
import { loosened, MAX_QUERY_LENGTH, parseQuery, type Query } from '../../text/search/query.js';
import { snippetOf, type Snippet, type Span } from '../../text/search/snippet.js';
import { placesOf } from './indexing.js';
import { marksOfEach } from './marks.js';
import { inPages, phrasesOf } from './matches.js';
import { rankedPages, type RankedPage } from './ranking.js';
import { correctionsFor } from './spelling.js';

export interface SearchHit extends Snippet {
  readonly url: string;
  readonly title: string;
  /** The part of the page that matches best, which the snippet is from. */
  readonly section: { readonly heading: string; readonly url: string };
  /** Higher is better, among the hits that match in the same way. */
  readonly score: number;
  readonly category: string | null;
  /** How many other pages say the same. */
  readonly duplicates: number;
  /** Set if the query as typed does not find it. */
  readonly near?: true;
  /** The mistyped words, each with the one that was looked for in its place. */
  readonly corrections?: Readonly<Record<string, string>>;
}

export interface SearchOptions {
  /** Default 10. */
  readonly limit?: number;
  readonly category?: string;
  /** Only pages with all the words. Otherwise corrections and near matches fill a short list. */
  readonly exact?: boolean;
}

interface Row extends Pick<SearchHit, 'url' | 'title' | 'category'> {
  readonly id: number;
  readonly original: number;
}

/** An exact copy is shown as its original. */
const SHOWN = `SELECT shown.id, shown.url, shown.title, shown.category, original.id AS original
  FROM documents AS page JOIN documents AS original ON original.id = coalesce(page.duplicate_of, page.id)
  JOIN documents AS shown ON shown.id = iif((original.hash, original.title) = (page.hash, page.title), original.id, page.id)
  WHERE page.id = ?`;

const HOLDS = 'SELECT 1 FROM search WHERE search MATCH ? AND rowid = CAST(? AS INTEGER)';

/** A query to run, and how its hits are marked. */
type Attempt = readonly [Query, Pick<SearchHit, 'near' | 'corrections'>];

/** A page that matches. Finding its section and snippet costs more than finding the page. */
export interface Match {
  readonly isNear: boolean;
  /** The reading of the query that found it. */
  readonly query: Query;
  readonly hit: () => SearchHit;
}

/** The best pages for a query as a person typed it, with one hit for a group of duplicates. */
export const search = (db: Database, text: string, options?: SearchOptions): SearchHit[] =>
  matchesOf(db, text, options).map(({ hit }) => hit());

/** @param nearLimit Near matches fill the list up to this length. */
export function matchesOf(
  db: Database,
  text: string,
  { limit = 10, category, exact }: SearchOptions = {},
  nearLimit = exact ? 0 : limit,
): Match[] {
  if (text.length > MAX_QUERY_LENGTH) {
    throw new UsageError(`a query may have at most ${MAX_QUERY_LENGTH} characters`);
  }
  const matches = new Map<number, Match>();
  const typed = parseQuery(text);
  for (const [query, loose] of attempts(db, typed, nearLimit, () => matches.size)) {
    const most = loose.near ? nearLimit : limit;
    for (const ranked of matches.size < most ? rankedPages(db, query, category) : []) {
      const { original, id, ...page } = db.get<Row>(SHOWN, ranked.id) as Row;
      const marks = query.isProse && db.value(HOLDS, inPages(typed), ranked.id) ? {} : loose;
      const hit = (): SearchHit => {
        const duplicates =
          db.value<number>('SELECT count(*) FROM documents WHERE duplicate_of = ?', original) ?? 0;
        return {
          ...page,
          ...passageOf(db, { ...ranked, id }, page, query),
          score: ranked.score,
          duplicates,
          ...marks,
        };
      };
      if (!matches.has(original))
        matches.set(original, { isNear: marks.near === true, query, hit });
      if (matches.size >= most) break;
    }
  }
  return [...matches.values()];
}

/** The readings of a query, the likeliest first. Each is worked out only if it is needed. */
function* attempts(
  db: Database,
  typed: Query,
  nearLimit: number,
  found: () => number,
): Iterable<Attempt> {
  const split = loosened(typed);
  const keywords = keywordsOf(split ?? typed);
  const isShorter = keywords.wanted.length < (split ?? typed).wanted.length;
  // A long page holds every word of a sentence by chance, while its answer may lack one.
  const isSentence = nearLimit > 0 && isProse(split ?? typed);
  if (!isSentence) {
    yield [typed, {}];
    if (split && found() === 0) yield [split, {}];
  }
  if (found() >= nearLimit) return;

  const corrections = correctionsFor(db, keywords);
  const meant = reworded(keywords, (term) => corrections.get(term) ?? term);
  const marks = {
    near: true as const,
    ...(corrections.size > 0 && { corrections: Object.fromEntries(corrections) }),
  };
  const looser = anyWordOf(meant);
  if (isSentence) {
    yield [{ ...looser, isProse: true }, marks];
    yield [typed, {}];
    return;
  }
  if (split || isShorter || corrections.size > 0) yield [meant, marks];
  if (meant.wanted.length > 1 || phrasesOf(looser).length > phrasesOf(meant).length)
    yield [looser, marks];
}

/** A hit's section and snippet. If no section was scored, it is the first that has the most phrases. */
function passageOf(
  db: Database,
  { id, section }: Pick<RankedPage, 'id' | 'section'>,
  page: Pick<Row, 'url' | 'title'>,
  query: Query,
): Snippet & Pick<SearchHit, 'section'> {
  const places = placesOf(db, id);
  const whole = db.value<string>('SELECT text FROM texts WHERE id = ?', id) ?? '';
  const phrases = phrasesOf(query);
  const read = (
    number: number,
  ): { number: number; text: string; marks: Span[][]; held: number } => {
    const text = whole.slice(places[number]?.[0], places[number + 1]?.[0]);
    const marks = marksOfEach(text, phrases);
    return { number, text, marks, held: marks.filter((spans) => spans.length > 0).length };
  };
  let best = read(section ?? 0);
  for (
    let at = 1;
    section === undefined && at < places.length && best.held < phrases.length;
    at++
  ) {
    const next = read(at);
    if (next.held > best.held) best = next;
  }
  const [, heading, anchor] = places[best.number] ?? [];
  return {
    ...snippetOf(best.text, best.marks),
    section: { heading: heading || page.title, url: linkTo(page.url, anchor) },
  };
}
