import type { Database } from '../../store/database.js';
import { Role } from '../../store/roles.js';
import { linksOut } from '../../store/saved-pages.js';

// Queries on the reverse link index, which is a full-text index with a document for each URL. A link
// to the URL with id 7 is the word `7`.

/** A site may send any number of dead URLs to one error page, but one query can hold only a limited number. */
const MAX_ALIASES = 500;

const MATCHING = 'FROM backlinks WHERE backlinks MATCH ?';

/** A URL, and then those that redirect to it, the nearest first. A link to any of them ends at it. */
export function aliasesOf(db: Database, id: number): number[] {
  const aliases = new Set([id]);
  for (const target of aliases) {
    const sql = 'SELECT id FROM entries WHERE target = ? AND target > 0 LIMIT ?';
    for (const source of db.ids(sql, target, MAX_ALIASES - aliases.size)) aliases.add(source);
  }
  return [...aliases];
}

/** The pages that link to or embed any of these URLs, in the order found. */
export const pagesLinking = (db: Database, targets: readonly number[], limit = -1): number[] =>
  db.ids(`SELECT rowid AS id ${MATCHING} LIMIT ?`, targets.join(' OR '), limit);

export const countPagesLinking = (db: Database, targets: readonly number[]): number =>
  db.value<number>(`SELECT count(*) ${MATCHING}`, targets.join(' OR ')) ?? 0;

/** The first of these URLs that a page names. */
export function targetIn(
  db: Database,
  page: number,
  targets: readonly number[],
): number | undefined {
  const links = new Set(linksOut(db, page).map(Math.abs));
  return targets.find((id) => links.has(id));
}

/** How one of these URLs came into the crawl, if that took no page's link. */
export function givenAs(
  db: Database,
  ids: readonly number[],
): 'seed' | 'listed' | 'sitemap' | undefined {
  const sql = 'SELECT 1 FROM crawl.urls WHERE id IN (SELECT value FROM json_each(?)) AND roles & ?';
  return (['seed', 'listed', 'sitemap'] as const).find((role) =>
    db.value(sql, JSON.stringify(ids), Role[role]),
  );
}

/** Whether anything but the URL itself still leads to it. */
export function isLinked(db: Database, id: number): boolean {
  const aliases = aliasesOf(db, id);
  return (
    aliases.length === MAX_ALIASES ||
    givenAs(db, aliases) !== undefined ||
    pagesLinking(db, aliases, 2).some((page) => page !== id)
  );
}
