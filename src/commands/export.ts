import { UsageError } from '../errors.js';
import { Scraper } from '../scrape/select.js';
import { holdsCrawl, readFolder } from '../store/folder.js';
import { isPrivate } from '../store/owner-only.js';
import { refuseWords, type Command } from '../terminal/command.js';
import { SELECT_FLAGS } from '../terminal/flags/crawl-flags.js';
import {
  choice,
  DIR_FLAG,
  optional,
  repeated,
  toggle,
  valuesOf,
  withDefault,
} from '../terminal/flags/flags.js';
import { withSelectorFlags } from '../terminal/flags/selector-flags.js';
import { moment, pattern, text, wholeNumber } from '../terminal/flags/values.js';
import {
  checkDestination,
  explainForeignFiles,
  formatsFor,
} from '../terminal/output/export-target.js';
import { exportRecords, EXPORTS, type ExportFormat } from '../terminal/output/exports.js';
import type { TableFormat } from '../terminal/output/spreadsheet.js';
import { CHUNK_SIZE } from '../text/corpus/chunks.js';
import { plural } from '../text/format/figures.js';
import { oneLine } from '../text/format/printable.js';

const FLAGS = {
  dir: DIR_FLAG,
  format: choice('Format', Object.keys(EXPORTS) as [ExportFormat, ...ExportFormat[]]),
  to: optional('The file or folder to write; a one-file format goes to stdout without it', text),
  records: toggle("The records that the crawl's --select made"),
  ...SELECT_FLAGS,
  keep: repeated('For records and files: only URLs that match', pattern),
  since: optional(
    'Only pages that are new or changed since a date, or a time ago such as 7d',
    moment,
  ),
  'chunk-size': withDefault('The most characters in a chunk', wholeNumber(20), String(CHUNK_SIZE)),
  excel: toggle('Write CSV for Excel: with a byte order mark, and long cells cut'),
  force: toggle('Overwrite files in the folder that no export wrote'),
};

const isTable = (format: ExportFormat): format is TableFormat =>
  ['jsonl', 'json', 'csv'].includes(format);

export const command: Command = withSelectorFlags({
  usage: '[options]',
  flags: FLAGS,
  examples: [
    ['> pages.jsonl', "Each page's main text and facts"],
    ['--records --format csv --to items.csv', 'What the crawl scraped'],
    ['--each li --select name=h2', 'Scrape the saved pages'],
    ['--format markdown --to notes', 'A Markdown file a page'],
    ['--format chunks --since 7d', 'Fresh pieces for an index'],
    ['--format files --to downloads', 'Files under their own names'],
    ['--format mirror --to site', 'A copy that browses from disk'],
    ['--format warc --to site.warc.gz', 'A web archive'],
  ],

  async run(given) {
    refuseWords(given);
    const flags = valuesOf(FLAGS, given.texts);
    const { dir } = flags;
    const to = flags.to === '-' ? undefined : flags.to;
    const format = (given.texts.format ? undefined : formatsFor(to ?? '')[0]) ?? flags.format;
    if (/\.(csv|jsonl?|xml|warc|gz|md|txt)$/i.test(dir) && !holdsCrawl(dir)) {
      throw new UsageError(`-o names the crawl folder to read. To write ${dir}, use --to ${dir}`);
    }
    if (to !== undefined) checkDestination(dir, to, format);

    const scraper = Scraper.of(flags);
    const isRecords = flags.records || scraper !== undefined;
    if (flags.since !== undefined && (isRecords || !(isTable(format) || format === 'chunks'))) {
      throw new UsageError('--since goes with pages as jsonl, json, csv or chunks');
    }
    if (flags.keep.length > 0 && !isRecords && format !== 'files') {
      throw new UsageError('--keep goes with --records, --select or --format files');
    }
    if (isRecords && !isTable(format))
      throw new UsageError(`records come as jsonl, json or csv, not as ${format}`);

    const request = {
      ...flags,
      to,
      isPrivate: holdsCrawl(dir) && readFolder(dir, (db) => isPrivate(db, 'main')),
    };
    const result =
      isRecords && isTable(format)
        ? await exportRecords(request, format, scraper)
        : await EXPORTS[format](request).catch(explainForeignFiles);
    if (to === undefined) return;
    const pages = typeof result === 'number' ? `${plural(result, 'page')} to ` : '';
    process.stderr.write(
      `${oneLine(typeof result === 'string' ? result : `Wrote ${pages}${to}`)}\n`,
    );
  },
});
