import type { Database } from '../../store/database.js';
import { isSpelled, typosAllowed, typosBetween } from '../../text/search/near.js';
import type { Query } from '../../text/search/query.js';

/** Each correction takes a pass over the whole vocabulary. */
const MAX_CORRECTIONS = 5;

/** For each word that is found nowhere, the nearest word of the index; of several, the commonest. */
export function correctionsFor(db: Database, query: Query): Map<string, string> {
  const isFound = (term: string): boolean =>
    db.value('SELECT 1 FROM search WHERE search MATCH ?', `"${term}"`) !== undefined;
  const pagesWith = (term: string): number =>
    db.value<number>('SELECT count(*) FROM search WHERE search MATCH ?', `"${term}"`) ?? 0;
  const terms = query.wanted
    .flat()
    .flatMap((phrase) => (phrase.isQuoted || phrase.isPrefix ? [] : phrase.terms));
  const unknown = [...new Set(terms)].filter(
    (term) => isSpelled(term) && typosAllowed(term) > 0 && !isFound(term),
  );

  const corrections = new Map<string, string>();
  for (const typed of unknown.slice(0, MAX_CORRECTIONS)) {
    const allowed = typosAllowed(typed);
    const words = db.value<string>(
      `SELECT group_concat(word, ' ') FROM words WHERE abs(length(word) - ?) <= ?`,
      typed.length,
      allowed,
    );
    const [best] = (words?.split(' ') ?? [])
      .filter((word) => typosBetween(typed, word) <= allowed)
      .map((word) => ({ word, typos: typosBetween(typed, word), pages: pagesWith(word) }))
      // The vocabulary keeps the words of pages that are gone.
      .filter(({ pages }) => pages > 0)
      .sort((a, b) => a.typos - b.typos || b.pages - a.pages);
    if (best) corrections.set(typed, best.word);
  }
  return corrections;
}
