import { isAbsolute, relative, resolve, sep, join } from 'node:path';
import { unescape } from 'node:querystring';
import { FatalError } from '../errors.js';
import { siteOf } from '../web/url/scope.js';
import { normalizeEscapes, targetOf, withoutQuery } from '../web/url/url.js';
import { filesIn, gitIgnoreUnder, isMarkdownFile } from './markdown-files.js';
import type { CheckedLink } from './result.js';
import { Suggestions } from './suggestions.js';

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
  /** In a repository: whether a path is on the disk alone. */
  readonly lacks?: (path: string, isFolder: boolean) => boolean;
  readonly render: (source: string, root: string | undefined, isMdx: boolean) => string;
}

export const pathOf = (url: string): string => normalizeEscapes(withoutQuery(targetOf(url)));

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
  const path = pathIn(mount, url);
  return (
    FORGE_PAGE.test(relative(resolve(root, '../..'), path).replaceAll(sep, '/')) &&
    relative(root, path).startsWith('..')
  );
}

/** Suggestions come from no more files than this, as the folder may be a whole disk. */
const MAX_FILES = 100_000;

function placesIn(mount: Mount): string[] {
  const { dir, forge } = mount;
  const places: string[] = [];
  try {
    for (const path of filesIn(
      forge?.root ?? dir,
      forge ? gitIgnoreUnder(forge.root) : () => false,
    ))
      if (places.push(placeOf([mount], urlIn(mount, path))) === MAX_FILES) break;
  } catch (error) {
    // A folder that cannot be read costs only suggestions.
    if (!(error instanceof FatalError)) throw error;
  }
  return places;
}

/** Gives the suggestion for a link into a folder, as a path. The folder is listed only if a file is missing. */
function suggester(
  mounts: readonly Mount[],
): (link: CheckedLink, place: string) => string | undefined {
  const suggestions = new Suggestions();
  const finders = new Map<Mount, (missing: string) => string | undefined>();
  return ({ url, verdict, status, suggestion }, place) => {
    const mount = mountOf(mounts, url);
    if (!mount || verdict !== 'broken') return suggestion;
    if (suggestion) return place.slice(0, -fragmentOf(url).length) + fragmentOf(suggestion);
    if (status !== 404) return undefined;
    if (!finders.has(mount)) finders.set(mount, suggestions.among(placesIn(mount)));
    return finders.get(mount)?.(place);
  };
}

const fragmentOf = (url: string): string => /#.*/s.exec(url)?.[0] ?? '';

/** Names local results by file path, and merges the URLs that lead to the same file. */
export function withPaths(mounts: readonly Mount[], links: readonly CheckedLink[]): CheckedLink[] {
  const byPlace = new Map<string, CheckedLink>();
  const suggestionFor = suggester(mounts);
  for (const checked of links) {
    const link = isForgePage(mounts, checked) ? { ...checked, ...ON_FORGE } : checked;
    const isLocal = mountOf(mounts, link.url) !== undefined;
    const found = isLocal ? link.redirects.at(-1)?.location : undefined;
    const url = placeOf(mounts, found ? found + fragmentOf(link.url) : link.url);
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
      suggestion: suggestionFor(link, url),
      contentType,
      redirects: isLocal ? [] : link.redirects,
      referrers: all,
    });
  }
  return [...byPlace.values()];
}
