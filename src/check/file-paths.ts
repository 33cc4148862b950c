import { isAbsolute, relative, sep } from 'node:path';
import { mountOf, pathIn, type Mount } from './folder-http.js';
import { isMarkdownFile } from './markdown-files.js';
import type { CheckedLink } from './result.js';

/** A URL of a mounted folder as a file path; any other as it is. */
export function placeOf(mounts: readonly Mount[], url: string): string {
  const mount = mountOf(mounts, url);
  if (!mount) return url;
  const hash = url.indexOf('#');
  // With forward slashes everywhere, so that a baseline holds on any system.
  const named = pathIn(mount, url);
  const isRelative = mount.forge && !isAbsolute(mount.forge.root);
  const path = (isRelative ? relative('.', named) || '.' : named).replaceAll(sep, '/');
  return hash < 0 ? path : path + url.slice(hash);
}

/** Names local results by file path, and merges the URLs that lead to the same file. */
export function withPaths(mounts: readonly Mount[], links: readonly CheckedLink[]): CheckedLink[] {
  const byPlace = new Map<string, CheckedLink>();
  for (const link of links) {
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
    const twin = byPlace.get(key)?.referrers ?? [];
    const all = twin.concat(referrers).slice(0, isLocal && link.verdict === 'ok' ? 1 : undefined);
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
