import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { messageOf } from '../../errors.js';
import { isHtml } from '../../web/http/content-type.js';
import { hasText, NO_TEXT, pageText } from '../../web/html/page-text.js';
import { documentOf, type Document } from '../documents.js';
import { pathOf, readSavedText, type SavedFile, type SavedPages } from '../../store/saved-pages.js';

// What the worker threads do. An error becomes that page's result, and stops no other page.

export interface Batch {
  readonly saved: SavedPages;
  readonly pages: readonly SavedFile[];
}

export async function analyse({ saved, pages }: Batch): Promise<Document[]> {
  const documents: Document[] = [];
  for (const page of pages) {
    try {
      const decode = (): string => readSavedText(saved, page);
      const main = hasText(page.mediaType) ? pageText(page.mediaType, page.bytes, decode) : NO_TEXT;
      const document = documentOf(main);
      documents.push({
        ...document,
        hash: document.hash ?? (await hashOf(pathOf(saved, page.file))),
      });
    } catch (error) {
      const isUnread = error instanceof Error && 'syscall' in error;
      documents.push({ ...documentOf(NO_TEXT), problem: messageOf(error), isUnread });
    }
  }
  return documents;
}

/** Undefined for a page that is no HTML, or that cannot be converted. */
export async function toMarkdown({ saved, pages }: Batch): Promise<(string | undefined)[]> {
  const { mainMarkdown } = await import('../../text/main-text/index.js');
  return pages.map((page) => {
    try {
      return isHtml(page.mediaType)
        ? mainMarkdown(readSavedText(saved, page), page.url)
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
