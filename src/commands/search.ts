import { categoriesIn } from '../analysis/categories/categories.js';
import { hitsText } from '../analysis/search/report.js';
import { search } from '../analysis/search/search.js';
import { UsageError } from '../errors.js';
import type { Database } from '../store/database.js';
import { withLibrary } from '../terminal/analysis.js';
import { DIR_FLAG, optional, OUTPUT_FLAG, toggle, withDefault } from '../terminal/flags/flags.js';
import { defineTextCommand } from '../terminal/flags/selector-flags.js';
import { text, wholeNumber } from '../terminal/flags/values.js';
import type { Terminal } from '../terminal/terminal.js';
import { jsonOf, toJson } from '../text/format/printable.js';

export const command = defineTextCommand({
  usage: 'QUERY',
  takesWords: true,
  flags: {
    dir: DIR_FLAG,
    limit: withDefault('Hits to show', wholeNumber(1), '10'),
    category: optional('Only pages of this category', text),
    exact: toggle('Only pages with all the words: no corrections, and no near matches'),
    format: OUTPUT_FLAG,
  },
  examples: [
    ['green tea', 'Pages with both words, then near matches'],
    ['how do I brew sencha', 'A question'],
    [`'"green tea" -sencha'`, 'A phrase, and a word to leave out'],
    ['brew* OR steep --format json', 'A prefix or a word, for a script'],
  ],

  async run({ dir, limit, category, format, exact }, terminal, { words }) {
    if (words.length === 0) throw new UsageError('say what to search for');
    // main.ts puts a space before each `-word`, so that yargs does not read it as flags.
    const flagLike = words.find((word) => /^ -[a-z]$/.test(word));
    if (flagLike)
      terminal.warn(
        `"${flagLike.trim()}" is no flag, but leaves out pages with the word "${flagLike.at(-1)}". For the number of hits, use --limit`,
      );
    const hits = await withLibrary(dir, terminal, (db) =>
      search(db, words.join(' '), {
        limit,
        exact,
        category: category && knownCategory(db, category, terminal),
      }),
    );
    if (format === 'jsonl') return terminal.print(jsonOf(hits, format));
    if (format === 'json') return terminal.print([`${toJson(hits)}\n`]);
    if (hits.length === 0) terminal.tell('No page matches.');
    return terminal.print(hitsText(hits, terminal.paintFor('stdout')));
  },
});

/** The category as the library spells it, so that letter case need not be typed right. */
function knownCategory(db: Database, name: string, terminal: Terminal): string {
  const known = categoriesIn(db);
  const folded = known.find((category) => category.toLowerCase() === name.toLowerCase());
  if (!folded) terminal.warn(`no page has the category "${name}"; there are ${known.join(', ')}`);
  return known.includes(name) ? name : (folded ?? name);
}
