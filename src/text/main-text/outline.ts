import { traitsReader, type Traits } from './hints.js';
import { BLOCK, CELL, names, readTags, type Attributes } from './tags.js';

const MAX_ELEMENTS = 500_000;

/** An element. `Outline.boxes` has those with text, and all cells, parents before children. */
export interface Box extends Traits {
  readonly index: number;
  readonly parent: Box | undefined;
  readonly depth: number;
  readonly tag: string;
  readonly inContent: boolean;
  /** The nearest element around it that starts a line. */
  readonly line: Box | undefined;
  readonly pre: boolean;
  readonly href: string | undefined;
  readonly style: Style;
  readonly isSilent: boolean;
  readonly attributes: Attributes;
  isClosed: boolean;
}

type Style = '' | 'strong' | 'emphasis' | 'code';

/** A piece of text as it is written, or an image, with the element that it lies in. */
interface Span {
  readonly text: string;
  readonly box: Box;
}

/** The text between two line-starting tags. */
export interface Block {
  readonly text: string;
  readonly spans: readonly Span[];
  /** The innermost element that holds all of the text. */
  readonly box: Box;
  /** The paragraph, heading, item or cell. */
  readonly line: Box;
  /** Elements opened since the block before. */
  readonly markup: number;
}

export interface Outline {
  readonly root: Box;
  readonly boxes: readonly Box[];
  readonly blocks: readonly Block[];
  /** How many different labels the elements have: a measure of how elaborate the design is. */
  readonly labels: number;
  readonly title: string;
  /** Meta values by lower-cased name, with `lang` and `base` from those tags. */
  readonly meta: ReadonlyMap<string, string>;
}

const SILENT = names(`script style template title svg select textarea iframe canvas audio video
  noembed noframes datalist rt rp annotation`);
