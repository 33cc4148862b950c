import type { Database } from '../../store/database.js';
import { memberOf, nameOf } from '../../text/search/names.js';
import type { Phrase, Query } from '../../text/search/query.js';
import { termsOf } from '../../text/search/terms.js';
import { SECTION_BITS } from './entry.js';

export interface Ranked {
  readonly id: number;
  readonly score: number;
}

/** What each BM25 counts for, beside that of the page's best section. */
const WEIGHTS = { page: 1, title: 0.5, labels: 0.5 };
/** The columns of a section: heading, text, and the names that it defines, lists and uses. */
const SECTION_SCORE = '-bm25(search_sections, 4, 1, 8, 4, 1)';
/** Sections are scored for so many of the best pages at a time. Scoring them all takes too long. */
const PAGES_A_ROUND = 200;

/**
 * Titles have a BM25 of their own. As a weighted column they would count for little, since FTS5
 * measures a match against the length of the whole page and caps what one word can earn.
 */
const PAGES = `
  WITH titled AS MATERIALIZED (
    SELECT rowid AS id, bm25(search_titles) AS score FROM search_titles WHERE search_titles MATCH ?2
  ), label_scores AS MATERIALIZED (
    SELECT rowid AS id, bm25(search_labels) AS score FROM search_labels WHERE search_labels MATCH ?2
    ORDER BY 2 LIMIT 500
  ), labelled AS MATERIALIZED (
    SELECT entries.id, min(score) AS score
    FROM label_scores CROSS JOIN labels USING (id) CROSS JOIN entries USING (target) GROUP BY 1
  )
  SELECT search.rowid AS id, -(${WEIGHTS.page} * bm25(search, 5, 1)
    + ${WEIGHTS.title} * coalesce(titled.score, 0) + ${WEIGHTS.labels} * coalesce(labelled.score, 0)) AS score
  FROM search LEFT JOIN titled ON titled.id = search.rowid LEFT JOIN labelled ON labelled.id = search.rowid
  WHERE search MATCH ?1
    AND (?3 IS NULL OR +search.rowid IN (SELECT id FROM documents WHERE category = ?3))
  ORDER BY 2 DESC, 1`;

const SECTIONS = `
  SELECT rowid AS id, ${SECTION_SCORE} AS score FROM search_sections
  WHERE search_sections MATCH ?1 AND +rowid >> ${SECTION_BITS} IN (SELECT value FROM json_each(?2))`;

/** The pages that match, best first, each with the number of its best section. */
export function* rankedPages(
  db: Database,
  query: Query,
  category: string | undefined,
): Iterable<Ranked & { readonly section: number }> {
  const phrases = phrasesOf(query);
  if (phrases.length === 0) return;
  const required = [...query.wanted, ...(query.preferred?.length ? [phrases] : [])]
    .map(anyOf)
    .join(' AND ');
  const match = query.unwanted.length > 0 ? `(${required}) NOT ${anyOf(query.unwanted)}` : required;
  const names = phrases.flatMap(({ text, isPrefix }) => (isPrefix ? [] : (nameOf(text) ?? [])));
  // Many manuals name the owner in a page's title, and only the member in its heading.
  const members = phrases.flatMap(({ text }) => memberOf(text) ?? []);
  const inSections = [
    anyOf(phrases),
    ...names.map((name) => `"${name}"`),
    ...members.map(({ name }) => `defines:"${nameOf(name) ?? ''}"`),
  ].join(' OR ');
  const inTitles = [
    anyOf(phrases),
    ...members.map(({ owner }) => `"${termsOf(owner).join(' ')}"`),
  ].join(' OR ');

  let isFirstRound = true;
  for (const pages of inRounds(db.rows<Ranked>(PAGES, match, inTitles, category ?? null))) {
    const best = new Map<number, Ranked>();
    for (const { id, score } of db.all<Ranked>(
      SECTIONS,
      inSections,
      JSON.stringify(pages.map((page) => page.id)),
    )) {
      const page = Math.floor(id / 2 ** SECTION_BITS);
      if (score > (best.get(page)?.score ?? -Infinity))
        best.set(page, { id: id % 2 ** SECTION_BITS, score });
    }
    // Later rounds only learn their sections, so that scores never rise down the list.
    const share = Number(isFirstRound);
    isFirstRound = false;
    yield* pages
      .map(({ id, score }) => ({
        id,
        score: score + share * (best.get(id)?.score ?? 0),
        section: best.get(id)?.id ?? 0,
      }))
      .sort((a, b) => b.score - a.score);
  }
}

function* inRounds(pages: Iterable<Ranked>): Iterable<Ranked[]> {
  const round: Ranked[] = [];
  for (const page of pages) if (round.push(page) === PAGES_A_ROUND) yield round.splice(0);
  if (round.length > 0) yield round;
}

export const phrasesOf = ({ wanted, preferred = [] }: Query): Phrase[] => [
  ...wanted.flat(),
  ...preferred,
];

/** In FTS5's syntax. Terms hold no quotes, so nothing that was typed can be read as syntax. */
const anyOf = (phrases: readonly Phrase[]): string =>
  `(${phrases.map(({ terms, isPrefix }) => `"${terms.join(' ')}"${isPrefix ? '*' : ''}`).join(' OR ')})`;
