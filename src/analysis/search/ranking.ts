import { countEach, groupBy } from '../../group-by.js';
import type { Database } from '../../store/database.js';
import type { Phrase, Query } from '../../text/search/query.js';
import { SECTION_BITS } from './indexed-page.js';
import {
  exactly,
  inDefinitions,
  inLabels,
  inPages,
  inSections,
  inTitles,
  phrasesOf,
} from './matches.js';
import { sourcesFirst } from './quotes.js';

interface Ranked {
  readonly id: number;
  readonly score: number;
}

export interface RankedPage extends Ranked {
  /** The number of its best section, if any was scored. */
  readonly section: number | undefined;
}

/** What each BM25 counts for, beside that of the page's best section. */
const WEIGHTS = { page: 1, title: 0.5, labels: 0.5 };
/** The columns of a section: heading, text, and the names that it defines, lists and uses. */
const SECTION_SCORE = '-bm25(search_sections, 4, 1, 8, 4, 1)';
/** Sections are scored for this many of the best pages at a time. Scoring them all takes too long. */
const PAGES_A_ROUND = 200;
/** A word on more pages than this says little about a section, and is slow to look for in sections. */
const COMMON = 3000;
const IS_COMMON = `SELECT 1 FROM search WHERE search MATCH ? LIMIT 1 OFFSET ${COMMON}`;

/**
 * Titles have a BM25 of their own. As a weighted column they would count for little, since FTS5
 * measures a match against the length of the whole page and caps what one word can earn.
 */
const PAGES = `
  WITH titled AS MATERIALIZED (
    SELECT rowid AS id, bm25(search_titles) AS score FROM search_titles WHERE search_titles MATCH ?2
  ), label_scores AS MATERIALIZED (
    SELECT rowid AS id, bm25(search_labels) AS score FROM search_labels WHERE search_labels MATCH ?3
    ORDER BY 2 LIMIT 500
  ), labelled AS MATERIALIZED (
    SELECT entries.id, min(score) AS score
    FROM label_scores CROSS JOIN labels USING (id) CROSS JOIN entries USING (target) GROUP BY 1
  )
  SELECT search.rowid AS id, -(${WEIGHTS.page} * bm25(search, 5, 1)
    + ${WEIGHTS.title} * coalesce(titled.score, 0) + ${WEIGHTS.labels} * coalesce(labelled.score, 0)) AS score
  FROM search LEFT JOIN titled ON titled.id = search.rowid LEFT JOIN labelled ON labelled.id = search.rowid
  WHERE search MATCH ?1
    AND (?4 IS NULL OR +search.rowid IN (SELECT id FROM documents WHERE category = ?4))
  ORDER BY 2 DESC, 1 LIMIT ?5 OFFSET ?6`;

const OF_PAGES = `FROM search_sections
  WHERE search_sections MATCH ?1 AND +rowid >> ${SECTION_BITS} IN (SELECT value FROM json_each(?2))`;
const SECTIONS = `SELECT rowid AS id, ${SECTION_SCORE} AS score ${OF_PAGES}`;

const DEFINITIONS = `
  SELECT rowid >> ${SECTION_BITS} AS id, min(rowid) % ${2 ** SECTION_BITS} AS section ${OF_PAGES} GROUP BY 1`;

/**
 * A name is defined in one place, but a page that answers a question comes back to its subject. So its
 * second best section counts too, by half, the third by a quarter, and so on.
 */
const breadthOf = (sections: readonly Ranked[]): number =>
  sections.reduce((sum, { score }, at) => sum + score / 2 ** at, 0);

/** The pages that match, best first. */
export function* rankedPages(
  db: Database,
  query: Query,
  category: string | undefined,
): Iterable<RankedPage> {
  if (phrasesOf(query).length === 0) return;
  const matches = [inPages(query), inTitles(query), inLabels(query), category ?? null];
  const first = db.all<Ranked>(PAGES, ...matches, PAGES_A_ROUND, 0);
  // Counting a prefix's pages is as slow as the search itself, so a full first round stands for "common".
  const isCommon = ({ terms, isPrefix }: Phrase): boolean =>
    isPrefix
      ? first.length === PAGES_A_ROUND
      : terms.length === 1 && db.value(IS_COMMON, `"${terms[0]}"`) !== undefined;
  const sectionMatch = inSections(query, isCommon);

  yield* sourcesFirst(db, withSections(first, 1));
  if (first.length < PAGES_A_ROUND) return;
  const rest = db.all<Ranked>(PAGES, ...matches, -1, PAGES_A_ROUND);
  // In later rounds the best section adds nothing to the score, or a page could outscore those above it.
  while (rest.length > 0) yield* withSections(rest.splice(0, PAGES_A_ROUND), 0);

  /** For a sentence, a section's score is cut to its share of the words, or one word in a heading would do. */
  function sectionsOf(ids: string): Ranked[] {
    const sections = db.all<Ranked>(SECTIONS, sectionMatch, ids);
    const words = query.isProse ? phrasesOf(query).filter((phrase) => !isCommon(phrase)) : [];
    if (words.length === 0) return sections;
    const held = countEach(
      words.flatMap((word) => db.ids(`SELECT rowid AS id ${OF_PAGES}`, exactly(word), ids)),
    );
    return sections.map(({ id, score }) => ({
      id,
      score: (score * (held.get(id) ?? 0)) / words.length,
    }));
  }

  function withSections(pages: readonly Ranked[], weight: number): RankedPage[] {
    if (pages.length === 0) return [];
    const ids = JSON.stringify(pages.map((page) => page.id));
    const scored = sectionsOf(ids).sort((a, b) => b.score - a.score);
    const sections = groupBy(scored, ({ id }) => Math.floor(id / 2 ** SECTION_BITS));
    const defining = new Map(
      inDefinitions(query)
        .flatMap((match) => db.all<RankedPage>(DEFINITIONS, match, ids))
        .map(({ id, section }) => [id, section]),
    );
    return pages
      .map(({ id, score }) => {
        const own = sections.get(id) ?? [];
        const [best] = own;
        return {
          id,
          score: score + weight * (query.isProse ? breadthOf(own) : (best?.score ?? 0)),
          section: defining.get(id) ?? (best && best.id % 2 ** SECTION_BITS),
        };
      })
      .sort((a, b) => b.score - a.score);
  }
}
