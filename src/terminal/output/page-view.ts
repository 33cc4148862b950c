import { firstValueFrom } from 'rxjs';
import { FatalError, messageOf } from '../../errors.js';
import { oneLine, printable } from '../../text/format/printable.js';
import type { TextOptions } from '../../text/main-text/selectors.js';
import type { Fetch } from '../../web/fetch.js';
import { upToLimit } from '../../web/html/link-limit.js';
import { linkReader, linkSourceOf, MAX_LINKS } from '../../web/html/page-links.js';
import { isHtml } from '../../web/http/content-type.js';
import { withoutSecretHeaders } from '../../web/http/secrets.js';
import { PdfReader } from '../../web/pdf/pdf-reader.js';
import type { Terminal } from '../terminal.js';

export const PAGE_VIEWS = ['raw', 'text', 'markdown', 'links', 'headers'] as const;

interface ViewOptions {
  /** Whether the links include what the page embeds. */
  readonly assets: boolean;
  readonly defaultEncoding: string;
  readonly selectors: TextOptions;
}

/** What `get` prints of a page. */
export async function viewPage(
  view: (typeof PAGE_VIEWS)[number],
  page: Fetch & { readonly url: string },
  { assets, defaultEncoding, selectors }: ViewOptions,
  { io, warn }: Terminal,
): Promise<Iterable<string> | AsyncIterable<Uint8Array>> {
  const { url, status, statusText, headers, contentType, body } = page;
  if (view === 'raw') return io.stdout.isTTY ? [printable(page.text())] : body.stream();
  if (view === 'text' || view === 'markdown')
    return [`${printable(await prose(view, page, selectors)).trimEnd()}\n`];
  if (view === 'headers') {
    const fields = Object.entries(withoutSecretHeaders(headers)).map(
      ([name, value]) => `${name}: ${value}`,
    );
    return lines([`${status} ${statusText}`, ...fields]);
  }
  const bytes = isHtml(contentType) || contentType === 'text/css' ? body.bytes() : Buffer.alloc(0);
  const source = { ...linkSourceOf(url, page, defaultEncoding), bytes };
  const { links } = linkReader({ assets, agent: '', files: true })(source);
  return lines([...new Set(upToLimit(links, MAX_LINKS, url, warn).map((link) => link.url))]);
}

/** A page's main text, plain or as Markdown. */
export async function prose(
  view: 'text' | 'markdown',
  page: Fetch & { readonly url: string },
  selectors: TextOptions,
): Promise<string> {
  const { url, contentType } = page;
  const { hasText, pageMarkdown, pageText } = await import('../../web/page-text.js');
  const reading = { selectors, pdfs: new PdfReader() };
  try {
    if (!hasText(contentType)) throw new Error(`it is ${contentType || 'of no known type'}`);
    if (view === 'text') return (await firstValueFrom(pageText(page, reading))).text;
    return await firstValueFrom(pageMarkdown(page, url, reading));
  } catch (error) {
    throw new FatalError(`no text from ${url}: ${messageOf(error)}`);
  } finally {
    await reading.pdfs.close();
  }
}

const lines = (texts: readonly string[]): string[] => texts.map((text) => `${oneLine(text)}\n`);
