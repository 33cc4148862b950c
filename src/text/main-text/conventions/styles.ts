import { names } from '../../html/characters.js';
import { attribute, byTagAndClass, classOf, create, find, type Element } from '../element.js';
import { BLOCK, HEADING } from '../tags.js';
import { hasLayoutClass, spaceOut } from './spacing.js';

const MONOSPACE = /font(?:-family)?\s*:[^;]{0,200}(?:mono(?:space|\b)|courier|consolas|menlo)/i;
const KEEPS_LINES = /white-space\s*:\s*(pre-wrap|break-spaces|pre(?!-))/i;
/** The element that says the same as a style. */
const INLINE_STYLES = [
  ['code', MONOSPACE],
  ['strong', /font-weight\s*:\s*(?:bold|[6-9]00)/i],
  ['em', /font-style\s*:\s*italic/i],
  ['del', /text-decoration[\w-]{0,5}\s*:[^;]{0,50}line-through/i],
  ['sup', /vertical-align\s*:\s*super/i],
  ['sub', /vertical-align\s*:\s*sub/i],
] as const;
const TELLING = /font|display|white-space|line-through|vertical-align/i;
const STYLED = names('span font p div code tt td li');
// A longer sheet is a site's design, where a class alone seldom decides how text looks.
const MAX_SHEET_LENGTH = 30_000;

/** The declarations of the rules that name one class and nothing else, as word processors write. */
function classRules(elements: readonly Element[]): Map<string, string> {
  const rules = new Map<string, string>();
  for (const { tag, children } of elements) {
    const sheet = tag === 'style' ? children[0] : undefined;
    if (typeof sheet !== 'string' || sheet.length > MAX_SHEET_LENGTH) continue;
    for (const rule of sheet.split('}')) {
      const [, name, style] = /^\s*[a-z]*\.([\w-]+)\s*\{([^{]{0,1000})$/.exec(rule) ?? [];
      if (name && style && TELLING.test(style)) rules.set(name, style);
    }
  }
  return rules;
}

function isCodeBlock(element: Element, style: string): boolean {
  const isCode = element.tag === 'code' || element.tag === 'tt';
  const lines = KEEPS_LINES.exec(style)?.[1]?.toLowerCase();
  if (isCode) return /display\s*:\s*block/i.test(style) && lines !== undefined;
  if (element.tag !== 'div' && element.tag !== 'p') return false;
  return lines === 'pre' || (lines !== undefined && MONOSPACE.test(style));
}

/** Turns the styles that carry meaning into the elements for them. */
export function applyStyles(elements: readonly Element[]): void {
  const rules = classRules(elements);
  const isStyledByClass = byTagAndClass(
    (element) =>
      element.tag === 'font' ||
      hasLayoutClass(element) ||
      classOf(element)
        .split(' ')
        .some((name) => rules.has(name)),
  );
  for (const element of elements) {
    const { attributes } = element;
    if (attributes.size === 0 || !(attributes.has('style') || isStyledByClass(element))) continue;
    let style = attribute(element, 'style');
    // Google Docs wraps all that is copied from it in such an element.
    if (element.tag === 'b' && /font-weight\s*:\s*(?:normal|400)/.test(style)) element.tag = 'span';
    if (element.tag === 'font') style += `;font-family:${attribute(element, 'face')}`;
    if (rules.size > 0) {
      for (const name of classOf(element).split(' ')) style += `;${rules.get(name) ?? ''}`;
    }
    spaceOut(element, style);
    if (!STYLED.has(element.tag) || !TELLING.test(style)) continue;
    if (isCodeBlock(element, style)) {
      if (!find(element, ({ tag }) => HEADING.has(tag) || tag === 'pre')) element.tag = 'pre';
      continue;
    }
    const marks = INLINE_STYLES.filter(([, pattern]) => pattern.test(style));
    // The font of a whole region is the page's design.
    if (marks.length === 0 || find(element, ({ tag }) => BLOCK.has(tag))) continue;
    for (const [tag] of marks) element.children = [create(tag, element.children)];
  }
}