const SPACED = names('button label input img select');
const PERMALINK = /^\s*[¶§#🔗]\s*$/u;
const STYLES = new Map<string, Style>([
  ...['b', 'strong'].map((tag) => [tag, 'strong'] as const),
  ...['i', 'em'].map((tag) => [tag, 'emphasis'] as const),
  ...['code', 'kbd', 'samp', 'tt'].map((tag) => [tag, 'code'] as const),
]);

export const collapse = (text: string): string =>
  text.replace(/[\s\u200b]{2,}|[^\S ]|\u200b/g, ' ').trim();
const lineOf = (box: Box): Box => (BLOCK.has(box.tag) ? box : (box.line ?? box));

function boxOf(
  index: number,
  tag: string,
  attributes: Attributes,
  traits: Traits,
  parent?: Box,
): Box {
  const isCitation = tag === 'footer' && parent?.tag === 'blockquote';
  const landmark = isCitation || parent?.pre ? undefined : traits.landmark;
  return {
    index,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    tag,
    label: traits.label,
    hints: traits.hints,
    landmark,
    inContent: parent?.inContent || landmark === 'main' || landmark === 'article',
    line: parent && lineOf(parent),
    pre: tag === 'pre' || (parent?.pre ?? false),
    href: (tag === 'a' ? attributes.get('href') : undefined) ?? parent?.href,
    style: parent?.style === 'code' ? 'code' : (STYLES.get(tag) ?? parent?.style ?? ''),
    isSilent: SILENT.has(tag) || (parent?.isSilent ?? false),
    attributes,
    isClosed: false,
  };
}

function textOf(spans: readonly Span[], isCode: boolean): string {
  let text = '';
  if (isCode) {
    for (const span of spans) text += span.text;
    return text.replace(/\r\n?/g, '\n').trimEnd().replace(/^\n+/, '');
  }
  const lines: string[] = [];
  for (const span of spans) {
    if (span.box.tag !== 'br') text += span.text;
    else {
      lines.push(collapse(text));
      text = '';
    }
  }
  return [...lines, collapse(text)].filter(Boolean).join('\n');
}

/** Cuts a page into blocks of text, in one pass. */
export function outlineOf(html: string): Outline {
  const traitsOf = traitsReader();
  const root = boxOf(0, 'body', new Map(), traitsOf('body', new Map(), false));
  const labels = new Set([root.label]);
  const boxes = [root];
  const blocks: Block[] = [];
  const meta = new Map<string, string>();
  let title = '';
  let titleBox: Box | undefined;
  let current = root;
  let spans: Span[] = [];
  let holder: Box | undefined;
  // The outermost element reached since the block's first word.
  let outermost = root;
  let elements = 0;
  let elementsBefore = -1;
  let lastWithText = root;
  let afterBreak = false;
  // An unseen part of a line, such as a tooltip, is left out where it stands.
  let muted: Box | undefined;

  const endBlock = (): void => {
    if (holder) {
      const text = textOf(spans, holder.pre);
      const markup = elements - elementsBefore;
      if (text) blocks.push({ text, spans, box: holder, line: lineOf(holder), markup });
      elementsBefore = elements;
    }
    if (spans.length > 0) spans = [];
    holder = undefined;
  };
  const note = (key: string | undefined, value: string | undefined): void => {
    if (key && value?.trim() && !meta.has(key)) meta.set(key, collapse(value));
  };
  const startsLine = (box: Box): boolean => BLOCK.has(box.tag) && !box.isSilent;
  const breakLine = (box: Box): void => {
    if (!box.parent?.pre) endBlock();
    else if (!spans.at(-1)?.text.endsWith('\n')) spans.push({ text: '\n', box });
  };

  readTags(html, {
    open(tag, attributes) {
      if (++elements > MAX_ELEMENTS) {
        throw new Error(`The page has more than ${MAX_ELEMENTS.toLocaleString('en')} elements`);
      }
      const traits = traitsOf(tag, attributes, current.inContent);
      const box = boxOf(boxes.length, tag, attributes, traits, current);
      labels.add(box.label);
      boxes.push(box);
      current = box;
      if (tag === 'meta') {
        const key =
          attributes.get('name') ?? attributes.get('property') ?? attributes.get('http-equiv');
        note(key?.toLowerCase(), attributes.get('content'));
      } else if (tag === 'html') note('lang', attributes.get('lang') ?? attributes.get('xml:lang'));
      else if (tag === 'base') note('base', attributes.get('href'));
      else if (tag === 'title' && !box.parent?.isSilent) titleBox ??= box;

      if (startsLine(box)) breakLine(box);
      else if (box.isSilent) return;
      else if (box.landmark === 'hidden' && holder) muted ??= box;
      else if (tag === 'br') {
        if (afterBreak && !box.pre) endBlock();
        else spans.push({ text: '\n', box });
        afterBreak = true;
      } else if (SPACED.has(tag)) spans.push({ text: ' ', box });
      else if (tag === 'a' && !box.pre && box.style !== 'code') {
        const before = spans.at(-1)?.box;
        if (before?.tag === 'a' && before.parent === box.parent) spans.push({ text: ' ', box });
      }
    },
    close(written) {
      const box = current;
      box.isClosed = written;
      current = box.parent ?? root;
      if (boxes.at(-1) === box && box !== lastWithText && !CELL.has(box.tag)) boxes.pop();
      if (muted === box) muted = undefined;
      if (current.depth < outermost.depth) outermost = current;
      if (startsLine(box)) breakLine(box);
      else if (box.landmark === 'hidden' && holder && holder.index >= box.index) endBlock();
      else if (holder && SPACED.has(box.tag)) spans.push({ text: ' ', box: current });
    },
    text(text) {
      if (current === titleBox) title += text;
      if (current.isSilent || muted) return;
      if (/\S/.test(text)) {
        if (current.href?.startsWith('#') && PERMALINK.test(text)) return;
        if (!holder) outermost = current;
        holder = outermost;
        afterBreak = false;
        if (current.index > lastWithText.index) lastWithText = current;
      } else if (spans.length === 0 && !current.pre) return;
      spans.push({ text, box: current });
    },
  });
  endBlock();
  return { root, boxes, blocks, labels: labels.size, title: collapse(title), meta };
}
