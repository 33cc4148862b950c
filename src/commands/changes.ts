import { withFolder } from '../store/folder.js';
import { defineCommand } from '../terminal/command.js';
import { choice, DIR_FLAG, optional, toggle } from '../terminal/flags/flags.js';
import { moment } from '../terminal/flags/values.js';
import { jsonOf } from '../text/format/printable.js';
import { atomFeed } from '../watch/atom.js';
import { jsonsOf, noticesOf, noticesText, subjectOf, type Notice } from '../watch/notices.js';

export const command = defineCommand({
  flags: {
    dir: DIR_FLAG,
    since: optional(
      'A date such as 2026-03-01 or 2026-03-01T12:00Z, or a time ago such as 7d',
      moment,
    ),
    format: choice('Output', ['text', 'json', 'jsonl', 'atom']),
    records: toggle('The records that are new, changed or gone, in place of the pages'),
    'all-pages': toggle('Also pages that say noindex, and exact copies'),
  },
  examples: [
    ['--since 7d', "The last week's, with diffs"],
    ['--records', 'Record by record, with the fields before and after'],
    ['--format atom > changes.xml', 'As a feed'],
    ['--since 2026-03-01 --format jsonl', 'For a script'],
  ],

  async run({ dir, since, format, records, 'all-pages': allPages }, terminal) {
    const subject = records ? 'records' : 'pages';
    await withFolder(dir, (db) => {
      if (records && subjectOf(db) !== 'records')
        terminal.warn(`${dir} holds no records. Crawl with --select or --pipeline`);
      if (format === 'atom') return terminal.print(atomFeed(db, subject, { since, allPages }));
      const notices = (): Iterable<Notice> => noticesOf(db, subject, { since, allPages });
      if (format !== 'text') return terminal.print(jsonOf(jsonsOf(notices()), format));
      const [first] = notices();
      if (!first) terminal.tell('No changes. "rxcrawl recrawl" looks for them.');
      return terminal.print(noticesText(notices(), subject, terminal.paintFor('stdout')));
    });
  },
});
