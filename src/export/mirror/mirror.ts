import { isUtf8 } from 'node:buffer';
import { accessSync, constants, copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { FatalError } from '../../errors.js';
import { isWhole, leftOut, pathOf, wholePathOf } from '../../store/saved-pages.js';
import { storedSeeds } from '../../store/seeds.js';
import { markup } from '../../text/format/markup.js';
import { isHtml } from '../../web/http/content-type.js';
import { decodeAs, encodingOf } from '../../web/http/decode.js';
import { baseOf } from '../../web/url/resolve.js';
import { pageUrl, parseUrl, requestUrl } from '../../web/url/url.js';
import { withinPages, type ExportJob } from '../destination.js';
import { ExportFolder } from '../export-folder.js';
import { localCopyOf, savedFiles, type LocalCopy, type MirroredFile } from '../responses.js';
import { snapshotOf } from '../snapshot.js';
import { rewriteHtml } from './rewrite-html.js';
import { rewriteCss, type Localise } from './rewrite.js';

/** A file on disk has no header to name its encoding, and a byte order mark outranks any declaration in it. */
const BOM = '\ufeff';
const SCRIPT = /^(text|application)\/(x-)?(java|ecma)script$/;
const CACHED_URLS = 20_000;
/** The mirror's index, named as a saved file would be, so that its links are made like any page's. */
const INDEX = 'pages/index.html';
const INDEX_HEAD =
  '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Mirror</title>\n<h1>Mirror</h1>\n<ul>\n';

/** Writes a copy of the saved files that browses from disk. Returns how many. */
export async function exportMirror(job: ExportJob): Promise<number> {
  const { saved, db: crawl, to, stripParam, warn } = job;
  const known = new Map<string, LocalCopy | undefined>();
  /** A style sheet or script that names no encoding has that of the page that loads it. This holds those that are not UTF-8. */
  const inherited = new Map<string, string>();

  function find(url: string): LocalCopy | undefined {
    if (known.has(url)) return known.get(url);
    if (known.size >= CACHED_URLS) known.clear();
    const found = localCopyOf(crawl, url, stripParam);
    known.set(url, found && isWhole(saved, found) ? found : undefined);
    return known.get(url);
  }

  function linksFrom(file: string, encoding: string): Localise {
    const paths = new Map<string, string>();
    return (url) => {
      const found = find(pageUrl(url, true)) ?? find(requestUrl(url));
      if (found === undefined) return undefined;
      if (encoding !== 'UTF-8' && /\.(css|js)$/.test(found.file))
        inherited.set(found.file, encoding);
      if (!paths.has(found.file)) paths.set(found.file, hrefBetween(file, found.file));
      // As in a browser, the fragment of a redirect takes the place of the link's.
      return paths.get(found.file)! + (found.fragment || (/#.*/.exec(url.href)?.[0] ?? ''));
    };
  }

  /** The text of a file's copy; undefined if its bytes will do. */
  function textOf(source: MirroredFile): string | undefined {
    const { url, file, mediaType, contentType, isRendered, refreshesTo } = source;
    const path = wholePathOf(saved, source);
    const isScript = SCRIPT.test(mediaType);
    if (!isHtml(mediaType) && mediaType !== 'text/css' && !isScript) {
      accessSync(path, constants.R_OK);
      return undefined;
    }
    const bytes = readFileSync(path);
    const defaultEncoding = (!isUtf8(bytes) && inherited.get(file)) || saved.defaultEncoding;
    const encoding = encodingOf(bytes, { contentType, defaultEncoding });
    if (isScript) return encoding === 'UTF-8' ? undefined : decodeAs(bytes, encoding);

    const text = decodeAs(bytes, encoding);
    const localise = linksFrom(file, encoding);
    if (!isHtml(mediaType)) return rewriteCss(text, baseOf(url, undefined, 'UTF-8'), localise);
    const xml = mediaType !== 'text/html';
    const page = isRendered ? snapshotOf(text, xml) : text;
    const refresh =
      refreshesTo && !xml
        ? markup`<meta http-equiv="refresh" content="0; url=${refreshesTo}">`.html
        : '';
    return rewriteHtml(page + refresh, {
      url,
      encoding,
      xml,
      hasRoutes: !!isRendered,
      self: hrefBetween(file, file),
      localise,
    });
  }

  const out = new ExportFolder(to, job);
  let count = 0;
  for (const page of savedFiles(crawl)) {
    let text: string | undefined;
    try {
      text = textOf(page);
    } catch (error) {
      if (error instanceof FatalError) throw error;
      warn(leftOut(page.url, page.file, error));
      continue;
    }
    await out.write(withinPages(saved, page.file), (path) =>
      text === undefined
        ? copyFileSync(pathOf(saved, page.file), path, constants.COPYFILE_FICLONE)
        : writeFileSync(path, BOM + text),
    );
    count++;
  }
  const index = indexOf(storedSeeds(crawl), linksFrom(INDEX, 'UTF-8'));
  await out.write('index.html', (path) => writeFile(path, index));
  out.close();
  return count;
}

const hrefBetween = (from: string, to: string): string =>
  posix
    .relative(`/${posix.dirname(from)}`, `/${to}`)
    .replace(/[^\w.~+/-]+/g, (run) => encodeURIComponent(run));

/** Lists the seeds, and goes straight on to the only one. */
function* indexOf(seeds: Iterable<string>, localise: Localise): Iterable<string> {
  yield INDEX_HEAD;
  // The target of a seed's redirect is stored as a seed too, and must not be listed twice.
  const listed = new Set<string>();
  let local: string | undefined;
  for (const seed of seeds) {
    const url = parseUrl(seed);
    local = url && localise(url);
    const target = local?.replace(/#.*/, '') ?? seed;
    if (listed.has(target)) continue;
    listed.add(target);
    const item =
      local === undefined ? `${seed} (not saved)` : markup`<a href="${local}">${seed}</a>`;
    yield markup`<li>${item}</li>\n`.html;
  }
  yield '</ul>\n';
  if (listed.size === 1 && local !== undefined) {
    yield markup`<meta http-equiv="refresh" content="0; url=${local}">\n`.html;
  }
}
