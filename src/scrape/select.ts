import { getHeapStatistics } from 'node:v8';
import type { CheerioAPI } from 'cheerio';
import { messageOf, PageError, UsageError } from '../errors.js';
import { recordsOf } from '../operators/extract-records.js';
import type { Page } from '../operators/task.js';
import type { Fields, PageRecords } from '../store/records.js';
import { count } from '../text/format/figures.js';
import { oneLine } from '../text/format/printable.js';
import { names } from '../text/html/characters.js';
import { loadDom } from '../text/html/dom.js';
import { isHtml } from '../web/http/content-type.js';
import { isPageStatus } from '../web/http/http.js';
import { parseUrl } from '../web/url/url.js';

type Selected = Readonly<Record<string, readonly string[]>>;

export interface Selectors {
  /** Each is `NAME=CSS` or `NAME=CSS@attribute`. */
  readonly select: readonly string[];
  readonly each?: string;
  readonly key?: string;
}

interface Selector {
  readonly spec: string;
  readonly name: string;
  readonly css: string;
  readonly attribute: string | undefined;
}

type Scraped = Pick<Page, '$' | 'url' | 'status' | 'contentType' | 'location'>;
type Nodes = ReturnType<CheerioAPI>;

/** Matches inside each other repeat their text, so a page's fields can be far larger than the page. */
const MAX_CHARACTERS = 64_000_000;
/** The records of several pages wait for one commit, and are then held as lines too. */
const MAX_ITEMS = Math.floor(getHeapStatistics().heap_size_limit / 5000);
const ITSELF = ':scope';

export const isMarkup = ({ status, contentType, location }: Omit<Scraped, '$' | 'url'>): boolean =>
  isPageStatus(status) && !location && (isHtml(contentType) || contentType.endsWith('xml'));

/** Reads fields from pages by CSS selectors, and remembers which of those have ever matched. */
export class Scraper {
  /** In the order in which they were given. */
  readonly names: readonly string[];
  readonly key: string | undefined;
  private readonly selectors: readonly Selector[];
  private readonly each: string | undefined;
  /** The selectors that have matched, with `page` once a page was tried and `item` once `each` matched. */
  private readonly matched = new Set<Selector | 'page' | 'item'>();

  /** Undefined if nothing is selected. */
  static of(selection: Selectors): Scraper | undefined {
    const { select, each, key } = selection;
    return select.length > 0 || each || key ? new Scraper(selection) : undefined;
  }

  private constructor({ select, each, key }: Selectors) {
    this.each = each && checkedCss(each, '--each');
    this.selectors = (select.length > 0 ? select : [`text=${ITSELF}`]).map(selectorOf);
    this.names = [...new Set(this.selectors.map(({ name }) => name))];
    this.key = key;
    if (key !== undefined && (select.length === 0 || !this.names.includes(key)))
      throw new UsageError(
        `--key must name a --select field, as in --select ${key}=.${key} --key ${key}`,
      );
  }

  /** What a page shows for its fields when it has no record. With `each`, it shows none. */
  get blank(): Selected | undefined {
    return this.each ? undefined : Object.fromEntries(this.names.map((name) => [name, []]));
  }

  /** Every item, or without `each` the whole page, unless nothing there matches. */
  records(page: Scraped): Selected[] | Selected | undefined {
    const found = isMarkup(page) ? this.scrape(page) : [];
    return this.each
      ? found
      : found.find((fields) => Object.values(fields).some((values) => values.length > 0));
  }

  /** The same, as they are stored. */
  recordsOf(page: Scraped & Pick<Page, 'text'>): PageRecords {
    return recordsOf(page, [this.records(page) ?? []].flat(), this.key, !!this.each);
  }

