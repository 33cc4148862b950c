import { readSavedText, type SavedFile, type SavedPages } from '../../store/saved-pages.js';
import { blocksOfMarkdown, blocksOfPlainText } from '../../text/corpus/plain-blocks.js';
import { mainContent, type MainContent } from '../../text/main-text/index.js';
import { hasText, NO_TEXT, pageText } from '../../web/html/page-text.js';
import { isHtml } from '../../web/http/content-type.js';

export interface SavedContent extends MainContent {
  /** Empty for a file of another type. */
  readonly html: string;
}

/** What a saved page says. It throws if the file cannot be read, or is past a limit. */
export function savedContent(saved: SavedPages, page: SavedFile): SavedContent {
  if (!hasText(page.mediaType)) return { ...NO_TEXT, html: '', blocks: [] };
  if (isHtml(page.mediaType)) {
    const html = readSavedText(saved, page);
    return { ...mainContent(html, page.url, saved.selectors), html };
  }
  const main = pageText(page.mediaType, page.bytes, () => readSavedText(saved, page));
  return {
    ...main,
    html: '',
    blocks: page.mediaType.endsWith('markdown')
      ? blocksOfMarkdown(main.text)
      : blocksOfPlainText(main.text),
  };
}
