import { hash } from 'node:crypto';
import {
  existsSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, extname, join, relative } from 'node:path';
import { codeOf } from '../errors.js';
import { isGone } from '../frontier/rules/copy.js';
import { mimeTypes } from '../on-demand.cjs';
import type { Database } from '../store/database.js';
import { fileNameOf } from '../store/file-name.js';
import { FORWARDS_TO } from '../store/saved-pages.js';
import { markdownIn } from '../text/corpus/sections.js';
import { count, plural } from '../text/format/figures.js';
import { toJson } from '../text/format/printable.js';
import { isPageStatus } from '../web/http/http.js';
import { normalizeEscapes, originOf, parseUrl } from '../web/url/url.js';
import { withinPages, type ExportJob } from './destination.js';
import { ExportFolder } from './export-folder.js';
import { markdownPages, recordOf } from './pages.js';

const FRONT_MATTER = [
  'url',
  'title',
  'description',
  'language',
  'category',
  'duplicateOf',
  'fetchedAt',
];
/** Matches the front matter that this export writes, and captures its quoted URL. */
const OWN_HEAD =
  /^---\nurl: ("https?:[^"\\\n]*(?:\\["\\][^"\\\n]*)*")\n(?:\w+: [^\n]*\n)*fetchedAt: ".*"\n---\n/;

/** Brings a folder of Markdown files in step with the pages. Returns a line on what that took. */
export async function exportMarkdown(job: ExportJob): Promise<string> {
  const { saved, db: library, to } = job;
  const recognises = (path: string): boolean => isUntouched(readFileSync(path, 'utf8'));
  const out = new ExportFolder(to, job, recognises);
  const current = new Set<string>();
  const leftOut = new Set<string>();
  let written = 0;
  for await (const [page, blocks] of markdownPages(job, (url) => leftOut.add(url))) {
    const record = recordOf(page);
    // A JSON value is a YAML value too.
    const head = FRONT_MATTER.filter((name) => record[name]).map(
      (name) => `${name}: ${toJson(record[name])}\n`,
    );
    const unsealed = `---\n${head.join('')}---\n\n${markdownIn(blocks).trimEnd()}\n`;
    const content = unsealed.replace(/^(?=fetchedAt: )/m, `checksum: "${checksumOf(unsealed)}"\n`);
    const name = markdownName(withinPages(saved, page.file));
    const path = join(to, name);
    current.add(path);
    const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
    if (isFile && undated(readFileSync(path, 'utf8')) === undated(content)) {
      out.keep(name);
      continue;
    }
    await out.write(name, (temp) => writeFileSync(temp, content));
    written++;
  }
  const removed = removeGone(library, to, current, leftOut);
  out.close();
  const more = [
    [current.size - written, 'unchanged'],
    [removed, 'removed'],
  ] as const;
  return [
    `Wrote ${plural(written, 'page')} to ${to}`,
    ...more.filter(([number]) => number > 0).map(([number, what]) => `${count(number)} ${what}`),
  ].join(', ');
}

/** `a.html` becomes `a.md`. Any other name gets `~.md` added, so that `a` and `a.html` do not collide. */
const markdownName = (file: string): string =>
  file.replace(/\.html$|$/, (end) => (end ? '.md' : '~.md'));

/** A file without its date, since a page that was only fetched again counts as unchanged. */
const undated = (content: string): string =>
  content.replace(/^(?:checksum: .*\n)?fetchedAt: .*$/m, '');

const checksumOf = (content: string): string => hash('sha256', undated(content)).slice(0, 12);

/** Whether a file is as an export wrote it. Those of early releases have no checksum to tell of an edit. */
function isUntouched(content: string): boolean {
  const head = OWN_HEAD.exec(content)?.[0];
  const checksum = head && /^checksum: "(\w+)"$/m.exec(head)?.[1];
  return !!head && (!checksum || checksum === checksumOf(content));
}

