import { count, plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import type { CategoryCounts } from './categories.js';

export function categoriesText({ categories, withoutText }: CategoryCounts): string {
  const classified = categories.reduce((sum, { pages }) => sum + pages, 0);
  const rest = withoutText > 0 ? `, ${count(withoutText)} without text` : '';
  const rows = categories.map(
    ({ category, pages, confidence }) =>
      `${count(pages).padStart(9)}  ${confidence.toFixed(2).padStart(15)}  ${oneLine(category)}\n`,
  );
  const header = rows.length > 0 ? '    pages  mean confidence  category\n' : '';
  return `${plural(classified, 'page')} classified${rest}\n${header}${rows.join('')}`;
}
