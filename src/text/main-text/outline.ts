import { names } from '../html/characters.js';
import { boxOf, lineOf, MARK, type Box } from './box.js';
import { PERMALINK } from './conventions/convention.js';
import { applyConventions } from './conventions/index.js';
import { attribute, collapse, isElement, setAttribute, ownText, type Element } from './element.js';
import { isSection, traitsReader, type Traits } from './hints.js';
import { parse } from './parse.js';
import { textOf, type Span } from './spans.js';
import { BLOCK, CELL, CHOSEN, HEADING, SILENT } from './tags.js';

/** What lies between two line-starting tags. The text is empty for images alone, and for a rule. */
export interface Block {
  readonly text: string;
  readonly spans: readonly Span[];
  /** The innermost element that holds all of the text. */
  readonly box: Box;
  /** The paragraph, heading, item or cell. */
  readonly line: Box;
  /** Elements opened since the block before. */
  readonly markup: number;
  /** For a heading or a term, the id that a link to it would use. */
  readonly anchor: string | undefined;
}

export interface Outline {
  readonly root: Box;
  readonly boxes: readonly Box[];
  readonly blocks: readonly Block[];
  /** How many different labels the elements have: a measure of how elaborate the design is. */
  readonly labels: number;
  /** Whether the user's selector for the content matched. */
  readonly hasChosen: boolean;
  readonly title: string;
  /** Meta values by lower-cased name, with `lang` and `base` from those tags. */
  readonly meta: ReadonlyMap<string, string>;
}

const HEAD = names('meta html base title');
const SPACED = names('button label input select');

const startsLine = ({ tag, attributes }: Box): boolean => BLOCK.has(tag) || attributes.has(CHOSEN);

/** A token of code that is wrapped only to be coloured. Most elements of a manual are such, and need no box. */
const isColouring = (
  { tag, attributes, children }: Element,
  { landmark }: Traits,
  parent: Box,
): boolean =>
  tag === 'span' &&
  (parent.pre !== undefined || parent.tag === 'code') &&
  children.length === 1 &&
  typeof children[0] === 'string' &&
  landmark === undefined &&
  attributes.size === 1 &&
  attributes.has('class');

function headOf(elements: readonly Element[]): Pick<Outline, 'title' | 'meta'> {
  const meta = new Map<string, string>();
  let title: string | undefined;
  const note = (key: string, value: string): void => {
    if (key && value.trim() && !meta.has(key)) meta.set(key, collapse(value));
  };
  for (const element of elements) {
    const { tag, parent } = element;
    if (!HEAD.has(tag)) continue;
    const read = (name: string): string => attribute(element, name);
    if (tag === 'meta') {
      note((read('name') || read('property') || read('http-equiv')).toLowerCase(), read('content'));
    } else if (tag === 'html') note('lang', read('lang') || read('xml:lang'));
    else if (tag === 'base') note('base', read('href'));
    else if (tag === 'title' && !/^(?:svg|symbol|g|path|defs|template)$/.test(parent?.tag ?? '')) {
      title ??= ownText(element);
    }
  }
  return { title: collapse(title ?? ''), meta };
}

/** Cuts the elements and text that it is told of into blocks. */
class Cutter {
  readonly boxes: Box[];
  readonly blocks: Block[] = [];
  readonly labels = new Set<string>();
  private readonly traitsOf = traitsReader();
  private current: Box;
  private spans: Span[] = [];
  /** The innermost element that holds all of the block's words so far. It is undefined before the first. */
  private holder: Box | undefined;
  private hasImage = false;
  /** The outermost element reached since the block's first word. */
  private outermost: Box;
  /** The index of the latest box with content. A later one is empty, and is dropped when it closes. */
  private lastWithContent = 0;
  private markup = 1;
  private afterBreak = false;
  /** The latest element with an id that no text has followed, and the one before this block. */
  private target: Box | undefined;
  private blockTarget: Box | undefined;

  constructor(root: Element) {
    this.current = this.outermost = boxOf(0, root, this.traitsOf(root, false));
    this.boxes = [this.current];
  }

  /** Returns whether what is inside the element is to be read. */
  open(element: Element): boolean {
    const { tag, attributes } = element;
    const { current, spans } = this;
    const traits = this.traitsOf(element, current.inContent);
    this.labels.add(traits.label);
    this.markup++;
    if (SILENT.has(tag)) return false;
    // An unseen part of a line, such as a tooltip, is left out where it stands.
    if (traits.landmark === 'hidden' && (current.pre || (this.holder && !BLOCK.has(tag)))) {
      return false;
    }
    if (isColouring(element, traits, current)) {
      this.text(element.children[0] as string);
      return false;
    }
    const box = boxOf(this.boxes.length, element, traits, current);
    this.boxes.push(box);
    this.current = box;

    if (startsLine(box)) this.breakLine(box);
    if (attributes.has('id') || (tag === 'a' && attributes.has('name'))) this.noteTarget(box);
    if (tag === 'br') {
      if (this.afterBreak && !box.pre) this.endBlock();
      else spans.push({ text: '\n', box });
      this.afterBreak = true;
    } else if ((tag === 'img' || tag === 'hr') && !box.pre) {
      this.spans.push({ text: ' ', box });
      this.hasImage = true;
      this.afterBreak = false;
      this.lastWithContent = box.index;
    } else if (SPACED.has(tag) && !box.pre) spans.push({ text: ' ', box });
    else if (!box.pre && (tag === 'kbd' || (tag === 'a' && !(box.marks & MARK.code)))) {
      // Adjacent links or keys are usually drawn apart by CSS, so they get a space between them.
      const before = spans.at(-1)?.box;
      if (before?.tag === tag && before.parent === current) spans.push({ text: ' ', box: current });
    }
    return true;
  }

