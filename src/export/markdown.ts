import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AnalysisPool } from '../library/analysis/analysis-pool.js';
import type { ExportedPage } from './pages.js';
import type { SavedPages } from '../store/saved-pages.js';
import { hasText } from '../web/html/page-text.js';
import { toJson } from '../text/format/printable.js';
import { makeFile, withinPages } from './destination.js';
import { recordOf } from './records.js';

const FRONT_MATTER = [
  'url',
  'title',
  'description',
  'language',
  'category',
  'duplicateOf',
  'fetchedAt',
];

/** Writes a Markdown file for each page that has text. Returns how many. */
export async function exportMarkdown(
  saved: SavedPages,
  pages: Iterable<ExportedPage>,
  to: string,
): Promise<number> {
  const pool = new AnalysisPool(saved);
  let count = 0;
  try {
    for await (const batch of pool.map('toMarkdown', withText(pages))) {
      for (const [page, markdown] of batch) {
        const record = recordOf(page);
        // A JSON value is a YAML value too.
        const head = FRONT_MATTER.filter((name) => record[name]).map(
          (name) => `${name}: ${toJson(record[name])}\n`,
        );
        const body =
          markdown ?? (page.mediaType.endsWith('markdown') ? page.text : fenced(page.text));
        const name = withinPages(saved, page.file).replace(/\.html$|$/, (end) =>
          end ? '.md' : '~.md',
        );
        await makeFile(join(to, name), (path) =>
          writeFileSync(path, `---\n${head.join('')}---\n\n${body.trimEnd()}\n`),
        );
        count++;
      }
    }
    return count;
  } finally {
    await pool.close();
  }
}

function* withText(pages: Iterable<ExportedPage>): Iterable<ExportedPage> {
  for (const page of pages) if (hasText(page.mediaType) && !page.problem) yield page;
}

/** Plain text stays text in a fence longer than any run of backticks in it. */
function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
