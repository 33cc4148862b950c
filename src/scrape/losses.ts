// Whether the site has changed under a scraper, so that what it finds now must not replace what it found before.
import { hash } from 'node:crypto';
import { readFolder } from '../store/folder.js';
import { noteOf } from '../store/notes.js';
import type { Fields, PageRecords } from '../store/records.js';
import type { Shelf } from './shelf.js';

/** On fewer pages than this, a field that goes empty is news. */
export const FEWEST_PAGES = 5;
/** No more pages than this are asked for to see whether they have lost it too. */
export const MAX_CONTROLS = 50;

/** Most pages have lost this field, or with none, all their records. */
export interface Loss {
  readonly field?: string;
  readonly pages: number;
  /** One of those pages. */
  readonly url: string;
}

/** The note that holds the `Loss` for which records are kept back. */
export const LOSS = 'records-lost';

export function lossIn(dir: string): Loss | undefined {
  const note = readFolder(dir, (db) => noteOf(db, LOSS));
  return note ? (JSON.parse(note) as Loss) : undefined;
}

/** A selector that matches nothing gives an empty text, which `Number` turns into 0. */
const isEmpty = (value: unknown): boolean =>
  Array.isArray(value) ? value.every(isEmpty) : !value && value !== false;

const filledIn = (fields: Fields): string[] =>
  Object.keys(fields).filter((name) => !isEmpty(fields[name]));

/** The fields that all of a page's records had, and none has now. */
export const lostFields = (before: readonly Fields[], after: readonly Fields[]): string[] =>
  filledIn(before[0] ?? {}).filter(
    (name) =>
      before.every((fields) => !isEmpty(fields[name])) &&
      after.every((fields) => isEmpty(fields[name])),
  );

/** Enough of a page's records to tell, without them, that some have come or gone or have lost a field. */
export interface Outline {
  readonly identities: string;
  /** Those that all of them have. */
  readonly fields: readonly string[];
  readonly isList?: boolean;
}

export function outlineOf({ items, keys, isList }: PageRecords): Outline | undefined {
  const each = items.map(
    (fields, at) => keys?.[at] ?? (isList && items.length > 1 ? JSON.stringify(fields) : ''),
  );
  const identities = hash('md5', JSON.stringify(each.sort()), 'base64url');
  const fields = lostFields(items, []).map((name) => hash('md5', name, 'base64url').slice(0, 6));
  return items.length > 0 ? { identities, fields, isList } : undefined;
}

/** The loss that the most of these pending pages share, if it is of all records or of a field that all had. */
export function commonestLoss(shelf: Shelf, ids: readonly number[]): Loss | undefined {
  const pagesBy = new Map<string | undefined, number[]>();
  for (const id of ids) {
    const { items, pending, repeats } = shelf.get(id)!;
    if (!pending || repeats || items.length === 0) continue;
    const lost = lostFields(items, pending.items);
    for (const field of pending.items.length === 0 ? [undefined, ...lost] : lost)
      (pagesBy.get(field) ?? pagesBy.set(field, []).get(field)!).push(id);
  }
  for (const [field, pages] of [...pagesBy].sort(([, a], [, b]) => b.length - a.length)) {
    const example = shelf.get(pages[0]!)!.items[0]!;
    if (field === undefined || !isOptional(shelf, field, example))
      return { field, pages: pages.length, url: shelf.urlOf(pages[0]!) };
  }
  return undefined;
}

/** Whether a record of the same kind as `example` has done without the field. */
const isOptional = (shelf: Shelf, field: string, example: Fields): boolean =>
  shelf
    .ids('all')
    .some((id) =>
      shelf
        .get(id)!
        .items.some(
          (fields) =>
            isEmpty(fields[field]) && Object.keys(fields).every((name) => name in example),
        ),
    );

export const lossText = ({ field, pages, url }: Loss): string =>
  `${pages} pages ${field === undefined ? 'give no records any more' : `have lost the field "${field}"`}, such as ${url}, so the old records stay`;
