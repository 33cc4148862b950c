import { constants, copyFileSync } from 'node:fs';
import { extname, join, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { categoriesIn } from '../analysis/categories/categories.js';
import { isKept } from '../scrape/keep.js';
import { DEVICE, labelFolder } from '../store/file-name.js';
import { leftOut, wholePathOf, type SavedFile } from '../store/saved-pages.js';
import { plural } from '../text/format/figures.js';
import type { Headers } from '../web/http/http.js';
import { offeredName } from '../web/http/offered-name.js';
import { targetOf, withoutQuery } from '../web/url/url.js';
import { withinPages, type ExportJob } from './destination.js';
import { ExportFolder } from './export-folder.js';
import { exportedPages } from './pages.js';
import { storedResponses } from './responses.js';

const MAX_STEM_BYTES = 200;
/** The extensions of media types that servers give to many kinds of file, as they give `text/plain` to CSV. */
const VAGUE = /^\.(?:bin|txt|zip|gz|xls|xml|json)$/;
/** Endings of a URL that say nothing of what it gave: a server's script, or a number. */
const NO_KIND = /^\.(?:php\d?|as[hmp]x?|jspx?|cfm|cgi|pl|do|action|html?|\d+)$/i;

/** Copies saved files into one flat folder, under their own names. */
export async function exportFiles(job: ExportJob): Promise<string> {
  const { db: crawl, to, keep } = job;
  // The last number that was added to each name. Names are compared in lower case, as some disks do.
  const taken = new Map<string, number>();
  const out = new ExportFolder(to, job);
  let count = 0;
  for (const { url, file, bytes, headers } of storedResponses(crawl)) {
    if (file === null) continue;
    const [stem, extension] = ownName(url, JSON.parse(headers) as Headers, extname(file));
    if (!isKept(keep, { url, name: stem + extension })) continue;
    const wanted = folded(stem + extension);
    let [name, number] = [stem + extension, taken.get(wanted) ?? 1];
    while (taken.has(folded(name))) name = `${stem}-${++number}${extension}`;
    taken.set(folded(name), 1).set(wanted, number);
    // A file that is lost has taken its name all the same, so that the others keep theirs.
    if (await copy(job, out, { url, file, bytes }, name)) count++;
  }
  out.close();
  return `Wrote ${plural(count, 'file')} to ${to}`;
}

/** False, with a warning, if the saved file cannot be read. */
async function copy(
  { saved, warn }: ExportJob,
  out: ExportFolder,
  page: Pick<SavedFile, 'url' | 'file' | 'bytes'>,
  name: string,
): Promise<boolean> {
  let source: string;
  try {
    source = wholePathOf(saved, page);
  } catch (error) {
    warn(leftOut(page.url, page.file, error));
    return false;
  }
  await out.write(name, (path) => copyFileSync(source, path, constants.COPYFILE_FICLONE));
  return true;
}

const folded = (name: string): string => name.normalize().toLowerCase();

/**
 * The name that the server offers, or else the URL's, as a plain name on any system.
 *
 * @param byType The extension that its media type calls for.
 */
function ownName(url: string, headers: Headers, byType: string): [stem: string, extension: string] {
  const offered = offeredName(headers);
  const path = offered ?? unescape(withoutQuery(targetOf(url)).replace(/\/+$/, ''));
  const name = path
    .replace(/^.*[/\\]/s, '')
    .replace(/[\p{Cc}\p{Cf}<>:"|?*]/gu, '_')
    .replace(/^[\s.-]+|[\s.]+$/g, '');
  const own = /\.(?:tar\.)?[a-z\d]{1,10}$/i.exec(name)?.[0];
  const keepsOwn =
    own !== undefined &&
    (offered !== undefined ||
      own.toLowerCase().endsWith(byType) ||
      (VAGUE.test(byType) && !NO_KIND.test(own)));
  // With `stream`, the decoder holds back a character that the limit has cut in two.
  const stem = new TextDecoder().decode(
    Buffer.from(keepsOwn ? name.slice(0, -own.length) : name).subarray(0, MAX_STEM_BYTES),
    { stream: true },
  );
  return [DEVICE.test(stem) ? `_${stem}` : stem || 'index', keepsOwn ? own : byType];
}

/** Copies each page that has a category into that category's folder. Returns how many. */
export async function exportCategories(job: ExportJob): Promise<number> {
  const { saved, db: library, to } = job;
  const labels = categoriesIn(library);
  const folders = new Map(labels.map((label) => [label, labelFolder(label, labels)]));
  const out = new ExportFolder(to, job);
  /** The folder that each page has gone to, by the rest of its name. */
  const placed = new Map<string, string>();
  for (const page of exportedPages(library)) {
    const folder = page.category === null ? undefined : folders.get(page.category);
    if (folder === undefined) continue;
    const name = withinPages(saved, page.file);
    if (await copy(job, out, page, join(folder, name))) placed.set(name, folder);
  }
  // A page whose category has changed would otherwise be in both folders.
  out.remove((name) => {
    const [folder, ...rest] = name.split(sep);
    return (placed.get(rest.join(sep)) ?? folder) !== folder;
  });
  out.close();
  return placed.size;
}
