import { hash } from 'node:crypto';
import { from, map, mergeMap, of, type Observable, type OperatorFunction } from 'rxjs';
import { PageError } from '../errors.js';
import type { Fields, PageRecords } from '../store/records.js';
import { mainText } from '../text/main-text/index.js';
import type { Fetch } from '../web/fetch.js';
import { isHtml } from '../web/http/content-type.js';
import { isPageStatus } from '../web/http/http.js';
import { isPromise, widen, type Page } from './task.js';

type Validated<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | {
      readonly issues: readonly {
        readonly message: string;
        readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
      }[];
    };

/** As much of a Standard Schema as it takes to check a record. Those of zod and valibot fit. */
export interface RecordSchema<Output> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Validated<Output> | Promise<Validated<Output>>;
  };
}

export interface RecordOptions<R> {
  /** The field that identifies a record. One that several pages show then counts once. */
  readonly key?: keyof R & string;
  readonly schema?: RecordSchema<R>;
}

type Found<R> = R | readonly R[] | undefined;
type Recording<P, R> = OperatorFunction<P, P & { readonly records: readonly R[] }>;

/**
 * Adds the `records` that a function finds in each 2xx page. They are committed with the page. One
 * that the `schema` rejects fails its page as `invalid-record`, and the page keeps those that it had.
 *
 * ```ts
 * extractRecords(({ $ }) => ({ sku: $('.sku').text() }), { key: 'sku' })
 * ```
 */
export function extractRecords<P extends Page, R extends object>(
  find: (page: P) => Found<object>,
  options: RecordOptions<R> & { readonly schema: RecordSchema<R> },
): Recording<P, R>;
export function extractRecords<
  P extends Page,
  R extends { readonly [F in Key]?: unknown },
  Key extends string = never,
>(find: (page: P) => Found<R>, options?: { readonly key?: Key }): Recording<P, R>;
export function extractRecords(
  find: (page: Page) => Found<object>,
  { key, schema }: RecordOptions<Fields> = {},
): Recording<Page, Fields> {
  return mergeMap((page) => {
    const { lease, facts, services } = page.crawl.context();
    const isWanted = lease.mode === 'page' || !isHtml(page.contentType);
    if (!isPageStatus(page.status) || !isWanted || services.wants?.records(page) === false)
      return of(widen(page, { records: [] }));
    const found = page.location === undefined ? find(page) : undefined;
    return validated([found ?? []].flat(), schema).pipe(
      map((items) => {
        if (key !== undefined && items.length > 0 && !items.some((item) => key in Object(item)))
          services.warn(
            `the key "${key}" is no field of some records, so those are known without it`,
          );
        const records = recordsOf(page, items.map(asJson), key, Array.isArray(found));
        facts.push({ type: 'scraped', records });
        return widen(page, { records: items as Fields[] });
      }),
    );
  });
}

/** @internal */
export function recordsOf(
  page: Pick<Fetch, 'contentType' | 'text'>,
  items: readonly Fields[],
  key: string | undefined,
  isList: boolean,
): PageRecords {
  if (items.length === 0) return { items, isList };
  const text = (isHtml(page.contentType) && mainText(page.text()).text) || page.text();
  const digest = hash('md5', JSON.stringify(items) + text, 'base64url');
  if (key === undefined) return { items, digest, isList };
  const keys = items.map((fields) => {
    const parts = [fields[key] ?? []].flat();
    const value = parts
      .map((part) => (typeof part === 'string' ? part : JSON.stringify(part)))
      .join(' ');
    return value.trim() === '' ? null : `${key}=${value}`;
  });
  return { items, keys, digest, isList };
}

/** Synchronous unless the schema is not, so that it runs in virtual time too. */
function validated(
  items: readonly object[],
  schema?: RecordSchema<object>,
): Observable<readonly object[]> {
  if (items.some(isPromise))
    throw new PageError(
      'invalid-record',
      'extractRecords() takes no promise. Use fetchAlso(), or mergeMap() before it',
    );
  if (!schema) return of(items);
  const results = items.map((item) => schema['~standard'].validate(item));
  const all = results.some(isPromise)
    ? from(Promise.all(results.map((each) => Promise.resolve(each))))
    : of(results as Validated<object>[]);
  return all.pipe(
    map((checked) =>
      checked.map((result) => {
        if (!result.issues) return result.value;
        const faults = result.issues.map(({ path = [], message }) => {
          const field = path.map((step) => String(typeof step === 'object' ? step.key : step));
          return field.length > 0 ? `field "${field.join('.')}": ${message}` : message;
        });
        throw new PageError('invalid-record', `the schema rejects a record: ${faults.join('; ')}`);
      }),
    ),
  );
}

/** As it will be stored, so that a record is the same before and after a resume. */
function asJson(item: object): Fields {
  const copy: unknown = JSON.parse(JSON.stringify(item) ?? 'null');
  if (typeof copy === 'object' && copy !== null && !Array.isArray(copy)) return copy as Fields;
  throw new PageError(
    'invalid-record',
    `a record must be an object with fields, not ${JSON.stringify(copy).slice(0, 40)}`,
  );
}
