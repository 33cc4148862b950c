import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { pageAt } from '../../analysis/page-at.js';
import { codeOf, messageOf, UsageError } from '../../errors.js';
import { countEach } from '../../group-by.js';
import { withTitle } from '../../text/bayes/classifier.js';
import type { Example } from '../../text/bayes/train.js';
import { plural } from '../../text/format/figures.js';
import { startsLikeHtml } from '../../web/http/content-type.js';
import { decodeText } from '../../web/http/decode.js';
import { requestUrl } from '../../web/url/url.js';
import type { Terminal } from '../terminal.js';
import { rowsOf, type Row } from './examples-rows.js';
import { describeFault, seedOrFault } from './seed-url.js';
import { readUserFile, unreadable } from './user-file.js';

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

const MAX_MEGABYTES = 256;
const GZIP = Buffer.of(0x1f, 0x8b);
/** What file managers and archivers leave behind. */
const LITTER = /^(\.|__MACOSX$|thumbs\.db$|desktop\.ini$)|~$/i;

/** The rows of a file of examples, or a row for each file in a folder's sub-folders. */
async function readRows(path: string): Promise<Row[]> {
  if (isFolder(path)) return folderRows(path);
  const text = decodeText(unpacked(path));
  if (text.includes('\0')) throw new UsageError(`${path} is not text. Save it as UTF-8 CSV`);
  return rowsOf(text, path);
}

async function folderRows(path: string): Promise<Row[]> {
  const { mainText } = await import('../../text/main-text/index.js');
  const labels = namesIn(path).filter((name) => isFolder(join(path, name)));
  if (labels.length === 0) {
    throw new UsageError(
      `${path} has no sub-folders. Give each label one, with its examples in it`,
    );
  }
  return labels.flatMap((label) =>
    filesIn(join(path, label)).map((place): Row => {
      const bytes = unpacked(place);
      const isHtml = /\.x?html?(\.gz)?$/i.test(place) || startsLikeHtml(bytes);
      const content = decodeText(bytes, isHtml ? { contentType: 'text/html' } : {});
      if (content.includes('\0') || content.startsWith('%PDF-')) return { place, label, text: '' };
      try {
        const { title, text } = isHtml ? mainText(content) : { title: '', text: content.trim() };
        return { place, label, title, text };
      } catch (error) {
        throw new UsageError(`${place}: ${messageOf(error)}`);
      }
    }),
  );
}

const filesIn = (folder: string): string[] =>
  namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    return isFolder(path) ? filesIn(path) : [path];
  });

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => !LITTER.test(name))
      .sort();
  } catch (error) {
    throw unreadable(folder, error);
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw unreadable(path, error);
  }
}

function unpacked(path: string): Buffer {
  const maxOutputLength = MAX_MEGABYTES * 2 ** 20;
  const tooLarge = (): UsageError => new UsageError(`${path} holds over ${MAX_MEGABYTES} MB`);
  if (statSync(path).size > maxOutputLength) throw tooLarge();
  const bytes = readUserFile(path);
  try {
    return bytes.subarray(0, 2).equals(GZIP) ? gunzipSync(bytes, { maxOutputLength }) : bytes;
  } catch (error) {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : unreadable(path, error);
  }
}
