import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import type * as Worker from './analysis-worker.js';
import type { SavedFile, SavedPages } from '../../store/saved-pages.js';

const BATCH_PAGES = 32;
const BATCH_BYTES = 2_000_000;
const MAX_THREADS = 8;

type WorkerFunction = 'analyse' | 'toMarkdown';
type Result<Name extends WorkerFunction> = Awaited<ReturnType<(typeof Worker)[Name]>>[number];

/** Worker threads that read saved pages. */
export class AnalysisPool {
  private readonly threads = Math.min(availableParallelism(), MAX_THREADS);
  private readonly pool = new Piscina({
    filename: new URL('analysis-worker.js', import.meta.url).href,
    minThreads: 0,
    maxThreads: this.threads,
    idleTimeout: 10_000,
  });

  constructor(private readonly saved: SavedPages) {}

  /** The pages with their results, in order and in batches. Only a few batches are ever ahead. */
  async *map<Name extends WorkerFunction, Page extends SavedFile>(
    name: Name,
    pages: Iterable<Page>,
  ): AsyncGenerator<[Page, Result<Name>][]> {
    const ahead: Promise<[Page, Result<Name>][]>[] = [];
    for (const batch of batchesOf(pages)) {
      const results = this.pool.run({ saved: this.saved, pages: batch }, { name }) as Promise<
        Result<Name>[]
      >;
      const paired = results.then((all) =>
        batch.map((page, at): [Page, Result<Name>] => [page, all[at] as Result<Name>]),
      );
      // Its failure is thrown when it is awaited, or not at all if the reader has left.
      paired.catch(() => {});
      if (ahead.push(paired) > 2 * this.threads) yield await (ahead.shift() as typeof paired);
    }
    for (const paired of ahead) yield await paired;
  }

  close(): Promise<void> {
    return this.pool.destroy();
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
