// A change of a page or of a record, in the one form that lists, feeds and messages are made from.
import { hash } from 'node:crypto';
import type { RecordChange } from '../frontier/events.js';
import { textOf } from '../scrape/records.js';
import type { Database } from '../store/database.js';
import type { Fields } from '../store/records.js';
import { canonicalJson } from '../text/format/json.js';
import { cutEnd, oneLine, printable, startOf, type Paint } from '../text/format/printable.js';
import { diffOf, pageChangesOf, type Selection } from './page-changes.js';

export type Subject = 'pages' | 'records';

export interface Notice {
  /** The same at every reading. */
  readonly id: string;
  /** Its place in the history of its subject. */
  readonly number: number;
  readonly url: string;
  readonly at: number;
  readonly change: RecordChange['change'];
  /** What it is about: a record's key, or else the URL. */
  readonly name: string;
  /** What has happened, in a line, such as `price 9.5 → 10.5`. */
  readonly gist: string;
  /** Lines, of which those that were added start with `+` and those that were removed with `-`. */
  readonly diff: string | undefined;
  readonly json: object;
}

/** A crawl that has records is watched for those. */
export const subjectOf = (db: Database): Subject =>
  (db.value(`SELECT 1 FROM records WHERE fields != '[]'`) ??
  db.value('SELECT 1 FROM record_changes'))
    ? 'records'
    : 'pages';

/** Oldest first, unless the selection says otherwise. */
export const noticesOf = (db: Database, subject: Subject, selection: Selection): Iterable<Notice> =>
  (subject === 'pages' ? pageNotices : recordNotices)(db, selection);

const MAX_VALUE = 120;
const brief = (text: string): string => cutEnd(oneLine(text), MAX_VALUE) || '(empty)';

/** Two long texts are shown from just before where they differ, or both would be cut to the same words. */
function contrast(before = '', after = ''): string {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const isLong = Math.max(before.length, after.length) > MAX_VALUE;
  const skipped = isLong ? startOf(before, Math.max(same - MAX_VALUE / 3, 0)).length : 0;
  return [before, after]
    .map((text) => brief((skipped ? '…' : '') + text.slice(skipped)))
    .join(' → ');
}

/** Each line that a diff removes, beside the one that takes its place. */
const gistOf = (diff: string): string =>
  (diff.match(/^(?:[-+].*\n?)+/gm) ?? [])
    .flatMap((run) => {
      const [removed, added] = [/(?<=^-).*/gm, /(?<=^\+).*/gm].map((line) => run.match(line) ?? []);
      const length = Math.max(removed!.length, added!.length);
      return Array.from({ length }, (_, at) => contrast(removed![at], added![at]));
    })
    .join('; ');

function* pageNotices(db: Database, selection: Selection): Iterable<Notice> {
  for (const found of pageChangesOf(db, selection)) {
    const { number, url, at, change } = found;
    const diff = diffOf(found);
    const id = hash('md5', `${url} ${at} ${change}`).replace(
      /^(.{8})(.{4})(.{4})(.{4})/,
      '$1-$2-$3-$4-',
    );
    const gist = (change === 'changed' && diff && gistOf(diff)) || change;
    const json = { id, url, change, at: new Date(at).toISOString(), diff: diff ?? null };
    yield { id, number, url, at, change, name: url, gist, diff, json };
  }
}

type Row = Omit<RecordChange, 'before' | 'after'> &
  Readonly<{ number: number; before: string | null; after: string | null }>;

function* recordNotices(db: Database, selection: Selection): Iterable<Notice> {
  const {
    since = 0,
    after: above = 0,
    before: below = Number.MAX_SAFE_INTEGER,
    isNewestFirst,
  } = selection;
  const sql = `SELECT rowid AS number, * FROM record_changes WHERE at >= ? AND rowid > ? AND rowid < ? ORDER BY rowid ${isNewestFirst ? 'DESC' : ''}`;
  for (const row of db.rows<Row>(sql, since, above, below)) {
    const { id, number, url, key, change, at } = row;
    const [before, after] = [row.before, row.after].map((json) =>
      json === null ? undefined : (JSON.parse(json) as Fields),
    );
    const names = Object.keys({ ...before, ...after }).filter(
      (name) => canonicalJson(before?.[name]) !== canonicalJson(after?.[name]),
    );
    const sole = before && after ? undefined : (before ?? after);
    const fields = names
      .filter((name) => !sole || textOf(sole[name]) !== key)
      .map(
        (name) =>
          `${name} ${sole ? brief(textOf(sole[name])) : contrast(textOf(before![name]), textOf(after![name]))}`,
      )
      .join(', ');
    const gist = change === 'changed' ? fields : `${change}${fields && ` (${fields})`}`;
    const lines = names.flatMap((name) => [
      ...(before ? [`-${oneLine(`${name}: ${textOf(before[name])}`)}`] : []),
      ...(after ? [`+${oneLine(`${name}: ${textOf(after[name])}`)}`] : []),
    ]);
    const json = { id, url, key, change, at: new Date(at).toISOString(), before, after };
    yield { id, number, url, at, change, name: key ?? url, gist, diff: lines.join('\n'), json };
  }
}

const COLOURS = { new: 'green', changed: 'yellow', gone: 'red' } as const;

export function* noticesText(
  notices: Iterable<Notice>,
  subject: Subject,
  paint: Paint,
): Iterable<string> {
  for (const { at, change, name, diff = '' } of notices) {
    yield `${new Date(at).toISOString()}  ${paint(COLOURS[change], change.padEnd(7))}  ${oneLine(name)}\n`;
    // The whole text of a new page would drown the list.
    if (!diff || (subject === 'pages' && change !== 'changed')) continue;
    for (const line of printable(diff).split('\n'))
      yield `  ${paint(line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : 'dim', line)}\n`;
  }
}

export function* jsonsOf(notices: Iterable<Notice>): Iterable<object> {
  for (const { json } of notices) yield json;
}
