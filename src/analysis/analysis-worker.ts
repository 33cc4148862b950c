import { messageOf } from '../errors.js';
import { pathOf, ShortFileError, type SavedFile, type SavedPages } from '../store/saved-pages.js';
import { sha256OfFile } from '../web/http/body.js';
import { NO_TEXT } from '../web/page-text.js';
import { PdfReader, UnfinishedPdfError } from '../web/pdf/pdf-reader.js';
import { documentOf, type Document } from './documents.js';
import { packBlocks } from './library.js';
import { savedContent } from './saved-content.js';
import { offer } from '../threads.js';

// What the worker threads do. An error becomes that page's result, and stops no other page.

const pdfs = new PdfReader();

async function analyse(job: {
  saved: SavedPages;
  pages: readonly SavedFile[];
}): Promise<Document[]> {
  const { saved, pages } = job;
  const documents: Document[] = [];
  for (const page of pages) {
    try {
      const content = await savedContent(saved, page, pdfs);
      const document = documentOf(content, { ...content, url: page.url });
      documents.push({
        ...document,
        markdown: packBlocks(content.blocks),
        hash: document.hash ?? (await hashOf(pathOf(saved, page.file))),
      });
    } catch (error) {
      const unread = unreadBy(error);
      // Files that are cut short are no copies of each other, though all may be empty.
      const hash =
        unread === 'short'
          ? undefined
          : await hashOf(pathOf(saved, page.file)).catch(() => undefined);
      documents.push({ ...documentOf(NO_TEXT), hash, problem: messageOf(error), unread });
    }
  }
  return documents;
}

function unreadBy(error: unknown): Document['unread'] {
  if (error instanceof ShortFileError) return 'short';
  if (error instanceof UnfinishedPdfError) return 'slow';
  // A system call's error is about the disk and not the page.
  return error instanceof Error && 'syscall' in error ? 'unreadable' : undefined;
}

const hashOf = async (path: string): Promise<string> => `bytes:${sha256OfFile(path)}`;

export const jobs = offer({ analyse });
