import { changeObjects, changesSince, changesText } from '../recrawl/changes.js';
import { withFolder } from '../store/folder.js';
import { refuseWords, type Command } from '../terminal/command.js';
import { DIR_FLAG, optional, valuesOf, OUTPUT_FLAG } from '../terminal/flags/flags.js';
import { moment } from '../terminal/flags/values.js';
import { paintFor } from '../terminal/output/messages.js';
import { print } from '../terminal/output/stdout.js';
import { jsonOf } from '../text/format/printable.js';

const FLAGS = {
  dir: DIR_FLAG,
  since: optional(
    'A date such as 2026-03-01 or 2026-03-01T12:00Z, or a time ago such as 7d',
    moment,
  ),
  format: OUTPUT_FLAG,
};

export const command: Command = {
  usage: '[options]',
  flags: FLAGS,
  examples: [
    ['--since 7d', "The last week's, with diffs"],
    ['--since 2026-03-01 --format jsonl', 'For a script'],
  ],

  async run(given) {
    refuseWords(given);
    const { dir, since = 0, format } = valuesOf(FLAGS, given.texts);
    await withFolder(dir, (db) => {
      const changes = changesSince(db, since);
      if (format !== 'text') return print(jsonOf(changeObjects(changes), format));
      const [first] = changesSince(db, since);
      if (!first) process.stderr.write('No changes. "rxcrawl recrawl" looks for them.\n');
      return print(changesText(changes, paintFor(process.stdout)));
    });
  },
};
