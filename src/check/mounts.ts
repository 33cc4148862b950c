import { isAbsolute, relative, resolve, sep, join } from 'node:path';
import { unescape } from 'node:querystring';
import { siteOf } from '../web/url/scope.js';
import { normalizeEscapes, targetOf } from '../web/url/url.js';
import { isMarkdownFile, upToRepository } from './markdown-files.js';
import type { CheckedLink } from './result.js';

/** A folder on disk that the check reads as if it were served at `url`, which ends in a slash. */
export interface Mount {
  readonly dir: string;
  readonly url: string;
  /** Set for Markdown. Its links may lead out of any folder, so `dir` is then the root of the disk. */
  readonly forge?: Forge;
}

/** How Markdown is read: as a forge, a site such as GitHub or GitLab, shows a repository's files. */
interface Forge {
  /** The folder that `/` stands for, as the user would name it. */
  readonly root: string;
  /** The files whose links are checked. Of other Markdown, only the anchors are read. */
  readonly files: Set<string>;
  readonly render: (source: string, root: string | undefined, isMdx: boolean) => string;
}

export const pathOf = (url: string): string =>
  normalizeEscapes(targetOf(url).split('?', 1)[0] ?? '');

/** The path, in the mount's folder, that a URL under it names. */
export const pathIn = (mount: Mount, url: string): string =>
  join(mount.dir, unescape(pathOf(url).slice(pathOf(mount.url).length)));

export const urlIn = (mount: Mount, path: string): string =>
  new URL(
    `./${relative(mount.dir, path)
      .split(sep)
      .join('/')
      .replace(/[%?#\\\s]/g, encodeURIComponent)}`,
    mount.url,
  ).href;

/** The mount that a URL is under. As in the crawl's scope, the scheme and a leading `www.` do not count. */
export const mountOf = (mounts: readonly Mount[], url: string): Mount | undefined =>
  mounts.find(
    (mount) => siteOf(url) === siteOf(mount.url) && `${pathOf(url)}/`.startsWith(pathOf(mount.url)),
  );

/** A URL of a mounted folder as a file path; any other as it is. */
export function placeOf(mounts: readonly Mount[], url: string): string {
  const mount = mountOf(mounts, url);
  if (!mount) return url;
  const hash = url.indexOf('#');
  const named = pathIn(mount, url);
  const isRelative = mount.forge && !isAbsolute(mount.forge.root);
  // Paths have forward slashes on every system, so that one baseline serves them all.
  const path = (isRelative ? relative('.', named) || '.' : named).replaceAll(sep, '/');
  return hash < 0 ? path : path + url.slice(hash);
}

const FORGE_PAGE =
  /^(issues|pulls?|merge_requests|discussions|wikis?|releases|tags|branches|actions|workflows|commits?|compare|blob|tree|raw|archive|labels|milestones?|projects|security|graphs|contributors|network|forks?|stargazers)(\/|$)/;

const ON_FORGE = {
  verdict: 'skipped',
  reason: 'forge',
  message: 'a page of the forge, and no file',
} as const;

/** A forge shows a file under /blob/BRANCH/, so a README's `../../issues` leads to the repository's issues. */
function isForgePage(mounts: readonly Mount[], { url, status }: CheckedLink): boolean {
  const mount = status === 404 ? mountOf(mounts, url) : undefined;
  if (!mount?.forge) return false;
  const { root } = mount.forge;
  return [root, ...upToRepository(root).slice(-1)].some(
    (top) =>
      FORGE_PAGE.test(relative(resolve(top, '../..'), pathIn(mount, url)).replaceAll(sep, '/')) &&
      relative(top, pathIn(mount, url)).startsWith('..'),
  );
}

/** Names local results by file path, and merges the URLs that lead to the same file. */
export function withPaths(mounts: readonly Mount[], links: readonly CheckedLink[]): CheckedLink[] {
  const byPlace = new Map<string, CheckedLink>();
  for (const checked of links) {
    const link = isForgePage(mounts, checked) ? { ...checked, ...ON_FORGE } : checked;
    const isLocal = mountOf(mounts, link.url) !== undefined;
    const found = isLocal ? link.redirects.at(-1)?.location : undefined;
    const fragment = /#.*/s.exec(link.url)?.[0] ?? '';
    const url = placeOf(mounts, found ? found + fragment : link.url);
    const referrers = link.referrers.map((place) => ({
      ...place,
      url: placeOf(mounts, place.url),
    }));
    // As a page of a site and as a file on a forge, one path may have two verdicts.
    const key = `${link.verdict} ${url}`;
    const contentType =
      isLocal && link.contentType && isMarkdownFile(url.split('#', 1)[0]!)
        ? 'text/markdown'
        : link.contentType;
    const earlier = byPlace.get(key)?.referrers ?? [];
    const all = earlier
      .concat(referrers)
      .slice(0, isLocal && link.verdict === 'ok' ? 1 : undefined);
    byPlace.set(key, {
      ...link,
      url,
      contentType,
      redirects: isLocal ? [] : link.redirects,
      referrers: all,
    });
  }
  return [...byPlace.values()];
}
