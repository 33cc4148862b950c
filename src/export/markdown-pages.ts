import { interruptible } from '../interruption.js';
import { unpackBlocks } from '../analysis/library.js';
import { chunksOfPage } from '../text/corpus/chunks.js';
import { jsonOf } from '../text/format/printable.js';
import type { ContentBlock } from '../text/main-text/markdown/blocks.js';
import { hasText } from '../web/page-text.js';
import type { ExportJob } from './destination.js';
import { exportedPages, type ExportedPage } from './pages.js';

export type MarkdownPage = readonly [ExportedPage, readonly ContentBlock[]];

/** Each page that has text, with its Markdown. */
export async function* markdownPages({ db, since, warn }: ExportJob): AsyncIterable<MarkdownPage> {
  for await (const page of interruptible(exportedPages(db, since))) {
    if (!hasText(page.mediaType) || page.problem) continue;
    const packed = db.value<Uint8Array>('SELECT blocks FROM markdown WHERE id = ?', page.id);
    // An older library has only the text of a page whose file has since been lost.
    if (packed) yield [page, unpackBlocks(packed)];
    else warn(`left out ${page.url}: ${page.file} cannot be read`);
  }
}

export async function* chunkLines(job: ExportJob): AsyncIterable<string> {
  for await (const [page, blocks] of markdownPages(job))
    yield [...jsonOf(chunksOfPage(page, blocks, job.chunkSize), 'jsonl')].join('');
}
