import { AnalysisPool } from '../library/analysis/analysis-pool.js';
import type { SavedPages } from '../store/saved-pages.js';
import { chunksOfPage } from '../text/corpus/chunks.js';
import { jsonOf } from '../text/format/printable.js';
import type { ContentBlock } from '../text/main-text/markdown/blocks.js';
import { hasText } from '../web/html/page-text.js';
import type { ExportedPage } from './pages.js';

export type MarkdownPage = readonly [ExportedPage, readonly ContentBlock[]];

/** Each page that has text, with its Markdown. One that cannot be read now is left out. */
export async function* markdownPages(
  saved: SavedPages,
  pages: Iterable<ExportedPage>,
  warn: (message: string) => void,
): AsyncIterable<MarkdownPage> {
  const pool = new AnalysisPool(saved);
  try {
    for await (const batch of pool.map('toMarkdown', withText(pages))) {
      for (const [page, blocks] of batch) {
        if (typeof blocks === 'string') warn(`left out ${page.url}: ${blocks}`);
        else yield [page, blocks];
      }
    }
  } finally {
    await pool.close();
  }
}

function* withText(pages: Iterable<ExportedPage>): Iterable<ExportedPage> {
  for (const page of pages) if (hasText(page.mediaType) && !page.problem) yield page;
}

export async function* chunkLines(
  pages: AsyncIterable<MarkdownPage>,
  size: number,
): AsyncIterable<string> {
  for await (const [page, blocks] of pages)
    yield [...jsonOf(chunksOfPage(page, blocks, size), 'jsonl')].join('');
}
