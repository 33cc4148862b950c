import type { ScrapedRecord } from './records.js';

/** A field that is itself named `url` gets another heading, so that readers by name see both. */
export const recordHeadings = (names: readonly string[]): string[] => [
  'url',
  ...names.map((name) => (name === 'url' ? 'url_2' : name)),
];

/** A missing field is an empty cell, and several values share one. */
export const recordCells = ({ url, fields }: ScrapedRecord, names: readonly string[]): string[] => [
  url,
  ...names.map((name) => (Object.hasOwn(fields, name) ? fields[name]!.join('; ') : '')),
];

export function* recordRows(
  records: Iterable<ScrapedRecord>,
  names: readonly string[],
): Iterable<string[]> {
  yield recordHeadings(names);
  for (const record of records) yield recordCells(record, names);
}