/** Removes the files of pages that are gone or left out, and the folders that this leaves empty. */
function removeGone(
  library: Database,
  to: string,
  current: ReadonlySet<string>,
  leftOut: ReadonlySet<string>,
): number {
  const hosts = new Set(
    [
      ...library.values<string>(
        `SELECT min(url) FROM crawl.urls WHERE state = 'fetched' GROUP BY host`,
      ),
    ].map((url) => join(to, dirname(fileNameOf(`${originOf(url)}/`, 'text/html')))),
  );
  const leftOver = [...hosts]
    .filter((host) => existsSync(host))
    .flatMap((host) => filesIn(host))
    .flatMap((path) => {
      const url = current.has(path) ? undefined : urlOfOwnFile(to, path);
      return url === undefined ? [] : [{ path, url }];
    });
  const gone = [...goneAmong(library, leftOver), ...leftOver.filter(({ url }) => leftOut.has(url))];
  for (const { path } of gone) {
    rmSync(path);
    try {
      for (let folder = dirname(path); relative(to, folder) !== ''; folder = dirname(folder))
        rmdirSync(folder);
    } catch (error) {
      if (!['ENOTEMPTY', 'EEXIST'].includes(codeOf(error) ?? '')) throw error;
    }
  }
  return gone.length;
}

const filesIn = (folder: string): string[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesIn(path) : entry.isFile() ? [path] : [];
  });

/** A file is one of ours if it has our front matter, and the very name that we give the URL there. */
function urlOfOwnFile(to: string, path: string): string | undefined {
  const content = path.endsWith('.md') ? readFileSync(path, 'utf8') : '';
  const quoted = isUntouched(content) ? OWN_HEAD.exec(content)?.[1] : undefined;
  const url = quoted && parseUrl(JSON.parse(quoted) as string)?.href;
  const type = path.endsWith('~.md') && mimeTypes().lookup(extname(path.slice(0, -'~.md'.length)));
  const types = ['text/html', ...(type ? [type] : [])];
  return url && types.some((each) => join(to, markdownName(fileNameOf(url, each))) === path)
    ? url
    : undefined;
}

/** A URL is `unanswered` if the crawl has it but could not read it, and `unknown` if the crawl never met it. */
type Fate = 'there' | 'gone' | 'unanswered' | 'unknown';

function fateOf(library: Database, url: string): Fate {
  const known = library.get<{ status: number | null; target: string | null }>(
    `SELECT status, ${FORWARDS_TO} AS target FROM crawl.urls WHERE coalesce(key, url) = ?`,
    normalizeEscapes(url),
  );
  if (!known) return 'unknown';
  const status = known.status ?? 0;
  if (isPageStatus(status)) return known.target === null ? 'there' : 'gone';
  return isGone(status) ? 'gone' : 'unanswered';
}

/**
 * Of the pages of an earlier export, those that the crawl shows to be gone. A crawl that was made
 * afresh has never heard of a page that nothing links to any more. That proves nothing if the crawl
 * is unfinished, or has parked or could not read one of the other pages, which may hold the link.
 */
function goneAmong<Page extends { readonly url: string }>(
  library: Database,
  pages: readonly Page[],
): Page[] {
  const prefixes = [...library.values<string>('SELECT url FROM crawl.roots')].map(
    (root) => new URL('.', root).href,
  );
  const isBelowSeed = ({ url }: Page): boolean => prefixes.some((each) => url.startsWith(each));
  const fates = pages.map(({ url }) => fateOf(library, url));
  const isThorough =
    library.value(`SELECT 1 FROM crawl.urls WHERE todo IS NOT NULL OR reason = 'barren'`) ===
      undefined && !pages.some((page, at) => fates[at] === 'unanswered' && isBelowSeed(page));
  return pages.filter(
    (page, at) =>
      fates[at] === 'gone' || (fates[at] === 'unknown' && isThorough && isBelowSeed(page)),
  );
}
