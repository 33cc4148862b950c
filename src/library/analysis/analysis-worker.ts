import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { messageOf } from '../../errors.js';
import { isHtml } from '../../web/http/content-type.js';
import { hasText, NO_TEXT, pageText } from '../../web/html/page-text.js';
import { documentOf, type Document } from '../documents.js';
import { pathOf, readSavedText, type SavedFile, type Shelf } from '../../store/saved-pages.js';

// What the worker threads do. One page's trouble is that page's result, and stops no other.

export interface Job {
  readonly shelf: Shelf;
  readonly pages: readonly SavedFile[];
}

export async function analyse({ shelf, pages }: Job): Promise<Document[]> {
  const documents: Document[] = [];
  for (const page of pages) {
    try {
      const decode = (): string => readSavedText(shelf, page);
      const main = hasText(page.mediaType) ? pageText(page.mediaType, page.bytes, decode) : NO_TEXT;
      const document = documentOf(main);
      documents.push({
        ...document,
        hash: document.hash ?? (await hashOf(pathOf(shelf, page.file))),
      });
    } catch (error) {
      documents.push({ ...documentOf(NO_TEXT), problem: messageOf(error) });
    }
  }
  return documents;
}

/** Undefined for a page that is no HTML, or that cannot be converted. */
export async function toMarkdown({ shelf, pages }: Job): Promise<(string | undefined)[]> {
  const { mainMarkdown } = await import('../../text/main-text/markdown.js');
  return pages.map((page) => {
    try {
      return isHtml(page.mediaType)
        ? mainMarkdown(readSavedText(shelf, page), page.url)
        : undefined;
    } catch {
      return undefined;
    }
  });
}

async function hashOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return `bytes:${hash.digest('base64url')}`;
}
