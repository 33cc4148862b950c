import { changeObjects, changesOf, changesText } from '../recrawl/changes.js';
import { withFolder } from '../store/folder.js';
import { defineCommand } from '../terminal/command.js';
import { DIR_FLAG, optional, OUTPUT_FLAG, toggle } from '../terminal/flags/flags.js';
import { moment } from '../terminal/flags/values.js';
import { jsonOf } from '../text/format/printable.js';

export const command = defineCommand({
  flags: {
    dir: DIR_FLAG,
    since: optional(
      'A date such as 2026-03-01 or 2026-03-01T12:00Z, or a time ago such as 7d',
      moment,
    ),
    format: OUTPUT_FLAG,
    'all-pages': toggle('Also pages that say noindex, and exact copies'),
  },
  examples: [
    ['--since 7d', "The last week's, with diffs"],
    ['--since 2026-03-01 --format jsonl', 'For a script'],
  ],

  async run({ dir, since, format, 'all-pages': allPages }, terminal) {
    await withFolder(dir, (db) => {
      const changes = changesOf(db, { since, allPages });
      if (format !== 'text') return terminal.print(jsonOf(changeObjects(changes), format));
      const [first] = changesOf(db, { since, allPages });
      if (!first) terminal.tell('No changes. "rxcrawl recrawl" looks for them.');
      return terminal.print(changesText(changes, terminal.paintFor('stdout')));
    });
  },
});
