import { availableParallelism } from 'node:os';
import type { SavedFile, SavedPages } from '../store/saved-pages.js';
import { Threads } from '../threads.js';
import type { jobs } from './analysis-worker.js';
import type { Document } from './documents.js';

const BATCH_PAGES = 32;
const BATCH_BYTES = 2_000_000;
const THREADS = Math.min(availableParallelism(), 8);

/** Worker threads that read saved pages. */
export class AnalysisPool {
  private readonly threads = new Threads<typeof jobs>(
    () => new URL('analysis-worker.js', import.meta.url),
    THREADS,
    // With a large young generation, V8 frees a page's tree without first copying it several times.
    { maxYoungGenerationSizeMb: 192 },
  );

  /** The pages with their results, in order and in batches. Only a few batches are ever ahead. */
  async *analyse<Saved extends SavedFile>(
    saved: SavedPages,
    all: Iterable<Saved>,
  ): AsyncGenerator<[Saved, Document][]> {
    const ahead: Promise<[Saved, Document][]>[] = [];
    for (const pages of batchesOf(all)) {
      const paired = this.threads
        .run('analyse', { saved, pages })
        .then((documents) => pages.map((page, at): [Saved, Document] => [page, documents[at]!]));
      // Its failure is thrown when it is awaited, or not at all if the reader has left.
      paired.catch(() => {});
      if (ahead.push(paired) > 2 * THREADS) yield await (ahead.shift() as typeof paired);
    }
    for (const paired of ahead) yield await paired;
  }

  close(): Promise<void> {
    return this.threads.end();
  }
}

function* batchesOf<Saved extends SavedFile>(pages: Iterable<Saved>): Iterable<Saved[]> {
  let batch: Saved[] = [];
  let bytes = 0;
  for (const page of pages) {
    bytes += page.bytes;
    if (batch.push(page) < BATCH_PAGES && bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
