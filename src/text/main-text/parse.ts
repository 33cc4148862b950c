import { decodeHTML } from 'entities/decode';
import { withoutControls } from '../format/printable.js';
import { names } from '../html/characters.js';
import { RAW_TEXT } from '../html/raw-text.js';
import type { Tag } from '../html/tag.js';
import { scanTags } from '../html/tokenizer.js';
import { NO_ATTRIBUTES, type Attributes, type Element } from './element.js';
import { BLOCK, CELL, CHOSEN, HEADING } from './tags.js';
import { count } from '../format/figures.js';

const MAX_ELEMENTS = 500_000;
// Misnested formatting is carried across this many elements at most.
const MAX_REPAIR = 8;

/** The attributes that any later step reads. The rest are not decoded. */
const READ = names(`class id role itemprop style hidden href src alt name property http-equiv
  content lang xml:lang start reversed value colspan rowspan align type checked selected multiple readonly disabled width height srcset
  face data slot display alttext encoding open close shadowrootmode aria-hidden aria-controls
  aria-label aria-labelledby aria-checked aria-level data-lang data-language data-src data-srcset
  data-lazy-src data-original data-latex ${CHOSEN}`);
const VOID = names('area base br col embed frame hr img input link meta param source track wbr');
// Pages omit, repeat and misplace these tags, so they are treated as empty elements.
const DOCUMENT = names('html head body');
/** A browser carries these on into the next block when their end tag is late. */
const FORMATTING = names('b code em i s strike strong tt');
/** End tags that HTML lets a page omit. Each row has start tags, the open elements that they close, and the elements at which the search stops. */
const ENDS = new Map(
  [
    ['li', 'li', 'ul ol menu dir table blockquote dl section template'],
    ['dd dt', 'dd dt', 'dl table blockquote ul ol section template'],
    ['td th', 'td th', 'table template'],
    ['tr', 'tr td th caption', 'table template'],
    ['tbody tfoot thead', 'thead tbody tfoot tr td th caption', 'table template'],
    ['option', 'option', 'select'],
  ].flatMap(([tags = '', ended = '', scope = '']) =>
    tags.split(' ').map((tag) => [tag, [ended.split(' '), scope.split(' ')]] as const),
  ),
);
const PARAGRAPH_SCOPE = ['button', 'object', 'template', 'svg', 'noscript'];

export interface Parsed {
  readonly root: Element;
  /** In the order of their start tags. */
  readonly elements: readonly Element[];
}

/** Builds the tree as a browser would for the mistakes that pages commonly make. */
class TreeBuilder implements Parsed {
  readonly root: Element = {
    tag: 'body',
    attributes: NO_ATTRIBUTES,
    children: [],
    parent: undefined,
    isClosed: false,
  };
  readonly elements: Element[] = [];
  private readonly stack: Element[] = [];
  private readonly depths = new Map<string, number[]>();
  private readonly blockDepths: number[] = [];
  private current = this.root;
  /** Formatting that was cut off by the end of another element, outermost first. */
  private unfinished: Element[] = [];

  get isForeign(): boolean {
    return this.depthOf('svg') >= 0 || this.depthOf('math') >= 0;
  }

  start(tag: string, attributes: Attributes, selfClosing: boolean): void {
    if (BLOCK.has(tag)) {
      const paragraph = this.depthOf('p');
      if (paragraph >= 0 && paragraph > this.deepest(PARAGRAPH_SCOPE)) this.closeTo(paragraph);
      if (HEADING.has(tag) && HEADING.has(this.current.tag)) this.pop();
    } else if (tag === 'a') this.end('a');
    const ends = ENDS.get(tag);
    while (ends && this.deepest(ends[0]) > this.deepest(ends[1]))
      this.closeTo(this.deepest(ends[0]));
    if (CELL.has(tag)) {
      this.unfinished = [];
      if (this.depthOf('tr') < this.depthOf('table')) this.push(this.add('tr', NO_ATTRIBUTES));
    } else if (!BLOCK.has(tag)) this.resumeFormatting();

    const element = this.add(tag, attributes);
    const isEmpty = selfClosing && (tag === 'svg' || tag === 'a' || this.isForeign);
    if (isEmpty || VOID.has(tag) || DOCUMENT.has(tag)) element.isClosed = true;
    else this.push(element);
  }

