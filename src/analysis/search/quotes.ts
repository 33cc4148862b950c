import type { Database } from '../../store/database.js';
import { placesOf } from './indexing.js';

/** Only this many of the best pages are looked at, as each costs a read of its sections. */
const MOST_QUOTERS = 20;
/** An excerpt is known by this many characters from its start or its middle. */
const SAMPLE = 40;

/**
 * Puts a page above those that quote it, as an archive does a post: their best section is headed
 * by that page's title, and repeats its text.
 */
export function sourcesFirst<
  Hit extends { id: number; score: number; section: number | undefined },
>(db: Database, pages: readonly Hit[]): Hit[] {
  const read = (column: string, id: number): string =>
    db.value<string>(`SELECT ${column} FROM documents JOIN texts USING (id) WHERE id = ?`, id) ??
    '';
  const titles = pages.map(({ id }) => read('title', id));

  function sourceOf({ id, section }: Hit, at: number): Hit | undefined {
    const places = section === undefined ? [] : placesOf(db, id);
    const [start, heading] = places[section ?? 0] ?? [];
    if (!heading || titles[at]!.includes(heading)) return undefined;
    const named = pages.filter((_, other) => other > at && titles[other]!.includes(heading));
    if (named.length === 0) return undefined;
    const excerpt = read('text', id).slice(start! + heading.length, places[section! + 1]?.[0]);
    const longest = excerpt.split('\n').reduce((a, b) => (b.length > a.length ? b : a));
    const samples = [0, longest.length >> 1].map((from) => longest.slice(from, from + SAMPLE));
    if (longest.length < SAMPLE) return undefined;
    return named.slice(0, MOST_QUOTERS).find((page) => {
      const text = read('text', page.id);
      return samples.some((sample) => sample.length === SAMPLE && text.includes(sample));
    });
  }

  const ordered = new Map<number, Hit>();
  for (const [at, page] of pages.entries()) {
    const source = at < MOST_QUOTERS ? sourceOf(page, at) : undefined;
    for (const each of source ? [{ ...source, score: page.score }, page] : [page])
      if (!ordered.has(each.id)) ordered.set(each.id, each);
  }
  return [...ordered.values()];
}
