import { UsageError } from '../errors.js';
import { categoriesIn } from '../analysis/categories/categories.js';
import { hitsText } from '../analysis/search/report.js';
import { search } from '../analysis/search/search.js';
import type { Database } from '../store/database.js';
import { withLibrary } from '../terminal/analysis.js';
import type { Command } from '../terminal/command.js';
import {
  DIR_FLAG,
  optional,
  toggle,
  valuesOf,
  withDefault,
  OUTPUT_FLAG,
} from '../terminal/flags/flags.js';
import { withSelectorFlags } from '../terminal/flags/selector-flags.js';
import { text, wholeNumber } from '../terminal/flags/values.js';
import { paintFor, warn } from '../terminal/output/messages.js';
import { print } from '../terminal/output/stdout.js';
import { jsonOf, toJson } from '../text/format/printable.js';

const FLAGS = {
  dir: DIR_FLAG,
  limit: withDefault('Hits to show', wholeNumber(1), '10'),
  category: optional('Only pages of this category', text),
  near: toggle('With JSON, also near matches and corrections'),
  format: OUTPUT_FLAG,
};

export const command: Command = withSelectorFlags({
  usage: 'QUERY [options]',
  flags: FLAGS,
  examples: [
    ['green tea', 'Pages with both words, then near matches'],
    ['how do I brew sencha', 'A question'],
    [`'"green tea" -sencha'`, 'A phrase, and a word to leave out'],
    ['brew* OR steep --format json', 'A prefix or a word, for a script'],
  ],

  async run({ words, texts }) {
    const { dir, limit, category, format, near } = valuesOf(FLAGS, texts);
    if (words.length === 0) throw new UsageError('say what to search for');
    // cli.ts puts a space before each `-word`, so that yargs does not read it as flags.
    const flagLike = words.find((word) => /^ -[a-z]$/.test(word));
    if (flagLike)
      warn(
        `"${flagLike.trim()}" is no flag, but leaves out pages with the word "${flagLike.at(-1)}". For the number of hits, use --limit`,
      );
    const hits = await withLibrary(dir, (db) =>
      search(db, words.join(' '), {
        limit,
        exact: !near && format !== 'text',
        category: category && knownCategory(db, category),
      }),
    );
    if (format === 'jsonl') return print(jsonOf(hits, format));
    if (format === 'json') return print([`${toJson(hits)}\n`]);
    if (hits.length === 0) process.stderr.write('No page matches.\n');
    return print(hitsText(hits, paintFor(process.stdout)));
  },
});

/** The category as the library spells it, so that letter case need not be typed right. */
function knownCategory(db: Database, name: string): string {
  const known = categoriesIn(db);
  const folded = known.find((category) => category.toLowerCase() === name.toLowerCase());
  if (!folded) warn(`no page has the category "${name}"; there are ${known.join(', ')}`);
  return known.includes(name) ? name : (folded ?? name);
}
