import { createServer, type IncomingMessage, type Server } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { messageOf, UsageError } from '../errors.js';
import type { FollowedFolder } from '../store/followed-folder.js';
import { markup, readAsset, readStyle, type Markup } from '../text/format/markup.js';
import type { ServedFolder } from './served-folder.js';
import { auditView } from './views/audit.js';
import { brokenView } from './views/broken.js';
import { changesFeed, changesView } from './views/changes.js';
import { layout, pulse } from './views/layout.js';
import { overviewView } from './views/overview.js';
import { pageView } from './views/page.js';
import { note } from './views/parts.js';
import { savedImage } from './views/reader.js';
import { recordsCsv, recordsView } from './views/records.js';
import { searchView } from './views/search.js';
import { urlsView } from './views/urls.js';
import type { Answer, Sources, View } from './views/view.js';

type Reply = View | Answer | undefined;

const text = (type: string, body: string, status?: number): Answer => ({
  status,
  type: `${type}; charset=utf-8`,
  body,
});
const html = (page: Markup, status?: number): Answer => text('text/html', page.html, status);

const ROUTES: Record<string, (sources: Sources, url: URL) => Reply | Promise<Reply>> = {
  '/': overviewView,
  '/urls': urlsView,
  '/search': searchView,
  '/broken': brokenView,
  '/page': pageView,
  '/audit': auditView,
  '/records': recordsView,
  '/records.csv': recordsCsv,
  '/changes': changesView,
  '/changes.atom': changesFeed,
  '/image': savedImage,
  '/pulse': (sources) => html(pulse(sources)),
};

const STYLES = ['frame', 'overview', 'lists', 'page', 'reader'];

const ASSETS: Record<string, Answer> = {
  '/style.css': text(
    'text/css',
    readStyle('assets/base.css', import.meta.url) +
      STYLES.map((name) => readAsset(`assets/${name}.css`, import.meta.url)).join(''),
  ),
  '/script.js': text('text/javascript', readAsset('assets/script.js', import.meta.url)),
  '/icon.svg': text('image/svg+xml', readAsset('assets/icon.svg', import.meta.url)),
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

/** Other host names are refused, since a web site could point its own here (DNS rebinding). A tunnel may change the port. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

const refusal = (status: number, title: string, reason: string): View => ({
  status,
  title,
  body: markup`<h1>${title}</h1>${note(reason)}`,
});

/** A page that gives way to the view that was asked for, once there is one. */
function waiting(url: URL, reason: string): Answer {
  const view = { ...refusal(503, 'Nothing to show yet', reason), isLive: true };
  return html(url.pathname === '/pulse' ? pulse(undefined) : layout(undefined, url, view), 503);
}

async function answerFrom(sources: Sources, url: URL): Promise<Answer> {
  let reply: Reply;
  try {
    reply = await ROUTES[url.pathname]?.(sources, url);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    reply = refusal(400, 'Cannot do that', error.message);
  }
  reply ??= refusal(404, 'Not found', 'This crawl has no such page.');
  return 'title' in reply ? html(layout(sources, url, reply), reply.status) : reply;
}

async function answer(
  followed: FollowedFolder<ServedFolder>,
  { method, headers, url: path = '' }: IncomingMessage,
): Promise<Answer> {
  if (!OWN_HOST.test(headers.host ?? ''))
    return text('text/plain', 'Use 127.0.0.1 or localhost.\n', 403);
  if (method !== 'GET' && method !== 'HEAD')
    return text('text/plain', 'This view is read-only.\n', 405);
  if (!path.startsWith('/')) return text('text/plain', 'Ask for a path.\n', 400);
  const url = new URL(`http://localhost${path}`);
  const asset = ASSETS[url.pathname];
  if (asset) return asset;
  let folder: ServedFolder | undefined;
  try {
    folder = followed.current();
    const { sources } = folder;
    return sources
      ? await answerFrom(sources, url)
      : waiting(url, 'The indexes are being made again.');
  } catch (error) {
    if (!folder) return waiting(url, messageOf(error));
    folder.mend(error);
    return text('text/plain', `${messageOf(error)}\n`, 500);
  }
}

/** The crawl as a web site. The caller makes it listen. */
export const crawlServer = (followed: FollowedFolder<ServedFolder>): Server =>
  createServer((request, response) => {
    answer(followed, request)
      .then(({ status = 200, type, body, headers }) => {
        response.writeHead(status, { ...HEADERS, ...headers, 'content-type': type });
        return pipeline(typeof body === 'string' ? [body] : body, response);
      })
      // The browser has left, or a file could not be read to its end.
      .catch(() => response.destroy());
  });
