import { inflateSync } from 'node:zlib';
import { clutterOf, stagingHosts } from '../store/corpus.js';
import type { Database } from '../store/database.js';
import { structuredPatch } from 'diff';
import { IS_SEED } from '../store/roles.js';
import { oneLine, printable, type Paint } from '../text/format/printable.js';

export interface ChangeRecord {
  readonly url: string;
  readonly at: number;
  readonly change: 'new' | 'changed' | 'gone';
  /** The main text before and after, where the page has one and it was kept. */
  readonly before: string | undefined;
  readonly after: string | undefined;
}

interface Row extends Pick<ChangeRecord, 'url' | 'at' | 'change'> {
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

interface Selection {
  readonly since?: number;
  readonly urlId?: number;
  /** Also those of pages that say `noindex`, and of exact copies. */
  readonly allPages?: boolean;
}

/** Streams the changes that recrawls have found in a corpus's pages, oldest first. */
export function* changesOf(
  db: Database,
  { since = 0, urlId, allPages }: Selection,
): Iterable<ChangeRecord> {
  const rows = db.rows<Row>(
    `SELECT id, url, at, change FROM visits CROSS JOIN urls ON id = url_id
     WHERE change != 'unchanged' AND at >= ?1 ${urlId === undefined ? '' : 'AND url_id = ?2'}
       AND (?3 IS NULL OR NOT (${IS_HIDDEN} OR ${IS_COPY})) ORDER BY at, id`,
    since,
    urlId ?? null,
    allPages ? null : JSON.stringify(stagingHosts(db)),
  );
  for (const { id, url, at, change } of rows) {
    const [after, before] = db
      .all<{ text: Uint8Array | null }>(
        'SELECT text FROM versions WHERE url_id = ? AND at <= ? ORDER BY rowid DESC LIMIT 2',
        id,
        at,
      )
      .map(({ text }) => (text ? inflateSync(text).toString() : undefined));
    if (change === 'changed') yield { url, at, change, before, after };
    else yield { url, at, change, before: undefined, after: change === 'new' ? after : undefined };
  }
}

/** Past this many lines added and removed, the texts are shown whole: a diff takes quadratic time. */
const MAX_EDITS = 2000;

/** A unified diff of the main text, without its header; undefined if there is none to show. */
export function diffOf({ change, before, after }: ChangeRecord): string | undefined {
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

const COLOURS = { new: 'green', changed: 'yellow', gone: 'red' } as const;

export function* changesText(changes: Iterable<ChangeRecord>, paint: Paint): Iterable<string> {
  for (const record of changes) {
    const { at, change, url } = record;
    yield `${new Date(at).toISOString()}  ${paint(COLOURS[change], change.padEnd(7))}  ${oneLine(url)}\n`;
    const diff = change === 'changed' ? diffOf(record) : undefined;
    for (const line of diff ? printable(diff).split('\n') : []) {
      const style = line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim';
      yield `  ${paint(style, line)}\n`;
    }
  }
}

/** The changes as the JSON formats give them. */
export function* changeObjects(changes: Iterable<ChangeRecord>): Iterable<object> {
  for (const record of changes) {
    const { url, change, at } = record;
    yield { url, change, at: new Date(at).toISOString(), diff: diffOf(record) ?? null };
  }
}
