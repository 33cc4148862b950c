import { names } from '../text/html/characters.js';

/** As much of a DOM node as its text needs. */
interface DomNode {
  readonly type: string;
  readonly name?: string;
  readonly data?: string;
  readonly children?: readonly DomNode[];
}

const UNSHOWN = new Set(['script', 'style', 'template', 'noscript']);

const BREAKS = names(`address article aside blockquote br caption dd details div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section
  summary table td th title tr ul`);

/** An element's text on one line, with a space where a browser would start a new line or cell. */
export const shownText = (element: DomNode): string => innerText(element).replace(/\s+/g, ' ');

/** A script that is selected for itself still gives its text. */
const innerText = ({ children = [] }: DomNode): string => children.map(outerText).join('');

function outerText(node: DomNode): string {
  const { type, name = '', data = '' } = node;
  if (type === 'text') return data;
  if (UNSHOWN.has(name)) return '';
  return BREAKS.has(name) ? ` ${innerText(node)} ` : innerText(node);
}