  close(): void {
    const { boxes, current: box, holder } = this;
    const current = (this.current = box.parent ?? box);
    if (CELL.has(box.tag)) this.lastWithContent = Math.max(this.lastWithContent, box.index);
    if (box.index > this.lastWithContent) boxes.pop();
    if (current.depth < this.outermost.depth) this.outermost = current;
    if (startsLine(box)) this.breakLine(box);
    else if (box.landmark === 'hidden' && (!holder || holder.index >= box.index)) this.endBlock();
    else if (holder && SPACED.has(box.tag) && !box.pre)
      this.spans.push({ text: ' ', box: current });
  }

  text(text: string): void {
    const { current } = this;
    if (/\S/.test(text)) {
      if (!this.holder) [this.outermost, this.blockTarget] = [current, this.target];
      this.holder = this.outermost;
      this.target = undefined;
      this.afterBreak = false;
      this.lastWithContent = Math.max(this.lastWithContent, current.index);
    } else if (this.spans.length === 0 && !current.pre) return;
    this.spans.push({ text, box: current });
  }

  endBlock(): void {
    const { spans } = this;
    const box =
      this.holder ??
      (this.hasImage ? spans.find((span) => /^(?:img|hr)$/.test(span.box.tag))?.box : undefined);
    if (box) {
      const text = this.holder ? textOf(spans, box.pre !== undefined) : '';
      const line = lineOf(box);
      if (text || this.hasImage) {
        const anchor = this.holder && this.anchorOf(line);
        this.blocks.push({ text, spans, box, line, markup: this.markup, anchor });
      }
      if (text) this.markup = 0;
    }
    if (spans.length > 0) this.spans = [];
    this.holder = undefined;
    this.hasImage = false;
  }

  private breakLine(box: Box): void {
    if (!box.parent?.pre) this.endBlock();
    else if (!this.spans.at(-1)?.text.endsWith('\n')) this.spans.push({ text: '\n', box });
    // An empty `div` in a code block stands for an empty line.
    else if (box !== this.current && box.tag === 'div' && box.index > this.lastWithContent) {
      if ((this.spans.at(-1)?.box.index ?? 0) < box.index) this.spans.push({ text: '\n', box });
    }
  }

  private noteTarget(box: Box): void {
    // A section's own id is better than that of an empty anchor at its start.
    const { target } = this;
    if (target && target === box.parent && isSection(target) && !BLOCK.has(box.tag)) return;
    this.target = box;
  }

  private anchorOf(line: Box): string | undefined {
    const term = line.line?.tag === 'dt' ? line.line : line;
    if (!HEADING.has(line.tag) && term.tag !== 'dt') return undefined;
    const own = term.attributes.get('id') || term.attributes.get(PERMALINK);
    const inside = this.target && lineOf(this.target) === line ? this.target : undefined;
    const { attributes } = this.blockTarget ?? inside ?? term;
    return own || attributes.get('id') || attributes.get('name');
  }
}

/** Parses a page and cuts it into blocks of text. Throws on a page of over 500,000 elements. */
export function outlineOf(html: string): Outline {
  const parsed = parse(html);
  const head = headOf(parsed.elements);
  const chosen = parsed.elements.filter(({ attributes }) => attributes.has(CHOSEN));
  applyConventions(parsed);
  for (const element of chosen) setAttribute(element, CHOSEN, '');
  const cutter = new Cutter(parsed.root);
  // The walk does not recurse, since a page may be nested deeper than the call stack allows.
  const path = [parsed.root];
  const places = [0];
  for (let depth = 0; depth >= 0;) {
    const child = path[depth]!.children[places[depth]!++];
    if (child === undefined) {
      if (depth-- > 0) cutter.close();
    } else if (!isElement(child)) cutter.text(child);
    else if (cutter.open(child)) {
      path[++depth] = child;
      places[depth] = 0;
    }
  }
  cutter.endBlock();
  const { boxes, blocks, labels } = cutter;
  return {
    root: boxes[0]!,
    boxes,
    blocks,
    labels: labels.size,
    hasChosen: chosen.length > 0,
    ...head,
  };
}
