import { UsageError } from '../../errors.js';
import type { SqlValue } from '../../store/database.js';
import { IS_BAD, readable } from './catalog.js';

/** The sets of URLs that have a name, as conditions that hold on `entries` and on `tallies` alike. */
export const GROUPS = {
  'in-scope': ['In scope', `kind NOT IN ('sitemap', 'skipped')`],
  fetched: ['Fetched', `kind IN ('ok', 'redirect', 'error')`],
  saved: ['Saved', `isSaved AND kind != 'sitemap'`],
  ok: ['OK', `kind = 'ok'`],
  redirect: ['Redirects', `kind = 'redirect'`],
  broken: ['Broken', `${IS_BAD} AND NOT isUnlinked`],
  error: ['Error statuses', `kind = 'error'`],
  failed: ['Failed', `kind = 'failed'`],
  failing: ['Failing, with a kept copy', `failure != ''`],
  unlinked: ['Broken, but not linked', `${IS_BAD} AND isUnlinked`],
  skipped: ['Skipped', `kind = 'skipped'`],
  queued: ['Queued', `kind = 'queued'`],
  sitemap: ['Sitemaps', `kind = 'sitemap'`],
} as const;
export type Group = keyof typeof GROUPS;

export type Condition = readonly [sql: string, ...values: SqlValue[]];

const joined = (conditions: readonly Condition[], operator: 'AND' | 'OR'): Condition => [
  conditions.map(([sql]) => `(${sql})`).join(` ${operator} `) || 'true',
  ...conditions.flatMap(([, ...values]) => values),
];

const containing = (column: string, text: string): Condition => [
  `${column} LIKE ? ESCAPE '\\'`,
  `%${text.replace(/[\\%_]/g, '\\$&')}%`,
];

const inGroup = (name: string): Condition | undefined =>
  Object.hasOwn(GROUPS, name) ? [GROUPS[name as Group][1]] : undefined;

/** Decoding is slow, so it is left to the texts and URLs that need it. */
const spelling = (text: string): Condition =>
  /[^!-~]|["<>]/.test(text)
    ? [
        `iif(url GLOB '*[^!-$&-~]*' OR instr(url, 'xn--'), instr(readable(url), ?), 0)`,
        readable(text),
      ]
    : containing('url', text);

/** Such as `404`, `5xx`, `timeout` or `skipped`. */
function withStatus(word: string): Condition {
  const pattern = word.replace(/[*?[]/g, '[$&]').replace(/(?<=^\d[\dx]?)x/g, '[0-9]');
  return inGroup(word) ?? ['outcome GLOB ? OR failure GLOB ?', pattern, pattern];
}

/** Such as `3`, `2-4` or `10+`. */
function within(column: string, text: string): Condition {
  const [, least, more, most = least] = /^(\d{1,15})\s*(?:(\+)|-\s*(\d{1,15}))?$/.exec(text) ?? [];
  if (least === undefined) return ['false'];
  return [
    `${column} BETWEEN ? AND ?`,
    Number(least),
    more ? Number.MAX_SAFE_INTEGER : Number(most),
  ];
}

/** By its name in a query, what each filter makes of its text. */
const FILTERS = {
  text: spelling,
  type: (text) => containing('type', text),
  outcome: (text) =>
    joined(
      text
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean)
        .map(withStatus),
      'OR',
    ),
  kind: (text) => inGroup(text) ?? ['false'],
  depth: (text) => within('depth', text),
  at: (text) => within('at', text),
  ids: (json) => ['id IN (SELECT value FROM json_each(?))', json],
} satisfies Record<string, (text: string) => Condition>;

export type Filters = Readonly<Partial<Record<keyof typeof FILTERS, string>>>;

const MAX_FILTER = 1000;

export function conditionOf(filters: Filters): Condition {
  const given = Object.entries(filters) as [keyof Filters, string][];
  if (given.some(([name, text]) => name !== 'ids' && text.length > MAX_FILTER))
    throw new UsageError(`a filter may have at most ${MAX_FILTER} characters`);
  return joined(
    given.map(([name, text]) => FILTERS[name](text)),
    'AND',
  );
}

/** Whether the running totals can tell how many URLs pass. */
export const isTallied = (filters: Filters): boolean =>
  Object.keys(filters).every((name) => ['outcome', 'kind', 'depth'].includes(name));