  end(tag: string): void {
    // Nearly every end tag closes the element that was opened last.
    if (tag === this.current.tag && this.unfinished.length === 0 && this.stack.length > 0) {
      this.current.isClosed = true;
      return this.pop();
    }
    const waiting = this.unfinished.findLastIndex((element) => element.tag === tag);
    if (waiting >= 0) return void this.unfinished.splice(waiting, 1);
    const depth = HEADING.has(tag) ? this.deepest(HEADING) : this.depthOf(tag);
    const element = depth < 0 ? undefined : this.stack[depth];
    // A stray end tag cannot reach out of a table.
    if (!element || depth < this.depthOf('table')) {
      if (tag === 'p' || tag === 'br') this.add(tag, NO_ATTRIBUTES).isClosed = true;
      return;
    }
    element.isClosed = true;
    const isCrossed = depth < (this.blockDepths.at(-1) ?? -1) && this.stack.length - depth;
    if (isCrossed && isCrossed <= MAX_REPAIR && (FORMATTING.has(tag) || tag === 'a')) {
      return this.endAcrossBlocks(element, depth);
    }
    this.closeTo(depth + 1);
    this.pop();
    if (CELL.has(tag) || tag === 'table') this.unfinished = [];
  }

  text(text: string): void {
    if (this.unfinished.length > 0 && text.trim()) this.resumeFormatting();
    const { children } = this.current;
    const last = children.length - 1;
    if (last >= 0 && typeof children[last] === 'string') children[last] += text;
    else children.push(text);
  }

  private depthOf(tag: string): number {
    return this.depths.get(tag)?.at(-1) ?? -1;
  }

  private deepest(tags: Iterable<string>): number {
    let depth = -1;
    for (const tag of tags) depth = Math.max(depth, this.depthOf(tag));
    return depth;
  }

  private add(tag: string, attributes: Attributes): Element {
    const element = { tag, attributes, children: [], parent: this.current, isClosed: false };
    if (this.elements.push(element) > MAX_ELEMENTS) {
      throw new Error(`The page has more than ${count(MAX_ELEMENTS)} elements`);
    }
    this.current.children.push(element);
    return element;
  }

  private push(element: Element): void {
    const depth = this.stack.push(element) - 1;
    const depths = this.depths.get(element.tag);
    if (depths) depths.push(depth);
    else this.depths.set(element.tag, [depth]);
    if (BLOCK.has(element.tag)) this.blockDepths.push(depth);
    this.current = element;
  }

  private pop(): void {
    this.depths.get(this.current.tag)?.pop();
    this.stack.pop();
    if (this.blockDepths.at(-1) === this.stack.length) this.blockDepths.pop();
    this.current = this.stack.at(-1) ?? this.root;
  }

  private closeTo(depth: number): void {
    while (this.stack.length > depth) {
      // One with a class is commonly an icon, and not the start of formatted text.
      const { tag, attributes } = this.current;
      if (FORMATTING.has(tag) && !attributes.has('class') && this.unfinished.length < MAX_REPAIR) {
        this.unfinished.unshift(this.current);
      }
      this.pop();
    }
  }

  private resumeFormatting(): void {
    if (this.unfinished.length === 0) return;
    for (const { tag, attributes } of this.unfinished.splice(0))
      this.push(this.add(tag, attributes));
  }

  /** In `<b><p>one</b>two</p>` the paragraph goes on, and only what it has so far is bold. */
  private endAcrossBlocks(formatting: Element, depth: number): void {
    const open = this.stack.slice(depth + 1);
    while (this.stack.length > depth) this.pop();
    for (const element of open) element.parent?.children.pop();
    for (const element of open) {
      const children = element.children.splice(0);
      this.current.children.push(element);
      element.parent = this.current;
      this.push(element);
      this.add(formatting.tag, formatting.attributes).children = children;
    }
  }
}

function readAttributes(tag: Tag): Attributes {
  const attributes = tag.attributes(READ);
  // In an address such characters count, and are percent-encoded when it is written.
  for (const [name, value] of attributes)
    if (name !== 'href' && name !== 'src') attributes.set(name, withoutControls(value));
  return attributes;
}

/** A longer start tag seldom comes twice. */
const MAX_SHARED_TAG = 80;

/**
 * A page's tree. htmlparser2's Parser and parse5 spend time in proportion to the depth on each tag,
 * so the tree is built here.
 */
export function parse(html: string): Parsed {
  const builder = new TreeBuilder();
  const shared = new Map<string, Attributes>();
  let hasReferences = true;

  /** Most start tags repeat an earlier one, and share its attributes. */
  function attributesOf(tag: Tag): Attributes {
    const length = tag.end - tag.start;
    if (length === tag.name.length + 2) return NO_ATTRIBUTES;
    if (length > MAX_SHARED_TAG) return readAttributes(tag);
    const source = html.slice(tag.start, tag.end);
    let attributes = shared.get(source);
    if (!attributes) shared.set(source, (attributes = readAttributes(tag)));
    return attributes;
  }

  scanTags(html, {
    onTag(tag) {
      const { name, closing } = tag;
      hasReferences = closing || !RAW_TEXT.has(name) || name === 'title' || name === 'textarea';
      if (closing) builder.end(name);
      else builder.start(name, attributesOf(tag), tag.selfClosing);
    },
    onText(start, end) {
      const text = html.slice(start, end);
      builder.text(withoutControls(hasReferences && text.includes('&') ? decodeHTML(text) : text));
    },
  });
  return builder;
}
