import { attribute, isElement, ownText, type Element, type Node } from '../element.js';

const MAX_DEPTH = 100;
const ACCENTS = new Map([
  ['^', 'hat'],
  ['ˆ', 'hat'],
  ['~', 'tilde'],
  ['˜', 'tilde'],
  ['¯', 'overline'],
  ['―', 'overline'],
  ['‾', 'overline'],
  ['→', 'vec'],
  ['˙', 'dot'],
]);

const group = (tex = ''): string => (tex.length === 1 ? tex : `{${tex}}`);
const base = (tex = ''): string => (/^(?:.|\w+|\\[a-z]+)$/u.test(tex) ? tex : `{${tex}}`);

function convert(node: Node, depth: number): string {
  // U+2061 to U+2064 are operators that are not drawn.
  if (!isElement(node))
    return node
      .trim()
      .replace(/[{}%#&$_]/g, '\\$&')
      .replace(/[\u2061-\u2064]/g, ' ');
  if (depth > MAX_DEPTH || /^(?:annotation|mphantom)/.test(node.tag)) return '';
  const source = node.children.find(
    (child) => isElement(child) && /tex$/i.test(attribute(child, 'encoding')),
  );
  if (isElement(source)) return ownText(source);

  const parts = node.children
    .filter((child) => isElement(child) || child.trim())
    .map((child) => convert(child, depth + 1));
  const [first, second, third] = parts;
  const all = parts.join('');
  switch (node.tag) {
    case 'mover':
      if (ACCENTS.has(second ?? '')) return `\\${ACCENTS.get(second ?? '')}{${first}}`;
      return `${base(first)}^${group(second)}`;
    case 'msup':
      return `${base(first)}^${group(second)}`;
    case 'msub':
    case 'munder':
      return `${base(first)}_${group(second)}`;
    case 'msubsup':
    case 'munderover':
      return `${base(first)}_${group(second)}^${group(third)}`;
    case 'mfrac':
      return `\\frac{${first ?? ''}}{${second ?? ''}}`;
    case 'msqrt':
      return `\\sqrt{${all}}`;
    case 'mroot':
      return `\\sqrt[${second ?? ''}]{${first ?? ''}}`;
    case 'mtext':
      return all ? `\\text{${all}}` : ' ';
    case 'mi':
      return /^[a-z]{2,}$/i.test(all) ? `\\mathrm{${all}}` : all;
    case 'mspace':
      return ' ';
    case 'mfenced':
      return `${node.attributes.get('open') ?? '('}${parts.join(',')}${node.attributes.get('close') ?? ')'}`;
    case 'mtable':
      return `\\begin{matrix}${parts.join(' \\\\ ')}\\end{matrix}`;
    case 'mtr':
      return parts.join(' & ');
    default:
      return all;
  }
}

/** A `math` element's TeX: the source that it carries, else one written from its structure. */
export const texOf = (math: Element): string => attribute(math, 'alttext') || convert(math, 0);
