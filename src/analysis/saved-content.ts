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
import { unescape } from 'node:querystring';
import { blocksAt, sectionsOf } from '../text/corpus/sections.js';
import { scanTags } from '../text/html/tokenizer.js';
import type { ContentBlock } from '../text/main-text/markdown/blocks.js';
import { anchorsOf } from '../web/html/labels.js';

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

/** The section that a URL's fragment leads to, with all that is below it. */
export function sectionAt(
  content: SavedContent,
  fragment: string,
): { readonly anchor: string; readonly blocks: ContentBlock[] } | undefined {
  for (const id of new Set([unescape(fragment), fragment])) {
    const anchor = blocksAt(content.blocks, id) ? id : anchorAround(content, id);
    const blocks = anchor && blocksAt(content.blocks, anchor);
    if (blocks) return { anchor, blocks };
  }
  return undefined;
}

/**
 * Links also name a second id of a heading, a table or a paragraph. This gives the anchor of the
 * section that the first text after such an id is in.
 */
function anchorAround({ html, blocks }: SavedContent, id: string): string | undefined {
  const anchors = new Set(sectionsOf(blocks, true).map(({ anchor }) => anchor));
  let latest: string | undefined;
  let isPassed = false;
  let isFound = false;
  scanTags(html, {
    onTag(tag) {
      if (isFound || tag.closing) return;
      const ids = anchorsOf(tag);
      latest = ids.find((each) => anchors.has(each)) ?? latest;
      isPassed ||= ids.includes(id);
    },
    onText(start, end) {
      isFound ||= isPassed && html.slice(start, end).trim() !== '';
    },
  });
  return isFound ? latest : undefined;
}
