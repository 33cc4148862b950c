import { createServer, type IncomingMessage, type Server } from 'node:http';
import { messageOf, UsageError } from '../errors.js';
import { readAsset, readStyle } from '../text/format/assets.js';
import { markup } from '../text/format/markup.js';
import type { ServedFolder } from './served-folder.js';
import { broken } from './views/broken.js';
import { layout, pulse } from './views/layout.js';
import { overview } from './views/overview.js';
import { pageView } from './views/page.js';
import { note } from './views/parts.js';
import { results } from './views/search.js';
import { urls } from './views/urls.js';
import type { Sources, View } from './views/view.js';

type Answer = readonly [status: number, type: string, body: string];

const VIEWS: Record<string, (sources: Sources, url: URL) => View | undefined> = {
  '/': overview,
  '/urls': urls,
  '/search': results,
  '/broken': broken,
  '/page': pageView,
};

const ASSETS: Record<string, Answer> = {
  '/style.css': [200, 'text/css', readStyle('assets/style.css', import.meta.url)],
  '/script.js': [200, 'text/javascript', readAsset('assets/script.js', import.meta.url)],
  '/icon.svg': [200, 'image/svg+xml', readAsset('assets/icon.svg', import.meta.url)],
};

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
  'cache-control': 'no-cache',
  allow: 'GET, HEAD',
};

/** Any other name could be a web site's own, pointed here by its DNS. A tunnel may change the port. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

const refusal = (status: number, title: string, reason: string): View => ({
  status,
  title,
  body: markup`<h1>${title}</h1>${note(reason)}`,
});

function viewAt(sources: Sources, url: URL): View {
  try {
    return (
      VIEWS[url.pathname]?.(sources, url) ??
      refusal(404, 'Not found', 'This crawl has no such page.')
    );
  } catch (error) {
    if (error instanceof UsageError) return refusal(400, 'Cannot do that', error.message);
    throw error;
  }
}

function answer(
  folder: ServedFolder,
  { method, headers, url: path = '' }: IncomingMessage,
): Answer {
  if (!OWN_HOST.test(headers.host ?? ''))
    return [403, 'text/plain', 'Use 127.0.0.1 or localhost.\n'];
  if (method !== 'GET' && method !== 'HEAD')
    return [405, 'text/plain', 'This view is read-only.\n'];
  if (!path.startsWith('/')) return [400, 'text/plain', 'Ask for a path.\n'];
  try {
    const url = new URL(`http://localhost${path}`);
    const asset = ASSETS[url.pathname];
    if (asset) return asset;
    const { sources } = folder;
    if (!sources)
      return [503, 'text/plain', 'The indexes are being made again. Reload in a moment.\n'];
    if (url.pathname === '/pulse') return [200, 'text/html', pulse(sources).html];
    const view = viewAt(sources, url);
    return [view.status ?? 200, 'text/html', layout(sources, url, view).html];
  } catch (error) {
    folder.mend(error);
    return [500, 'text/plain', `${messageOf(error)}\n`];
  }
}

/** The crawl as a web site. The caller makes it listen. */
export const crawlServer = (folder: ServedFolder): Server =>
  createServer((request, response) => {
    const [status, type, body] = answer(folder, request);
    response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
  });
