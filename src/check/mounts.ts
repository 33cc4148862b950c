import { join, relative, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { siteOf } from '../web/url/scope.js';
import { normalizeEscapes, targetOf } from '../web/url/url.js';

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
