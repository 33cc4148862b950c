import type { Fetch } from '../operators/task.js';
import { isHtml } from '../web/content-type.js';
import { linkReader } from '../web/page-links.js';
import { oneLine, printable } from './terminal.js';

export const PAGE_VIEWS = ['raw', 'links', 'headers'] as const;

/** What `get` prints of a page. */
export function viewPage(
  view: (typeof PAGE_VIEWS)[number],
  page: Fetch & { readonly url: string },
  { assets, defaultEncoding }: { readonly assets: boolean; readonly defaultEncoding: string },
): Iterable<string> | AsyncIterable<Uint8Array> {
  const { url, status, statusText, headers, contentType, body } = page;
  if (view === 'raw') return process.stdout.isTTY ? [printable(page.text())] : body.stream();
  if (view === 'headers') {
    const fields = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
    return lines([`${status} ${statusText}`, ...fields]);
  }
  const bytes = isHtml(contentType) || contentType === 'text/css' ? body.bytes() : Buffer.alloc(0);
  const source = {
    url,
    bytes,
    contentType: headers['content-type'] || contentType,
    defaultEncoding,
  };
  const { links } = linkReader({ assets, agent: '', files: true })(source);
  return lines([...new Set(links.map((link) => link.url))]);
}

const lines = (texts: readonly string[]): string[] => texts.map((text) => `${oneLine(text)}\n`);
