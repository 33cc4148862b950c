import { runInterruptibly } from '../interruption.js';
import { duplicateGroups } from '../analysis/duplicates/duplicates.js';
import { duplicatesText } from '../analysis/duplicates/report.js';
import { withLibrary } from '../terminal/analysis.js';
import { refuseWords, type Command } from '../terminal/command.js';
import { DIR_FLAG, valuesOf, withDefault, OUTPUT_FLAG } from '../terminal/flags/flags.js';
import { withSelectorFlags } from '../terminal/flags/selector-flags.js';
import { print } from '../terminal/output/stdout.js';
import { jsonOf } from '../text/format/printable.js';
import { checkedThreshold, DEFAULT_THRESHOLD } from '../text/similarity/shingles.js';

const FLAGS = {
  dir: DIR_FLAG,
  threshold: withDefault(
    'Least similarity of two main texts, from 0.5 to 1',
    checkedThreshold,
    String(DEFAULT_THRESHOLD),
  ),
  format: OUTPUT_FLAG,
};

export const command: Command = withSelectorFlags({
  usage: '[options]',
  flags: FLAGS,
  examples: [
    ['', 'Copies and near copies in ./crawl'],
    ['--threshold 0.7 --format json', 'Looser matches, for a script'],
  ],

  async run(given) {
    refuseWords(given);
    const { dir, threshold, format } = valuesOf(FLAGS, given.texts);
    const groups = await withLibrary(dir, (db) => runInterruptibly(duplicateGroups(db, threshold)));
    await print(format === 'text' ? duplicatesText(groups, threshold) : jsonOf(groups, format));
  },
});
