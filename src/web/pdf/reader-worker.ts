import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
// package.json holds unpdf at 1.7, as later versions need Node 22.
import { getDocumentProxy } from 'unpdf';
import { messageOf } from '../../errors.js';
import type { Pdf, TextRun } from '../../text/pdf-content.js';

export interface Channel {
  readonly port: MessagePort;
  /** Set to 1 once the answer is on the port. */
  readonly isAnswered: Int32Array;
}

const MAX_PAGES = 5000;

async function read(bytes: Uint8Array): Promise<Pdf> {
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 });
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

function problemOf(error: unknown): string {
  if (error instanceof RangeError) return error.message;
  return (error as Error).name === 'PasswordException'
    ? 'the PDF is locked with a password'
    : `the PDF is broken (${messageOf(error)})`;
}

const { port, isAnswered } = workerData as Channel;

parentPort?.on('message', (bytes: Uint8Array) => {
  void read(bytes)
    .catch(problemOf)
    .then((answer) => {
      port.postMessage(answer);
      Atomics.store(isAnswered, 0, 1);
      Atomics.notify(isAnswered, 0);
    });
});
