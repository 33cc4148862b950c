import { UsageError } from '../../errors.js';
import { pageAt } from '../../analysis/page-at.js';
import { withTitle } from '../../text/bayes/classifier.js';
import type { Example } from '../../text/bayes/train.js';
import { countEach } from '../../group-by.js';
import { plural } from '../../text/format/figures.js';
import { requestUrl } from '../../web/url/url.js';
import { readRows } from './examples-files.js';
import type { Row } from './examples-rows.js';
import { describeFault, seedOrFault } from './seed-url.js';
import { Terminal } from '../terminal.js';

/**
 * The examples in a file or a folder. URLs name pages in the crawl folder `dir`. Labels that differ
 * only in letter case, spacing or a final period are one, spelled as in `earlier` if it is there.
 */
export async function readExamples(
  path: string,
  dir: string,
  terminal: Terminal,
  earlier: readonly Example[] = [],
): Promise<Example[]> {
  function warnOf(rows: readonly Row[], fault: string): void {
    if (rows[0])
      terminal.warn(`${plural(rows.length, 'example')} ${fault}, first at ${rows[0].place}`);
  }
  const all = await readRows(path);
  const garbled = all.find(({ label }) => label.includes('\ufffd'));
  if (garbled) throw new UsageError(`${garbled.place}: the label is not UTF-8. Save it as UTF-8`);
  warnOf(
    all.filter(({ text }) => text.includes('\ufffd')),
    'with bytes that are not UTF-8',
  );
  const unlabelled = all.filter(({ label }) => label === '');
  const labelled = await withPages(
    all.filter(({ label }) => label !== ''),
    dir,
    terminal,
  );
  const rows = labelled.filter(({ text }) => text !== '');
  warnOf(unlabelled, 'left out for want of a label');
  warnOf(
    labelled.filter(({ text }) => text === ''),
    'left out for want of text',
  );
  if (rows.length === 0) throw new UsageError(`${path} holds no examples`);

  const spellings = new Map([...spellingsOf(rows), ...spellingsOf(earlier)]);
  return rows.map(({ label, title = '', text }) => ({
    label: spellings.get(labelKey(label)) ?? label,
    text: withTitle(title, text),
  }));
}

const labelKey = (label: string): string =>
  label.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').replace(/\.$/, '');

/** The commonest spelling of each label, by its key. */
function spellingsOf(examples: readonly Example[]): Map<string, string> {
  const rising = [...countEach(examples.map(({ label }) => label))].sort(([, a], [, b]) => a - b);
  return new Map(rising.map(([label]) => [labelKey(label), label]));
}

/** Fills in the text of each example that has only a URL, from the crawl folder. */
async function withPages(
  rows: readonly Row[],
  dir: string,
  terminal: Terminal,
): Promise<readonly Row[]> {
  const needsPage = ({ text, url }: Row): boolean => text === '' && Boolean(url);
  if (!rows.some(needsPage)) return rows;
  const { withLibrary } = await import('../analysis.js');
  return withLibrary(dir, terminal, (db) =>
    rows.map((row) => {
      if (!needsPage(row)) return row;
      const { place, url: typed = '' } = row;
      const url = seedOrFault(typed);
      if (typeof url === 'string') throw new UsageError(`${place}: ${describeFault(typed, url)}`);
      const page = pageAt(db, requestUrl(url));
      if (page) return { ...row, ...page };
      throw new UsageError(
        `${place}: ${dir} holds no page ${requestUrl(url)}. Crawl it, or name another folder with --dir`,
      );
    }),
  );
}
