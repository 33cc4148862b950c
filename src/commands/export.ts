import { FatalError, UsageError } from '../errors.js';
import { STDOUT } from '../export/destination.js';
import { EXPORTS, recordsAs, TABLE_FORMATS, type ExportFormat } from '../export/formats.js';
import { settingsOf } from '../pipeline/settings.js';
import { rerunOnSaved } from '../replay/replay.js';
import { Scraper } from '../scrape/select.js';
import type { Database } from '../store/database.js';
import { holdsCrawl, withFolder } from '../store/folder.js';
import { isPrivate } from '../store/owner-only.js';
import { savedPagesOf } from '../store/saved-pages.js';
import { withLibrary } from '../terminal/analysis.js';
import { choosePipeline } from '../terminal/crawl-pipeline.js';
import { PIPELINE_FLAG, SELECT_FLAGS } from '../terminal/flags/crawl-flags.js';
import {
  choice,
  DIR_FLAG,
  optional,
  repeated,
  toggle,
  withDefault,
} from '../terminal/flags/flags.js';
import { defineTextCommand } from '../terminal/flags/selector-flags.js';
import { storedFlags } from '../terminal/flags/stored-flags.js';
import { moment, pattern, text, wholeNumber } from '../terminal/flags/values.js';
import { checkDestination, formatsFor, writerTo } from '../terminal/output/export-target.js';
import { spreadsheetWriter } from '../terminal/output/spreadsheet.js';
import { CHUNK_SIZE } from '../text/corpus/chunks.js';
import { plural } from '../text/format/figures.js';
import { oneLine } from '../text/format/printable.js';

export const command = defineTextCommand({
  flags: {
    dir: DIR_FLAG,
    format: choice('Format', Object.keys(EXPORTS) as [ExportFormat, ...ExportFormat[]]),
    to: optional('The file or folder to write; a one-file format goes to stdout without it', text),
    records: toggle("The records that the crawl's --select or pipeline made"),
    pipeline: PIPELINE_FLAG,
    ...SELECT_FLAGS,
    keep: repeated('For records and files: only URLs that match', pattern),
    since: optional(
      'Only pages that are new or changed since a date, or a time ago such as 7d',
      moment,
    ),
    'chunk-size': withDefault(
      'The most characters in a chunk',
      wholeNumber(20),
      String(CHUNK_SIZE),
    ),
    'all-pages': toggle('Keep in a corpus the pages that say noindex, and exact copies'),
    excel: toggle('Write CSV for Excel: with a byte order mark, and long cells cut'),
    force: toggle('Overwrite files in the folder that no export wrote'),
  },
  examples: [
    ['> pages.jsonl', "Each page's main text and facts"],
    ['--records --format csv --to items.csv', 'What the crawl scraped'],
    ['--each li --select name=h2', 'Scrape the saved pages'],
    ['--records --pipeline shop.ts', 'Run a pipeline over them'],
    ['--format markdown --to notes', 'A Markdown file a page'],
    ['--format chunks --since 7d', 'Fresh pieces for an index'],
    ['--format files --to downloads', 'Files under their own names'],
    ['--format mirror --to site', 'A copy that browses from disk'],
    ['--format warc --to site.warc.gz', 'A web archive'],
  ],

  async run(flags, terminal, { texts }) {
    const { dir, to = STDOUT, since, keep, force, excel } = flags;
    const format = (texts.format ? undefined : formatsFor(to)[0]) ?? flags.format;
    if (/\.(csv|jsonl?|xml|warc|gz|md|txt)$/i.test(dir) && !holdsCrawl(dir)) {
      throw new UsageError(`-o names the crawl folder to read. To write ${dir}, use --to ${dir}`);
    }
    if (to !== STDOUT) checkDestination(dir, to, format, terminal);

    const scraper = Scraper.of(flags);
    const { file } = await choosePipeline(texts, terminal);
    const isRecords = flags.records || scraper !== undefined || file !== undefined;
    const table = TABLE_FORMATS.find((each) => each === format);
    if (since !== undefined && (isRecords || !(table || format === 'chunks'))) {
      throw new UsageError('--since goes with pages as jsonl, json, csv or chunks');
    }
    if (keep.length > 0 && !isRecords && format !== 'files') {
      throw new UsageError('--keep goes with --records, --select or --format files');
    }
    if (isRecords && !table)
      throw new UsageError(`records come as jsonl, json or csv, not as ${format}`);
    const onFailure = (url: string, message: string): void =>
      terminal.warn(`left out ${url}: ${message}`);
    const rerun = file && (await rerunOnSaved(dir, file.operator, onFailure));
    if (rerun && rerun.failed > 0 && rerun.records.length === 0)
      throw new FatalError(
        `${file.path} gave no record, and failed on ${plural(rerun.failed, 'page')}`,
      );
    const { library, isFolder, isPacked, write } =
      isRecords && table ? recordsAs(table, scraper, rerun?.records) : EXPORTS[format];
    if (isFolder && to === STDOUT)
      throw new UsageError('this format is a folder: name it with --to');
    if (isPacked && to === STDOUT && terminal.io.stdout.isTTY) {
      throw new UsageError('a WARC file is binary: name it with --to, or redirect the output');
    }

    const { warn } = terminal;
    const stored = storedFlags(dir);
    if (format === 'mirror' && !stored.assets)
      warn('this crawl has no images, styles or scripts. To get them, crawl again with --assets');
    function run(db: Database): ReturnType<typeof write> {
      const schema = library ? 'crawl' : 'main';
      const privacy = { isPrivate: isPrivate(db, schema) };
      return write({
        db,
        saved: savedPagesOf(dir, db, schema),
        to,
        since,
        chunkSize: flags['chunk-size'],
        keep,
        allPages: flags['all-pages'],
        onCorpus: (leftOut) => terminal.tell(...leftOutLines(leftOut)),
        stripParam: settingsOf({ stripParams: stored['strip-param']?.map(pattern) }).stripParam,
        force,
        ...privacy,
        write: writerTo(to, { ...privacy, isPacked }, terminal),
        csvRow: spreadsheetWriter(terminal, { to, excel }),
        warn,
      });
    }
    const result = await (library
      ? withLibrary(dir, terminal, run, library)
      : withFolder(dir, run));
    scraper?.unmatched.forEach(warn);
    if (to === STDOUT) return;
    const pages = typeof result === 'number' ? `${plural(result, 'page')} to ` : '';
    terminal.tell(oneLine(typeof result === 'string' ? result : `Wrote ${pages}${to}`));
  },
});

function leftOutLines({ hidden, copies }: { hidden: number; copies: number }): string[] {
  const parts = [
    hidden > 0 && `${plural(hidden, 'page')} marked noindex`,
    copies > 0 && `${plural(copies, 'page')} whose text is exactly another's`,
  ].filter(Boolean);
  return parts.length > 0 ? [`Left out ${parts.join(', and ')}; --all-pages keeps them`] : [];
}
