import { names } from '../../html/characters.js';
import {
  attribute,
  become,
  classes,
  closest,
  collapse,
  create,
  drop,
  glance,
  isElement,
  setAttribute,
  ownText,
  type Element,
  type Node,
} from '../element.js';
import { SILENT } from '../tags.js';
import type { Convention } from './convention.js';
import { texOf } from './mathml.js';

const DELIMITED = /\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]|\$\$(.{1,2000}?)\$\$/s;
const WHOLE = /^(?:\\\((.+)\\\)|\\\[(.+)\\\]|\$\$(.+)\$\$|\$(.+)\$|(\\begin\{.+))$/s;
const TYPESETTER = /mathjax|katex/i;
const VERBATIM = names('pre code kbd samp tt math');

/** A formula is a `math` element that holds its text, dollar signs and all. */
function formula(tex: string, isDisplay: boolean): Element {
  // On one line, a comment would swallow the rest.
  const source = collapse(tex.replace(/(?<!\\)%.*\n/g, '\n'));
  if (!source) return create('span', []);
  const math = create('math', [isDisplay ? `$$${source}$$` : `$${source}$`]);
  return isDisplay ? create('div', [math]) : math;
}

function becomeFormula(element: Element, tex: string, isDisplay: boolean): void {
  const { tag, children } = formula(tex, isDisplay);
  become(element, tag, children);
}

/** The formula that is already read among a typesetter's glyphs, which may be many. */
function formulaIn(element: Element, levels = 4): Element | undefined {
  for (const child of levels > 0 ? element.children : []) {
    if (!isElement(child)) continue;
    const found = child.tag === 'math' ? child : formulaIn(child, levels - 1);
    if (found) return found;
  }
  return undefined;
}

export const MATH: readonly Convention[] = [
  {
    tags: names('math'),
    rewrite(math) {
      if (closest(math, ({ tag }) => tag === 'math', 8)) return;
      becomeFormula(math, texOf(math), attribute(math, 'display') === 'block');
    },
  },
  {
    // MathJax 2 keeps the source in a script, after what it draws.
    tags: names('script'),
    rewrite(script) {
      const type = attribute(script, 'type');
      if (type.startsWith('math/tex')) becomeFormula(script, ownText(script), /display/.test(type));
    },
  },
  {
    classes: classes('MathJax(?:_(?:Preview|Display|CHTML|SVG|SVG_Display))?'),
    rewrite(drawn) {
      if (drawn.tag !== 'mjx-container') drop(drawn);
    },
  },
  {
    // These hold a formula twice: as MathML for screen readers, and drawn.
    tags: names('mjx-container'),
    classes: classes('katex mwe-math-element'),
    rewrite(wrapper) {
      const math = formulaIn(wrapper);
      if (math) {
        const isDisplay = ownText(math).startsWith('$$');
        return become(wrapper, isDisplay ? 'div' : 'span', [math]);
      }
      const drawn = glance(wrapper, 4).filter(isElement);
      const tex = drawn.map((inner) => attribute(inner, 'data-latex')).find(Boolean);
      if (tex) becomeFormula(wrapper, tex, attribute(wrapper, 'display') === 'true');
    },
  },
  {
    // The source, left for a script to typeset.
    classes: classes('math arithmatex math-(?:inline|display|tex)'),
    rewrite(element) {
      if (element.tag === 'img') return becomeFormula(element, attribute(element, 'alt'), false);
      const [, inline, bracketed, doubled, single, environment] =
        WHOLE.exec(ownText(element).trim()) ?? [];
      const tex = inline ?? bracketed ?? doubled ?? single ?? environment;
      if (tex === undefined) return;
      const id = attribute(element, 'id');
      become(element, 'span', [
        ...element.children.filter(isElement),
        formula(tex, inline === undefined && single === undefined),
      ]);
      if (id) setAttribute(element, 'id', id);
    },
  },
];

function withFormulas(text: string): Node[] {
  const parts = text.split(DELIMITED) as (string | undefined)[];
  return parts.flatMap((part, at): Node[] => {
    if (!part) return [];
    return [at % 4 === 0 ? part : formula(part, at % 4 > 1)];
  });
}

/** On a page that loads a typesetter, `\(…\)`, `\[…\]` and `$$…$$` in the text are formulas. */
export function markDelimitedMath(elements: readonly Element[]): void {
  const isTypesetter = (element: Element): boolean =>
    element.tag === 'script' && TYPESETTER.test(attribute(element, 'src'));
  if (!elements.some(isTypesetter)) return;
  const isVerbatim = ({ tag }: Element): boolean => VERBATIM.has(tag) || SILENT.has(tag);
  for (const element of elements) {
    if (isVerbatim(element) || !/\\[([]|\$\$/.test(ownText(element))) continue;
    if (closest(element, isVerbatim, 8)) continue;
    element.children = element.children.flatMap((child) =>
      isElement(child) ? [child] : withFormulas(child),
    );
  }
}
