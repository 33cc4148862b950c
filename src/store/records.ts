import type { Headers } from '../web/http/http.js';
import type { Database } from './database.js';
import { HAS_PAGE_STATUS } from './saved-pages.js';

/** What is known of one thing, such as a product. It is a JSON object. */
export type Fields = Readonly<Record<string, unknown>>;

/** The records of one page. They are committed with it, in place of those before. */
export interface PageRecords {
  readonly items: readonly Fields[];
  /** For each item, `NAME=VALUE` of the field that identifies it, if it has one. */
  readonly keys?: readonly (string | null)[];
  /** The same for two pages that have the same text and the same records. */
  readonly digest?: string;
  /** They came as a list, so the page may be one of a listing, along which items move. */
  readonly isList?: boolean;
}

/** The answer to a request that a pipeline made beside a page's own. */
export interface AlsoAnswer {
  readonly key: string;
  readonly status: number;
  readonly headers: Headers;
  /** Where its body was saved, or else that body in base64. */
  readonly file?: string;
  readonly body?: string;
}

/** What a pipeline has made of a page, to be stored with its outcome. */
export interface Harvest {
  readonly records?: PageRecords;
  readonly also?: readonly AlsoAnswer[];
}

/** For each item, what it shares with the same record on another page; null if there is no telling. */
export const identitiesOf = ({ items, keys, digest }: PageRecords): (string | null)[] =>
  items.map((_, at) => keys?.[at] ?? (digest ? `${digest} ${at}` : null));

export type RecordsRow = Readonly<{ fields: string; facts: string | null }>;

export const recordsIn = ({ fields, facts }: RecordsRow): PageRecords => ({
  ...(JSON.parse(facts ?? '{}') as object),
  items: JSON.parse(fields) as Fields[],
});

/** On `records` and `urls`: the page is still there, has records, and repeats no other. */
export const GIVES_ROWS = `(${HAS_PAGE_STATUS} AND fields != '[]' AND repeats IS NULL)`;

/** The pages that give rows, in the order in which they were found. */
export function* storedRecords(db: Database): Iterable<[url: string, records: PageRecords]> {
  const sql = `SELECT url, fields, facts FROM records CROSS JOIN urls USING (id) WHERE ${GIVES_ROWS} ORDER BY id`;
  for (const row of db.rows<RecordsRow & { url: string }>(sql)) yield [row.url, recordsIn(row)];
}

export function putAlso(db: Database, answers: readonly AlsoAnswer[] = []): void {
  for (const answer of answers)
    db.stage('INSERT OR REPLACE INTO also VALUES (?, ?)', answer.key, JSON.stringify(answer));
}
