import { readFileSync } from 'node:fs';
import {
  readSavedText,
  wholePathOf,
  type SavedFile,
  type SavedPages,
} from '../store/saved-pages.js';
import type { MainContent } from '../text/main-text/index.js';
import { hasText, NO_TEXT, pageContent } from '../web/html/page-text.js';
import { isHtml } from '../web/http/content-type.js';

export interface SavedContent extends MainContent {
  /** Empty for a file of another type. */
  readonly html: string;
}

/** What a saved page says. It throws if the file cannot be read, or is past a limit. */
export function savedContent(saved: SavedPages, page: SavedFile): SavedContent {
  const path = wholePathOf(saved, page);
  if (!hasText(page.mediaType)) return { ...NO_TEXT, html: '', blocks: [] };
  let decoded: string | undefined;
  const source = {
    contentType: page.mediaType,
    body: { size: page.bytes, bytes: () => readFileSync(path) },
    text: () => (decoded ??= readSavedText(saved, page)),
  };
  const content = pageContent(source, page.url, saved.selectors);
  return { ...content, html: isHtml(page.mediaType) ? source.text() : '' };
}
