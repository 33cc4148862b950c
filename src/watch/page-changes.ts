import { inflateSync } from 'node:zlib';
import { clutterOf, stagingHosts } from '../store/corpus.js';
import type { Database } from '../store/database.js';
import { structuredPatch } from 'diff';
import { IS_SEED } from '../store/roles.js';

interface PageChange {
  /** The row id of its visit. */
  readonly number: number;
  readonly url: string;
  readonly at: number;
  readonly change: 'new' | 'changed' | 'gone';
  /** The main text before and after, where the page has one and it was kept. */
  readonly before: string | undefined;
  readonly after: string | undefined;
  readonly titles: readonly (string | null)[];
}

interface Row extends Pick<PageChange, 'number' | 'url' | 'at' | 'change'> {
  readonly id: number;
}

/** A URL's version before a time, and as of that time. */
const digestOf = (id: string, until: string): string =>
  `(SELECT digest FROM versions WHERE url_id = ${id} AND at ${until} ORDER BY rowid DESC LIMIT 1)`;

/** A plainer URL has gone from the same text to the same text, or is there with the text of this new one. */
const IS_COPY = `change != 'gone' AND EXISTS (
  SELECT 1 FROM versions AS other CROSS JOIN urls AS its ON its.id = other.url_id
  WHERE other.digest = ${digestOf('urls.id', '<= visits.at')} AND its.noindex <= urls.noindex
    AND (${clutterOf('its.url')}, its.id) < (${clutterOf('urls.url')}, urls.id)
    AND (change = 'new' OR ${digestOf('its.id', '< other.at')} = ${digestOf('urls.id', '< visits.at')}))`;

/** A seed is watched whatever it says of itself. */
const IS_HIDDEN = `noindex AND NOT ${IS_SEED} AND host NOT IN (SELECT value FROM json_each(?3))`;

export interface Selection {
  readonly since?: number | undefined;
  /** Only those with a higher number, and with a lower one. */
  readonly after?: number;
  readonly before?: number | undefined;
  readonly isNewestFirst?: boolean;
  readonly urlId?: number;
  /** Also those of pages that say `noindex`, and of exact copies. */
  readonly allPages?: boolean;
}

/** Streams the changes that recrawls have found in a corpus's pages, oldest first. */
export function* pageChangesOf(db: Database, selection: Selection): Iterable<PageChange> {
  const {
    since = 0,
    after = 0,
    before = Number.MAX_SAFE_INTEGER,
    urlId,
    allPages,
    isNewestFirst,
  } = selection;
  const rows = db.rows<Row>(
    `SELECT visits.rowid AS number, id, url, at, change FROM visits CROSS JOIN urls ON id = url_id
     WHERE change != 'unchanged' AND at >= ?1 ${urlId === undefined ? '' : 'AND url_id = ?2'}
       AND (?3 IS NULL OR NOT (${IS_HIDDEN} OR ${IS_COPY})) AND visits.rowid > ?4 AND visits.rowid < ?5
     ORDER BY visits.rowid ${isNewestFirst ? 'DESC' : ''}`,
    since,
    urlId ?? null,
    allPages ? null : JSON.stringify(stagingHosts(db)),
    after,
    before,
  );
  for (const { id, ...visit } of rows) {
    const versions = db.all<{ text: Uint8Array | null; title: string | null }>(
      'SELECT text, title FROM versions WHERE url_id = ? AND at <= ? ORDER BY rowid DESC LIMIT ?',
      id,
      visit.at,
      { gone: 0, new: 1, changed: 2 }[visit.change],
    );
    const [now, earlier] = versions.map(({ text }) =>
      text ? inflateSync(text).toString() : undefined,
    );
    yield { ...visit, before: earlier, after: now, titles: versions.map(({ title }) => title) };
  }
}

/** Past this many lines added and removed, the texts are shown whole: a diff takes quadratic time. */
const MAX_EDITS = 2000;

/** A unified diff of the title and the main text, without its header; undefined if there is none to show. */
export function diffOf(change: PageChange): string | undefined {
  const [now = null, earlier = null] = change.titles;
  const isRenamed = now !== null && earlier !== null && now !== earlier;
  const text = textDiff(change);
  return isRenamed ? `@@ title @@\n-${earlier}\n+${now}\n${text ?? ''}`.trimEnd() : text;
}

function textDiff({ change, before, after }: PageChange): string | undefined {
  if (after === undefined || (change === 'changed' && before === undefined)) return undefined;
  const [old, current] = [before ? `${before}\n` : '', `${after}\n`];
  const patch = structuredPatch('', '', old, current, '', '', {
    context: 1,
    maxEditLength: MAX_EDITS,
  });
  if (!patch) return (old.replace(/.*\n/g, '-$&') + current.replace(/.*\n/g, '+$&')).trimEnd();
  return patch.hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ])
    .join('\n');
}
