import { plural } from '../../text/format/figures.js';
import { oneLine } from '../../text/format/printable.js';
import type { DuplicateGroup } from './duplicates.js';

export function* duplicatesText(
  groups: Iterable<DuplicateGroup>,
  threshold: number,
): Generator<string> {
  const pages = new Set<string>();
  let total = 0;
  for (const { urls, similarity } of groups) {
    // Rounded down, so that 1 is never shown for texts that differ.
    const shown = Math.floor(similarity * 1000 + 1e-9) / 1000;
    yield `${plural(urls.length, 'page')}, similarity ${shown}\n`;
    yield `${urls.map((url) => `  ${oneLine(url)}\n`).join('')}\n`;
    for (const url of urls) pages.add(url);
    total++;
  }
  yield total === 0
    ? `No two pages have a similarity of ${threshold} or more\n`
    : `${plural(pages.size, 'page')} in ${plural(total, 'group')}\n`;
}
