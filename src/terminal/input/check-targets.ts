import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  entriesOf,
  filesIn,
  gitIgnoreUnder,
  gitTopOf,
  isHtmlFile,
  isMarkdownFile,
  leftOutOf,
  repositoryOf,
} from '../../check/markdown-files.js';
import { urlIn, type Mount } from '../../check/mounts.js';
import { FatalError, UsageError } from '../../errors.js';
import { storedSeedUrl } from '../../web/http/secret-keeper.js';
import { isSitemapUrl } from '../../web/sitemap/sitemap.js';
import { absoluteUrl } from '../../web/url/url.js';
import { parseSeed, seedOrFault } from './seed-url.js';
import { looksLikePath } from './user-file.js';

export interface Targets {
  /** The targets as a report shows them, without passwords. */
  readonly names: readonly string[];
  readonly seeds: readonly string[];
  readonly mounts: readonly Mount[];
  /** Whether all of them are on disk. */
  readonly areLocal: boolean;
}

/** Reads `URL|FOLDER…`. Every page in a folder is a seed, so those that nothing links to count. */
export async function targetsOf(
  words: readonly string[],
  baseUrl: string | undefined,
): Promise<Targets> {
  const mounts = new Map<string, Mount>();
  const mount = (
    key: string,
    made: Omit<Mount, 'url'>,
    url = `http://folder-${mounts.size}.invalid/`,
  ): Mount => {
    const found = mounts.get(key) ?? { ...made, url: url.replace(/\/?$/, '/') };
    mounts.set(key, found);
    return found;
  };
  const seeds: string[][] = [];

  for (const word of words) {
    if (!isPath(word)) {
      seeds.push([parseSeed(word)]);
      continue;
    }
    const { dir, root, pages, markdown } = filesAt(word);
    if (pages.length > 0) {
      const site = mount(`site ${dir}`, { dir }, baseUrl && absoluteUrl(parseSeed(baseUrl)));
      seeds.push(pages.map((path) => urlIn(site, path)));
    }
    if (markdown.length > 0) {
      const { markdownAsHtml: render } = await import('../../check/markdown.js');
      const top = repositoryOf(root);
      const repository = mount(`forge ${root}`, {
        dir: parse(resolve(root)).root,
        forge: { root, files: new Set(), render, lacks: top ? leftOutOf(top) : undefined },
      });
      for (const path of markdown) repository.forge?.files.add(resolve(path));
      seeds.push(markdown.map((path) => urlIn(repository, path)));
    }
  }
  if (baseUrl && [...mounts.values()].filter(({ forge }) => !forge).length !== 1)
    throw new UsageError('--base-url goes with one folder of HTML');
  const names = words.map((word) =>
    isPath(word) ? word : storedSeedUrl(absoluteUrl(parseSeed(word))),
  );
  return {
    names,
    seeds: seeds.flat(),
    mounts: [...mounts.values()],
    areLocal: words.every(isPath),
  };
}

/** A bare word such as `dist` is more likely a folder that is missing than a host. */
const isPath = (word: string): boolean =>
  looksLikePath(word) ||
  (isMarkdownFile(word) && !word.includes(':') && !/^[\w-]+\.[^/]+\//.test(word)) ||
  (/^[\w-]+(\/.*)?$/.test(word) && typeof seedOrFault(word) === 'string');

interface LocalFiles {
  /** The folder that a link to `/` leads to from the HTML pages. */
  readonly dir: string;
  /** The folder that a link to `/` leads to from the Markdown files. */
  readonly root: string;
  readonly pages: readonly string[];
  readonly markdown: readonly string[];
}

/** The files to check, for a file or a folder that the user named. */
function filesAt(word: string): LocalFiles {
  if (!existsSync(word)) {
    const hint = /^[\w-]+$/.test(word)
      ? `. Build the site first, or for a host of that name, write http://${word}`
      : '';
    throw new UsageError(`cannot read ${word}: there is no such file or folder${hint}`);
  }
  return statSync(word).isDirectory() ? wholeFolder(word) : singleFile(word);
}

/** A report has absolute paths only if the user has given such. */
const namedLike = (word: string, path: string): string =>
  isAbsolute(word) ? resolve(path) : relative('.', path) || '.';

function wholeFolder(word: string): LocalFiles {
  const dir = join(word, '.');
  const tracked = [...filesIn(dir, gitIgnoreUnder(dir))];
  const markdown = tracked.filter(isMarkdownFile).map(linkTarget);
  // HTML in an ignored subfolder, such as a coverage report, does not make a repository a site.
  const isSource =
    markdown.length > 0 &&
    !tracked.some(isHtmlFile) &&
    !entriesOf(dir).some(({ name }) => isHtmlFile(name));
  const pages = isSource ? [] : [...filesIn(dir, () => false)].filter(isHtmlFile);
  if (pages.length + markdown.length === 0)
    throw new FatalError(`nothing to check: ${word} holds no HTML file, and no Markdown`);
  return { dir, root: namedLike(word, repositoryOf(dir) ?? dir), pages, markdown };
}

function singleFile(word: string): LocalFiles {
  const dir = dirname(word);
  if (isMarkdownFile(word)) {
    const isApart = gitTopOf(dir) !== undefined || relative('.', dir).startsWith('..');
    const root = namedLike(word, repositoryOf(dir) ?? (isApart ? dir : '.'));
    return { dir, root, pages: [], markdown: [linkTarget(word)] };
  }
  if (
    isHtmlFile(word) ||
    /\.css$/i.test(word) ||
    isSitemapUrl(pathToFileURL(word).href.replace('file://', 'http://folder.invalid'))
  ) {
    return { dir, root: dir, pages: [word], markdown: [] };
  }
  throw new UsageError(
    `cannot read links from ${word}: check reads HTML, Markdown, CSS and sitemaps. For a list of URLs, use --input`,
  );
}

/** Follows a symbolic link to a Markdown file, since the file's links were written for its real folder. */
function linkTarget(path: string): string {
  if (!lstatSync(path).isSymbolicLink() || !existsSync(path)) return path;
  const target = join(dirname(path), relative(realpathSync(dirname(path)), realpathSync(path)));
  return isMarkdownFile(target) && existsSync(target) ? target : path;
}