  private scrape(page: Scraped): Selected[] {
    const { $, url } = page;
    const base = parseUrl($('base[href]').attr('href') ?? '', url) ?? url;
    const items = this.each ? $.root().find(this.each).toArray() : $.root().toArray();
    if (items.length > MAX_ITEMS)
      throw new PageError(
        'too-large',
        `the page has more than the ${count(MAX_ITEMS)} items that fit in the heap`,
      );
    this.matched.add('page');
    let characters = 0;
    return items.map((item) => {
      const fields = new Map(this.names.map((name) => [name, [] as string[]]));
      this.matched.add('item');
      for (const selector of this.selectors) {
        const { name, css, attribute } = selector;
        for (const element of within($(item), css)) {
          const value = attribute ? $(element).attr(attribute) : shownText(element);
          if (value === undefined) continue;
          if ((characters += value.length) > MAX_CHARACTERS) {
            throw new PageError(
              'too-large',
              `the fields hold over ${MAX_CHARACTERS / 1e6} million characters, the limit for a page`,
            );
          }
          const isUrl = attribute === 'href' || attribute === 'src';
          fields.get(name)?.push((isUrl && parseUrl(value, base)?.href) || value.trim());
          this.matched.add(selector);
        }
      }
      return Object.fromEntries(fields);
    });
  }

  /** Takes note of records that an earlier run made. True once every selector has matched. */
  recall(records: readonly Fields[]): boolean {
    for (const fields of records) {
      this.matched.add('page').add('item');
      for (const selector of this.selectors)
        if ((fields as Selected)[selector.name]?.length) this.matched.add(selector);
    }
    return this.unmatchedFlags.length === 0;
  }

  /** The flags that never matched, if that leaves no field with a value. */
  get futileFlags(): string[] {
    return this.selectors.some((selector) => this.matched.has(selector)) ? [] : this.unmatchedFlags;
  }

  /** A line for each selector that matched nothing, though there were pages to try it on. */
  get unmatched(): string[] {
    return (this.matched.has('page') ? this.unmatchedFlags : []).map((flag) =>
      oneLine(`${flag} never matched. If scripts make that part of the page, crawl with --render`),
    );
  }

  private get unmatchedFlags(): string[] {
    if (this.each && !this.matched.has('item')) return [`--each "${this.each}"`];
    return this.selectors
      .filter((selector) => !this.matched.has(selector))
      .map(({ spec }) => `--select "${spec}"`);
  }
}

/** What matches inside an item; or else the item itself, as for `--each a --select link=a@href`. */
function within(item: Nodes, css: string): Nodes {
  if (css === ITSELF) return item;
  const inside = item.find(css);
  return inside.length > 0 || /^\s*[>+~:]/.test(css) ? inside : item.filter(css);
}

function selectorOf(spec: string): Selector {
  const [, name, css, attribute] = /^\s*([^=[]+?)\s*=\s*(.*?)(?:@([\w:-]+))?\s*$/s.exec(spec) ?? [];
  if (!name || !(css || attribute))
    throw new UsageError(`--select: "${spec}" is not NAME=CSS, such as title=h1`);
  return { spec, name, css: checkedCss(css || ITSELF, '--select'), attribute };
}

function checkedCss(css: string, flag: string): string {
  try {
    loadDom('<p>').root().find(css);
    return css;
  } catch (error) {
    throw new UsageError(`${flag}: "${css}" is not a CSS selector (${messageOf(error)})`);
  }
}

/** As much of a DOM node as its text needs. */
interface DomNode {
  readonly type: string;
  readonly name?: string;
  readonly data?: string;
  readonly children?: readonly DomNode[];
}

const UNSHOWN = new Set(['script', 'style', 'template', 'noscript']);

const BREAKS = names(`address article aside blockquote br caption dd details div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section
  summary table td th title tr ul`);

/** An element's text on one line, with a space where a browser would start a new line or cell. */
const shownText = (element: DomNode): string => innerText(element).replace(/\s+/g, ' ');

/** A script that is selected for itself still gives its text. */
const innerText = ({ children = [] }: DomNode): string => children.map(outerText).join('');

function outerText(node: DomNode): string {
  const { type, name = '', data = '' } = node;
  if (type === 'text') return data;
  if (UNSHOWN.has(name)) return '';
  return BREAKS.has(name) ? ` ${innerText(node)} ` : innerText(node);
}
