import { getHeapStatistics } from 'node:v8';
import type * as Cheerio from 'cheerio';
import { PageError } from '../../errors.js';
import { cheerio, treeAdapter } from '../../on-demand.cjs';
import { checkXml, limited } from '../../text/dom-limits.js';
import { count } from '../../text/format/figures.js';

/** The heap that an element takes with its text, about 1 KB, and room for what is read from it. */
const BYTES_AN_ELEMENT = 2400;
/** The share of that which an attribute takes, and a start or end tag of XML. */
const [ATTRIBUTE, XML_TAG] = [0.125, 0.5];

/** Throws for markup that is past a limit, or whose DOM this process has no room for. */
export function loadDom(markup: string, options?: Cheerio.CheerioOptions): Cheerio.CheerioAPI {
  const heap = getHeapStatistics().heap_size_limit;
  const most = Math.floor(heap / BYTES_AN_ELEMENT);
  let room = most;
  const take = (elements: number): void => {
    if ((room -= elements) >= 0) return;
    throw new PageError(
      'too-large',
      `the page has more than the ${count(most)} elements that fit in a heap of ${count(Math.round(heap / 2 ** 20))} MB`,
    );
  };
  if (options?.xml) {
    checkXml(markup);
    for (let at = -1; (at = markup.indexOf('<', at + 1)) >= 0;) take(XML_TAG);
  }
  const adapter = limited(treeAdapter().adapter);
  const createElement: typeof adapter.createElement = (name, namespace, attributes) => {
    take(1 + ATTRIBUTE * attributes.length);
    return adapter.createElement(name, namespace, attributes);
  };
  return cheerio().load(markup, { ...options, treeAdapter: { ...adapter, createElement } });
}

/** A `$` that builds its DOM when first used. Unlike a getter, it stays lazy when a page is spread. */
export function lazyDom(build: () => Cheerio.CheerioAPI): Cheerio.CheerioAPI {
  let built: Cheerio.CheerioAPI | undefined;
  const dom = (): Cheerio.CheerioAPI => (built ??= build());
  const query = (...args: Parameters<Cheerio.CheerioAPI>): unknown => dom()(...args);
  return new Proxy(query, {
    // What any function has, and what JSON.stringify and loggers probe for, is no use of the DOM.
    get: (target, name) =>
      typeof name === 'symbol' || name in target || name === 'toJSON'
        ? (Reflect.get(target, name) as unknown)
        : (Reflect.get(dom(), name) as unknown),
  }) as Cheerio.CheerioAPI;
}
