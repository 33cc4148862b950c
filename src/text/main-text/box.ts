import { TITLE } from './conventions/convention.js';
import type { Attributes, Element } from './element.js';
import type { Traits } from './hints.js';
import { BLOCK, HEADING } from './tags.js';

export const MARK = { del: 1, sup: 2, sub: 4, strong: 8, em: 16, code: 32 } as const;

const MARK_OF_TAG: ReadonlyMap<string, number> = new Map([
  ...Object.entries(MARK),
  ['s', MARK.del],
  ['strike', MARK.del],
  ['b', MARK.strong],
  ['i', MARK.em],
  ['var', MARK.em],
  ['kbd', MARK.code],
  ['samp', MARK.code],
  ['tt', MARK.code],
]);

/**
 * An element, with all that it inherits from those around it. `Outline.boxes` lists the elements that
 * have content, and all table cells, with parents before their children.
 */
export interface Box extends Traits {
  readonly index: number;
  readonly parent: Box | undefined;
  readonly depth: number;
  readonly tag: string;
  /** Whether it is, or lies in, a `<main>` or an `<article>`. */
  readonly inContent: boolean;
  /** The nearest element around it that starts a line. */
  readonly line: Box | undefined;
  /** The outermost code block that it is or lies in. */
  pre: Box | undefined;
  readonly href: string | undefined;
  /** The `MARK` bits of all the elements around it. */
  readonly marks: number;
  readonly attributes: Attributes;
  readonly isClosed: boolean;
}

export const lineOf = (box: Box): Box => (BLOCK.has(box.tag) ? box : (box.line ?? box));

export function boxOf(index: number, element: Element, traits: Traits, parent?: Box): Box {
  const { tag, attributes } = element;
  const isCitation = tag === 'footer' && parent?.tag === 'blockquote';
  // By HTML's rules, a section's header is not the site's banner.
  const isOwnHeader = tag === 'header' && parent?.tag === 'section' && parent.label === 'section ';
  const isCode = parent?.pre && traits.landmark !== 'hidden';
  const landmark =
    isCitation || (isOwnHeader && traits.landmark !== 'hidden') || isCode
      ? undefined
      : traits.landmark;
  const isTitle = attributes.has(TITLE) && !HEADING.has(tag);
  const box: Box = {
    index,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    tag,
    label: traits.label,
    roleId: traits.roleId,
    hints: traits.hints,
    landmark,
    inContent: parent?.inContent || landmark === 'main' || landmark === 'article',
    line: parent && lineOf(parent),
    pre: parent?.pre,
    href: (tag === 'a' ? attributes.get('href') : undefined) ?? parent?.href,
    marks: (parent?.marks ?? 0) | (isTitle ? MARK.strong : (MARK_OF_TAG.get(tag) ?? 0)),
    attributes,
    isClosed: element.isClosed,
  };
  if (tag === 'pre') box.pre ??= box;
  return box;
}
