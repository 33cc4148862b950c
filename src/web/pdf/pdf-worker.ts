import { fileURLToPath } from 'node:url';
// package.json holds unpdf at 1.7, as later versions need Node 22.
import { getDocumentProxy } from 'unpdf';
import { messageOf } from '../../errors.js';
import type { MainContent } from '../../text/main-text/index.js';
import { pdfContent, type Pdf, type TextRun } from '../../text/pdf-content.js';
import { offer } from '../../threads.js';

const MAX_PAGES = 5000;
/** Adobe's character maps, which a CJK font that is not embedded refers to. The build puts them here. */
const CMAPS = `${fileURLToPath(new URL('cmaps', import.meta.url))}/`;

async function runsOf(bytes: Uint8Array): Promise<Pdf> {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0, cMapUrl: CMAPS, cMapPacked: true });
  try {
    if (pdf.numPages > MAX_PAGES)
      throw new RangeError(`it has over ${MAX_PAGES} pages, the limit for a PDF`);
    const pages: TextRun[][] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const runs = (await page.getTextContent()).items.filter((item) => 'str' in item);
      pages.push(
        runs.map(({ str, width, height, transform, hasEOL }) => ({
          text: str,
          size: height,
          y: Number(transform[5]),
          right: Number(transform[4]) + width,
          endsLine: hasEOL,
        })),
      );
      page.cleanup();
    }
    const info = (await pdf.getMetadata()).info as Record<string, unknown>;
    const [title = '', subject = '', language = ''] = [info.Title, info.Subject, info.Language].map(
      (value) => (typeof value === 'string' ? value.trim() : ''),
    );
    return { title, subject, language, pages };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function refuse(error: unknown): never {
  if (error instanceof RangeError) throw error;
  const isLocked = (error as Error).name === 'PasswordException';
  throw new Error(
    isLocked ? 'the PDF is locked with a password' : `the PDF is broken (${messageOf(error)})`,
  );
}

export const jobs = offer({
  read: (bytes: Uint8Array): Promise<MainContent> => runsOf(bytes).then(pdfContent, refuse),
});
