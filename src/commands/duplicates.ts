import { duplicateGroups, duplicatesText } from '../analysis/duplicates/duplicates.js';
import { runInterruptibly } from '../interruption.js';
import { withLibrary } from '../terminal/analysis.js';
import { DIR_FLAG, OUTPUT_FLAG, withDefault } from '../terminal/flags/flags.js';
import { defineTextCommand } from '../terminal/flags/selector-flags.js';
import { jsonOf } from '../text/format/printable.js';
import { checkedThreshold, DEFAULT_THRESHOLD } from '../text/similarity/shingles.js';

export const command = defineTextCommand({
  flags: {
    dir: DIR_FLAG,
    threshold: withDefault(
      'Least similarity of two main texts, from 0.5 to 1',
      checkedThreshold,
      String(DEFAULT_THRESHOLD),
    ),
    format: OUTPUT_FLAG,
  },
  examples: [
    ['', 'Copies and near copies in ./crawl'],
    ['--threshold 0.7 --format json', 'Looser matches, for a script'],
  ],

  async run({ dir, threshold, format }, terminal) {
    const groups = await withLibrary(dir, terminal, (db) =>
      runInterruptibly(duplicateGroups(db, threshold)),
    );
    await terminal.print(
      format === 'text' ? duplicatesText(groups, threshold) : jsonOf(groups, format),
    );
  },
});
