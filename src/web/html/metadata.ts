import { decodeHTMLStrict } from 'entities/decode';
import { canonicalInHeader, parseJsonLd, type HtmlHead } from './head.js';

/** What a page says of itself. A field that it leaves out is null, or empty. */
export interface Metadata {
  readonly canonical: string | null;
  readonly author: string | null;
  /** ISO 8601. */
  readonly published: string | null;
  /** By name without `og:`. Of a property that is repeated, the first. */
  readonly openGraph: Readonly<Record<string, string>>;
  /** Each block that can be read as JSON; one that is a list gives its members. */
  readonly jsonLd: readonly unknown[];
}

const AUTHOR_TAGS = [
  'author',
  'article:author',
  'dc.creator',
  'dcterms.creator',
  'citation_author',
  'rel=author',
];
const DATE_TAGS = [
  'article:published_time',
  'datepublished',
  'dc.date.issued',
  'dcterms.issued',
  'citation_publication_date',
  'dc.date',
  'pubdate',
  'date',
];
const URL_PROPERTY = /^(url|(image|audio|video)(:url|:secure_url)?)$/;

export function metadataIn({ canonical, metas, jsonLdTexts, resolve }: HtmlHead): Metadata {
  const jsonLd = jsonLdTexts.flatMap((text) => {
    try {
      // Templates often leave a raw line break in a string, which JSON does not allow.
      return parseJsonLd(text.replace(/[\t\n\r]/g, ' '));
    } catch {
      return [];
    }
  });
  const things = jsonLd.flatMap((block) => [block, fieldOf(block, '@graph') ?? []].flat());
  const inJsonLd = (name: string): unknown[] => things.map((thing) => fieldOf(thing, name));
  const inTags = (names: readonly string[]): unknown[] => names.map((name) => metas.get(name));

  const nameOf = (author: unknown): string => {
    if (Array.isArray(author)) return author.map(nameOf).filter(Boolean).join(', ');
    const id = fieldOf(author, '@id');
    const named =
      fieldOf(author, 'name') ??
      (id
        ? things
            .map((thing) => fieldOf(thing, '@id') === id && fieldOf(thing, 'name'))
            .find(Boolean)
        : author);
    // A profile's address is no name. Templates often escape a name for HTML, even in JSON-LD.
    return typeof named === 'string' && !/^https?:/.test(named)
      ? decodeHTMLStrict(named).trim()
      : '';
  };
  const openGraph = [...metas].flatMap(([name, value]) => {
    const property = name.slice('og:'.length);
    return name.startsWith('og:')
      ? [[property, (URL_PROPERTY.test(property) && resolve(value)?.href) || value] as const]
      : [];
  });
  return {
    canonical: canonical?.href ?? null,
    author: [...inJsonLd('author'), ...inTags(AUTHOR_TAGS)].map(nameOf).find(Boolean) ?? null,
    published:
      [...inJsonLd('datePublished'), ...inTags(DATE_TAGS)].map(isoDate).find(Boolean) ?? null,
    openGraph: Object.fromEntries(openGraph),
    jsonLd,
  };
}

/** Any file may name its canonical URL in a Link header. The page's own tag comes first. */
export const withLinkHeader = (
  metadata: Metadata,
  link: string | null | undefined,
  url: string,
): Metadata => ({
  ...metadata,
  canonical: metadata.canonical ?? canonicalInHeader(link ?? '', url)?.href ?? null,
});

export const NO_METADATA: Metadata = {
  canonical: null,
  author: null,
  published: null,
  openGraph: {},
  jsonLd: [],
};

const fieldOf = (value: unknown, name: string): unknown =>
  (Object(value) as Record<string, unknown>)[name];

const MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;

/** A date alone stays one, and a time that names no zone gets none. 01/02/2024 could be either day. */
function isoDate(value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined;
  // ISO 8601 allows a date without hyphens and a zone without minutes, but `Date` reads neither.
  const text = value
    .trim()
    .replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3')
    .replace(/(:\d\d(?:\.\d+)?[+-]\d\d)$/, '$1:00');
  if (/^\d{4}(?:-(?:0[1-9]|1[0-2]))?$/.test(text)) return text;
  const [, year, month = '', day = '', time] =
    /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]\s*(\d.*))?$/.exec(text) ?? [];
  const hasZone = /\d:\d\d.*(Z|GMT|UTC?|[ECMP][SD]T|[+-]\d\d:?\d\d)$/i.test(text);
  const hasWords = /\d{4}/.test(text) && MONTH.test(text);
  const date = year && `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  // `Date` would take 30 February for a day in March.
  if (date && new Date(date).getUTCDate() !== Number(day)) return undefined;
  const at =
    date || hasWords
      ? new Date(hasZone ? text : date ? `${date}T${time ?? '00:00'}Z` : `${text} UTC`)
      : undefined;
  if (!at || Number.isNaN(at.getTime())) return undefined;
  return at.toISOString().slice(0, hasZone ? undefined : /\d:\d\d/.test(text) ? 19 : 10);
}
