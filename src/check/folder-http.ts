import { readFileSync, statSync, type Stats } from 'node:fs';
import { STATUS_CODES } from 'node:http';
import { join, relative, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { lookup } from 'mime-types';
import { defer, of } from 'rxjs';
import { messageOf, PageError } from '../errors.js';
import { memoryBody } from '../web/http/body.js';
import type { Headers, Http, HttpRequest, HttpResponse } from '../web/http/http.js';
import { siteOf } from '../web/url/scope.js';
import { normalizeEscapes, targetOf } from '../web/url/url.js';

/** A built site's folder, and the URL that it stands for, which ends in a slash. */
export interface Mount {
  readonly dir: string;
  readonly url: string;
}

const pathOf = (url: string): string => normalizeEscapes(targetOf(url).split('?', 1)[0] ?? '');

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

/** As for the scope, http and https, and a leading `www.`, are one site. */
export const mountOf = (mounts: readonly Mount[], url: string): Mount | undefined =>
  mounts.find(
    (mount) => siteOf(url) === siteOf(mount.url) && `${pathOf(url)}/`.startsWith(pathOf(mount.url)),
  );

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
    // Its robots.txt speaks to visitors from outside. A link to that file is a HEAD request.
    if (isRobots && request.firstBytes) return of(answer(404));
    return mount ? defer(() => of(answerFrom(mount, request))) : web(request);
  };
}

/** A web with nothing on it. */
export const emptyWeb: Http = () => of(answer(404));

function answerFrom(mount: Mount, request: HttpRequest): HttpResponse {
  const { url, method, readsBody, maxSize } = request;
  const named = pathIn(mount, url);
  const paths = [named, join(named, 'index.html'), join(named, 'index.htm'), `${named}.html`];
  for (const path of paths) {
    const stats = relative(mount.dir, path).split(sep)[0] !== '..' && fileStats(path);
    if (!stats) continue;
    const location = urlIn(mount, path);
    if (normalizeEscapes(location) !== normalizeEscapes(url)) return answer(302, { location });

    const contentType = lookup(path) || 'application/octet-stream';
    const headers = {
      'content-type': contentType,
      'content-length': String(stats.size),
      'last-modified': stats.mtime.toUTCString(),
    };
    const hasBody = method === 'GET' && readsBody?.(contentType) !== false;
    if (hasBody && stats.size > maxSize) {
      throw new PageError('too-large', `${path} is over ${maxSize} bytes (see --max-size)`);
    }
    return answer(200, headers, hasBody ? read(path) : undefined);
  }
  return answer(404);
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

function answer(
  status: number,
  headers: Headers = {},
  bytes: Buffer = Buffer.alloc(0),
): HttpResponse {
  return { status, statusText: STATUS_CODES[status] ?? '', headers, body: memoryBody(bytes) };
}
