import { PageError } from '../../errors.js';
import { htmlParser } from '../../on-demand.cjs';

/** Takes a file piece by piece. Both methods throw a PageError when it is no sitemap. */
export interface Reader<Piece> {
  write(piece: Piece): void;
  end(): void;
}

type Kind = 'page' | 'sitemap';
type Field = 'location' | 'date' | 'guid';
/** @param bases Each `xml:base` around the location, outermost first. */
export type OnEntry = (location: string, kind: Kind, date: string, bases?: string[]) => void;

/** No more of an entry's URL is read than shows that it is longer than this. */
export const MAX_LOCATION = 16_384;
/** The parser's work for each tag grows with the depth. */
const MAX_DEPTH = 100;

/** By root element: the names of an entry, of its URL and of its date, and an entry's depth. */
const SITEMAP = { entries: ['url', 'sitemap'], location: 'loc', date: 'lastmod', depth: 2 };
const FORMATS = new Map([
  ['urlset', SITEMAP],
  ['sitemapindex', SITEMAP],
  ['rss', { entries: ['item'], location: 'link', date: 'pubdate', depth: 3 }],
  ['rdf', { entries: ['item'], location: 'link', date: 'date', depth: 2 }],
  ['feed', { entries: ['entry'], location: 'link', date: 'updated', depth: 2 }],
]);

const notSitemap = (why: string): PageError => new PageError('sitemap', `Not a sitemap: ${why}`);

/** Reads a sitemap, a sitemap index, or an RSS or Atom feed. */
export function xmlReader(onEntry: OnEntry): Reader<string> {
  const { Parser } = htmlParser();
  let format: typeof SITEMAP | undefined;
  let depth = 0;
  let entry: ({ prefix: string; kind: Kind } & Record<Field, string>) | undefined;
  let field: Field | undefined;
  const bases: string[] = [];

  function onopentag(tag: string, attributes: Record<string, string>): void {
    if (++depth > MAX_DEPTH) throw notSitemap(`its elements nest more than ${MAX_DEPTH} deep`);
    const prefix = tag.slice(0, tag.indexOf(':') + 1);
    const name = tag.slice(prefix.length);
    format ??= FORMATS.get(name);
    if (!format) throw notSitemap(describeRoot(name));
    if (depth <= format.depth)
      bases[depth - 1] = attributes['xml:base']?.slice(0, MAX_LOCATION) ?? '';

    if (depth === format.depth && format.entries.includes(name)) {
      const kind = name === 'sitemap' ? 'sitemap' : 'page';
      entry = { prefix, kind, location: '', date: '', guid: '' };
    } else if (depth === format.depth + 1 && entry?.prefix === prefix) {
      // Extensions such as image:loc lie deeper or have another prefix.
      if (name === format.date && entry.date === '') field = 'date';
      if (name === 'guid' && attributes.isPermaLink !== 'false') field = 'guid';
      if (name !== format.location || entry.location !== '') return;
      if (attributes.href === undefined) field = 'location';
      else if ((attributes.rel ?? 'alternate') === 'alternate') entry.location = attributes.href;
    }
  }

  function ontext(text: string): void {
    if (entry && field && entry[field].length <= MAX_LOCATION) entry[field] += text;
  }

  function onclosetag(): void {
    field = undefined;
    if (depth-- !== format?.depth || !entry) return;
    const { kind, date, guid } = entry;
    // An RSS item may give its address as its id alone.
    const location = entry.location || (/^\s*https?:/.test(guid) ? guid : '');
    entry = undefined;
    onEntry(
      location.length > MAX_LOCATION ? location : location.trim(),
      kind,
      date.trim(),
      bases.filter(Boolean),
    );
  }

  const parser = new Parser(
    { onopentag, ontext, onclosetag },
    { xmlMode: true, lowerCaseTags: true },
  );
  return {
    write: (text) => parser.write(text),
    end() {
      if (!format) throw notSitemap('it has no <urlset> or <sitemapindex> element');
      if (depth > 0) throw new PageError('sitemap', 'The sitemap ends before its closing tag');
    },
  };
}

function describeRoot(name: string): string {
  if (/^(?:html|head|body|meta|title|script|div|p|h1|br?)$/.test(name)) return 'it is an HTML page';
  const shown = name.slice(0, 40).replace(/[^\w.-]/g, '?');
  return `it starts with <${shown}>, not <urlset> or <sitemapindex>`;
}

/** Reads one absolute URL a line, and passes over other lines. */
export function textReader(onEntry: OnEntry): Reader<string> {
  let unfinished = '';
  let found = false;

  function take(line: string): void {
    if (!/^\s*https?:\/\//i.test(line)) return;
    found = true;
    onEntry(line.length > MAX_LOCATION ? line : line.trim(), 'page', '');
  }

  return {
    write(text) {
      const lines = (unfinished + text).split(/[\r\n]+/);
      unfinished = (lines.pop() ?? '').slice(0, MAX_LOCATION + 1);
      lines.forEach(take);
    },
    end() {
      take(unfinished);
      if (!found) throw notSitemap('it is neither XML nor a list of URLs');
    },
  };
}
