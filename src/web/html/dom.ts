import type * as Cheerio from 'cheerio';
import { cheerio, treeAdapter } from '../../on-demand.cjs';
import { checkXml, limited } from '../../text/dom-limits.js';

/** Throws for markup that is past a limit, or whose DOM this process has no room for. */
export function loadDom(markup: string, options?: Cheerio.CheerioOptions): Cheerio.CheerioAPI {
  if (options?.xml) checkXml(markup);
  return cheerio().load(markup, { ...options, treeAdapter: limited(treeAdapter().adapter) });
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
