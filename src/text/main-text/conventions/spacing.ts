import {
  classes,
  classOf,
  closest,
  isElement,
  shortText,
  type Element,
  type Node,
} from '../element.js';
import { BLOCK } from '../tags.js';

// Puts spaces between words that only CSS keeps apart. The classes are those of Tailwind and Bootstrap.

const OWN_BOX = /display\s*:\s*(?:block|flex|grid|list-item|table)/i;
const OWN_BOX_CLASS = classes('(?:d-)?(?:block|flex|grid) badge pill chip');
const LAYS_OUT = /display\s*:\s*(?:inline-)?(?:flex|grid)/i;
const LAYS_OUT_CLASS = classes('(?:d-)?(?:inline-)?(?:flex|grid)');

const isInline = (node: Node | undefined): node is Node =>
  isElement(node) ? !BLOCK.has(node.tag) : Boolean(node?.trim());
const isCode = ({ tag }: Element): boolean => tag === 'pre' || tag === 'code';

/** A currency sign, or one letter of an animated word, belongs with what follows it. */
const leansOn = (node: Node): boolean =>
  /^[\p{Sc}\p{L}]$/u.test((isElement(node) ? shortText(node) : node) ?? '');

export const hasLayoutClass = (element: Element): boolean =>
  OWN_BOX_CLASS.test(classOf(element)) || LAYS_OUT_CLASS.test(classOf(element));

/** Puts spaces around an inline element that is shown as a box, and between the items of a row or grid. */
export function spaceOut(element: Element, style: string): void {
  const names = classOf(element);
  const isBox = !BLOCK.has(element.tag) && (OWN_BOX.test(style) || OWN_BOX_CLASS.test(names));
  const laysOut = LAYS_OUT.test(style) || LAYS_OUT_CLASS.test(names);
  if (!(isBox || laysOut) || isCode(element) || closest(element, isCode, 8)) return;
  if (laysOut) {
    element.children = element.children.flatMap((child, at, all) =>
      isInline(child) && isInline(all[at + 1]) && !leansOn(child) ? [child, ' '] : [child],
    );
  }
  if (isBox && element.children.length > 0) element.children = [' ', ...element.children, ' '];
}
