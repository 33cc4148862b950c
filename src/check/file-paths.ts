import { isAbsolute, relative, resolve, sep } from 'node:path';
import { isMarkdownFile, upToRepository } from './markdown-files.js';
import { mountOf, pathIn, type Mount } from './mounts.js';
import type { CheckedLink } from './result.js';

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
