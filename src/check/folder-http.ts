import { existsSync, readFileSync, statSync, type Stats } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { setImmediate } from 'node:timers/promises';
import { defer, map, of } from 'rxjs';
import { messageOf, PageError } from '../errors.js';
import { hasLinks } from '../frontier/rules/policy.js';
import { countEach } from '../group-by.js';
import { mimeTypes } from '../on-demand.cjs';
import { mediaTypeOf } from '../web/http/content-type.js';
import { decodeText } from '../web/http/decode.js';
import type { Http, HttpRequest, HttpResponse } from '../web/http/http.js';
import { responseWith } from '../web/http/response.js';
import { siteOf } from '../web/url/scope.js';
import { normalizeEscapes, targetOf } from '../web/url/url.js';
import { isMarkdownFile } from './markdown-files.js';
import { pathOf, pathIn, urlIn, mountOf, type Mount } from './mounts.js';

/**
 * Answers from folders as a static host would, and passes other URLs on to the web. Every other way
 * to name a file (`/docs/`, `/about`, `/a.html?v=2`) redirects to its path, so that it is read once.
 */
export function folderHttp(mounts: readonly Mount[], web: Http): Http {
  return (request) => {
    const mount = mountOf(mounts, request.url);
    const isRobots =
      targetOf(request.url) === '/robots.txt' &&
      mounts.some(({ url }) => siteOf(url) === siteOf(request.url));
    // A folder's robots.txt is meant for visitors, so the crawler's own request for it, which alone
    // has `firstBytes`, finds none. A page's link to that file is still checked.
    if (isRobots && request.firstBytes) return of(responseWith(404));
    if (!mount) return web(request);
    // Without a turn of the event loop, Ctrl-C and timers would wait until the whole folder is read.
    return defer(() => setImmediate()).pipe(map(() => answerFrom(mount, request)));
  };
}

/** A web with nothing on it. */
export const emptyWeb: Http = () => of(responseWith(404));

const IGNORED = { ...responseWith(404), statusText: 'Ignored by Git' };

const pathsFor = (named: string): string[] => [
  named,
  join(named, 'index.html'),
  join(named, 'index.htm'),
  `${named}.html`,
];

function answerFrom(mount: Mount, request: HttpRequest): HttpResponse {
  const { url, method, readsBody, maxSize } = request;
  const named = pathIn(mount, url);
  const { forge } = mount;
  const paths = forge
    ? [resolve(named), ...['README.md', 'readme.md', 'Readme.md'].map((name) => join(named, name))]
    : pathsFor(named);
  for (const path of paths) {
    const stats = relative(mount.dir, path).split(sep)[0] !== '..' && fileStats(path);
    if (!stats) continue;
    if (!forge?.files.has(path) && forge?.lacks?.(path, false)) return IGNORED;
    // With ?plain=1, a forge shows the source, whose anchors are its line numbers.
    if (forge && /[?&]plain=1\b/.test(url))
      return responseWith(200, { 'content-type': 'text/plain' });
    const location = urlIn(mount, path);
    if (normalizeEscapes(location) !== normalizeEscapes(url))
      return responseWith(302, { location });

    const contentType = typeOf(path, mount);
    const headers = {
      'content-type': contentType,
      'content-length': String(stats.size),
      'last-modified': stats.mtime.toUTCString(),
    };
    const hasBody = method === 'GET' && readsBody?.(mediaTypeOf(contentType)) !== false;
    if (hasBody && stats.size > maxSize) {
      throw new PageError('too-large', `${path} is over ${maxSize} bytes`, { remedy: 'maxSize' });
    }
    return responseWith(200, headers, hasBody ? bodyOf(path, mount) : undefined);
  }
  if (!forge || !existsSync(named)) return responseWith(404);
  return forge.lacks?.(resolve(named), true) ? IGNORED : responseWith(200);
}

/** A forge shows HTML and CSS as source, in which nothing is a link. */
function typeOf(path: string, { forge }: Mount): string {
  const type = mimeTypes().lookup(path) || 'application/octet-stream';
  if (!forge) return type;
  return isMarkdownFile(path)
    ? 'text/html; charset=utf-8'
    : hasLinks('page', type)
      ? 'text/plain'
      : type;
}

function bodyOf(path: string, mount: Mount): Buffer {
  const { forge } = mount;
  if (!forge || !isMarkdownFile(path)) return read(path);
  const root = forge.files.has(path)
    ? targetOf(urlIn(mount, forge.root)).replace(/\/?$/, '/')
    : undefined;
  const source = decodeText(read(path), { contentType: 'text/markdown' });
  return Buffer.from(forge.render(source, root, /\.mdx$/i.test(path)));
}

function fileStats(path: string): Stats | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

function read(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new PageError('bad-response', messageOf(error));
  }
}

/** The path that a site seems to be built for, if that would mend most of its missing files. */
export function likelyBase(mount: Mount, missing: readonly string[]): string | undefined {
  const bases = missing.flatMap((url) => {
    const segments = pathOf(url).split('/');
    const depth = [2, 3, 4].find(
      (at) =>
        at < segments.length &&
        pathsFor(join(mount.dir, unescape(segments.slice(at).join('/')))).some(fileStats),
    );
    return depth ? `${segments.slice(0, depth).join('/')}/` : [];
  });
  return [...countEach(bases)].find(([, total]) => total > 1 && total > missing.length / 2)?.[0];
}
