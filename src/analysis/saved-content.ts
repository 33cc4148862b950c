import { readFileSync } from 'node:fs';
import { firstValueFrom } from 'rxjs';
import {
  readSavedText,
  wholePathOf,
  type SavedFile,
  type SavedPages,
} from '../store/saved-pages.js';
import type { MainContent } from '../text/main-text/index.js';
import { hasText, NO_TEXT, pageContent, PROSE } from '../web/page-text.js';
import { isHtml } from '../web/http/content-type.js';
import type { PdfReader } from '../web/pdf/pdf-reader.js';
import { blocksOfMarkdown, blocksOfPlainText } from '../text/corpus/plain-blocks.js';

export interface SavedContent extends MainContent {
  /** Empty for a file of another type. */
  readonly html: string;
}

/** What a saved page says. It throws if the file cannot be read, or is past a limit. */
export async function savedContent(
  saved: SavedPages,
  page: SavedFile,
  pdfs: PdfReader,
): Promise<SavedContent> {
  const path = wholePathOf(saved, page);
  if (!hasText(page.mediaType)) return { ...NO_TEXT, html: '', blocks: [] };
  let decoded: string | undefined;
  const source = {
    contentType: page.mediaType,
    body: { size: page.bytes, bytes: () => readFileSync(path) },
    text: () => (decoded ??= readSavedText(saved, page)),
  };
  const content = await firstValueFrom(pageContent(source, page.url, { ...saved, pdfs }));
  if (!PROSE.has(page.mediaType))
    return { ...content, html: isHtml(page.mediaType) ? source.text() : '' };
  const blocksOf = page.mediaType.endsWith('markdown') ? blocksOfMarkdown : blocksOfPlainText;
  return { ...content, html: '', blocks: blocksOf(content.text) };
}
