import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import type { SavedFile, SavedPages } from '../store/saved-pages.js';
import type { Document } from './documents.js';
import { endPool } from './end-pool.js';

const BATCH_PAGES = 32;
const BATCH_BYTES = 2_000_000;
const MAX_THREADS = 8;

/** Worker threads that read saved pages. */
export class AnalysisPool {
  private readonly threads = Math.min(availableParallelism(), MAX_THREADS);
  private readonly pool = new Piscina({
    filename: new URL('analysis-worker.js', import.meta.url).href,
    name: 'analyse',
    minThreads: 0,
    maxThreads: this.threads,
    idleTimeout: 10_000,
    // With a large young generation, V8 frees a page's tree without first copying it several times.
    resourceLimits: { maxYoungGenerationSizeMb: 192 },
  });

  constructor(private readonly saved: SavedPages) {}

  /** The pages with their results, in order and in batches. Only a few batches are ever ahead. */
  async *analyse<Page extends SavedFile>(
    pages: Iterable<Page>,
  ): AsyncGenerator<[Page, Document][]> {
    const ahead: Promise<[Page, Document][]>[] = [];
    for (const batch of batchesOf(pages)) {
      const results = this.pool.run({ saved: this.saved, pages: batch }) as Promise<Document[]>;
      const paired = results.then((all) =>
        batch.map((page, at): [Page, Document] => [page, all[at]!]),
      );
      // Its failure is thrown when it is awaited, or not at all if the reader has left.
      paired.catch(() => {});
      if (ahead.push(paired) > 2 * this.threads) yield await (ahead.shift() as typeof paired);
    }
    for (const paired of ahead) yield await paired;
  }

  close(): Promise<void> {
    return endPool(this.pool);
  }
}

function* batchesOf<Page extends SavedFile>(pages: Iterable<Page>): Iterable<Page[]> {
  let batch: Page[] = [];
  let bytes = 0;
  for (const page of pages) {
    bytes += page.bytes;
    if (batch.push(page) < BATCH_PAGES && bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
