import { cheerio, htmlParser, treeAdapter } from '../../on-demand.cjs';
import { getHeapStatistics } from 'node:v8';
import type { CheerioAPI, CheerioOptions } from 'cheerio';
import { PageError } from '../../errors.js';
import { count } from '../format/figures.js';

// A DOM takes many times the memory of its source, and cheerio walks it by recursion.

const MAX_BYTES = 32 * 2 ** 20;
const MAX_NODES = 1_000_000;
const MAX_DEPTH = 1000;
/** The heap that an element takes with its text, about 1 KB, and room for what is read from it. */
const BYTES_AN_ELEMENT = 2400;
/** The share of that which an attribute or a comment takes. */
const SMALL_NODE = 0.125;

type TreeAdapter = NonNullable<CheerioOptions['treeAdapter']>;

function refuse(excess: string): never {
  throw new PageError('too-large', `the page ${excess}, the limit for a DOM`);
}

export function checkSize(bytes: number): void {
  if (bytes > MAX_BYTES) refuse(`is over ${MAX_BYTES / 2 ** 20} MB`);
}

/** Counts a tree as it is built. */
class Gauge {
  private readonly heap = getHeapStatistics().heap_size_limit;
  private readonly most = Math.floor(this.heap / BYTES_AN_ELEMENT);
  private room = this.most;
  private nodes = 0;
  private depth = 0;

  add(elements: number, smallNodes: number): void {
    if ((this.nodes += elements + smallNodes) > MAX_NODES)
      refuse(`has over ${count(MAX_NODES)} elements, attributes and comments`);
    if ((this.room -= elements + SMALL_NODE * smallNodes) >= 0) return;
    throw new PageError(
      'too-large',
      `the page has more than the ${count(this.most)} elements that fit in a heap of ${count(Math.round(this.heap / 2 ** 20))} MB`,
    );
  }

  open(): void {
    if (++this.depth > MAX_DEPTH) refuse(`nests elements over ${count(MAX_DEPTH)} deep`);
  }

  close(): void {
    this.depth--;
  }
}

/** Builds an HTML tree, and throws as soon as it passes a limit. The parser makes up elements too. */
function limited(adapter: TreeAdapter): TreeAdapter {
  const gauge = new Gauge();
  return {
    ...adapter,
    createElement(name, namespace, attributes) {
      gauge.add(1, attributes.length);
      return adapter.createElement(name, namespace, attributes);
    },
    createCommentNode(text) {
      gauge.add(0, 1);
      return adapter.createCommentNode(text);
    },
    onItemPush: () => gauge.open(),
    onItemPop: () => gauge.close(),
  };
}

/** Throws if an XML tree would pass a limit. cheerio has no way into the building of one. */
function checkXml(markup: string): void {
  const gauge = new Gauge();
  const add = (): void => gauge.add(0, 1);
  const handlers = {
    onopentagname(): void {
      gauge.add(1, 0);
      gauge.open();
    },
    onclosetag: (): void => gauge.close(),
    onattribute: add,
    oncomment: add,
    oncdatastart: add,
    onprocessinginstruction: add,
  };
  const { Parser } = htmlParser();
  new Parser(handlers, { xmlMode: true }).end(markup);
}

/** Throws for markup that is past a limit, or whose DOM this process has no room for. */
export function loadDom(markup: string, options?: CheerioOptions): CheerioAPI {
  if (options?.xml) checkXml(markup);
  return cheerio().load(markup, { ...options, treeAdapter: limited(treeAdapter().adapter) });
}

/** A `$` that builds its DOM when first used. Unlike a getter, it stays lazy when a page is spread. */
export function lazyDom(build: () => CheerioAPI): CheerioAPI {
  let built: CheerioAPI | undefined;
  const dom = (): CheerioAPI => (built ??= build());
  const query = (...args: Parameters<CheerioAPI>): unknown => dom()(...args);
  return new Proxy(query, {
    // What any function has, and what JSON.stringify and loggers probe for, is no use of the DOM.
    get: (target, name) =>
      typeof name === 'symbol' || name in target || name === 'toJSON'
        ? (Reflect.get(target, name) as unknown)
        : (Reflect.get(dom(), name) as unknown),
  }) as CheerioAPI;
}
