import { names } from '../../html/characters.js';
import {
  attribute,
  classes,
  classOf,
  create,
  isElement,
  type Element,
  type Node,
} from '../element.js';
import { HEADING } from '../tags.js';
import type { Convention } from './convention.js';

// Conventions that give an element the tag that it stands for, such as a `div` with the role of a list.

const TAG_OF_ROLE: Readonly<Record<string, string>> = {
  list: 'ul',
  listitem: 'li',
  table: 'table',
  grid: 'table',
  row: 'tr',
  cell: 'td',
  gridcell: 'td',
  columnheader: 'th',
  rowheader: 'th',
  blockquote: 'blockquote',
  paragraph: 'p',
  code: 'code',
  deletion: 'del',
  emphasis: 'em',
  strong: 'strong',
  subscript: 'sub',
  superscript: 'sup',
};

const ROW_GROUP_ORDER: Readonly<Record<string, number>> = { caption: -2, thead: -1, tfoot: 1 };
const orderOf = (node: Node): number => (isElement(node) ? (ROW_GROUP_ORDER[node.tag] ?? 0) : 0);

/** Javadoc lists a table's cells without rows, and a style sheet wraps them below the headers. */
function readGrid(grid: Element): void {
  const cells = grid.children.filter(isElement);
  const columns = cells.findIndex((cell) => !classOf(cell).includes('table-header'));
  if (grid.tag !== 'div' || columns < 2 || cells.length % columns !== 0) return;
  cells.forEach((cell, at) => (cell.tag = at < columns ? 'th' : 'td'));
  grid.tag = 'table';
  grid.children = Array.from({ length: cells.length / columns }, (_, row) =>
    create('tr', cells.slice(row * columns, (row + 1) * columns)),
  );
}

export const STRUCTURE: readonly Convention[] = [
  {
    roles: names('heading'),
    rewrite(heading) {
      if (HEADING.has(heading.tag)) return;
      const level = attribute(heading, 'aria-level');
      heading.tag = /^[1-6]$/.test(level) ? `h${level}` : 'h2';
    },
  },
  {
    roles: new Set(Object.keys(TAG_OF_ROLE)),
    rewrite(element) {
      const tag = TAG_OF_ROLE[attribute(element, 'role')];
      if (tag && (element.tag === 'div' || element.tag === 'span')) element.tag = tag;
    },
  },
  {
    // HTML 4 wants the totals before the rows, and a browser shows them last.
    tags: names('table'),
    rewrite: ({ children }) => void children.sort((a, b) => orderOf(a) - orderOf(b)),
  },
  { classes: classes('summary-table details-table'), rewrite: readGrid },
  {
    // Notes are the author's, even in an element that elsewhere holds the site's.
    roles: names('doc-endnotes doc-footnote'),
    classes: classes('footnotes endnotes'),
    rewrite(notes) {
      if (notes.tag === 'footer' || notes.tag === 'aside') notes.tag = 'div';
    },
  },
  {
    // A browser draws the quotation marks.
    tags: names('q'),
    rewrite(quote) {
      quote.children = ['“', ...quote.children, '”'];
    },
  },
];
