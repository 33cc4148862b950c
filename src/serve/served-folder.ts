import { Piscina } from 'piscina';
import { messageOf } from '../errors.js';
import { Analyser } from '../analysis/analyser.js';
import { locationOf } from '../analysis/derived.js';
import { endPool } from '../analysis/end-pool.js';
import { openLibrary } from '../analysis/library.js';
import { isDamage, type Database } from '../store/database.js';
import { Auditor } from './auditor.js';
import { Background } from './background.js';
import { openCatalog } from './catalog/catalog.js';
import { RecordTable } from './record-table.js';
import type { Sources } from './views/view.js';

/** What the views read. A derived file that turns out to be damaged is made again, once. */
export class ServedFolder {
  /** Undefined while a file is being replaced. */
  sources: Sources | undefined;
  private mending: Promise<void> | undefined;
  private readonly damaged = new Set<string>();

  constructor(
    private readonly dir: string,
    private readonly warn: (message: string) => void,
    private readonly adviceFor: Sources['adviceFor'],
  ) {
    this.open();
  }

  /** Takes any error, and tells whether it is damage that will be mended. */
  mend(error: unknown): boolean {
    const { sources } = this;
    if (!sources) return true;
    const isItsFault = ({ path }: Database): boolean => messageOf(error).includes(`${path}:`);
    const file = (['library', 'catalog'] as const).find((name) => isItsFault(sources[name]));
    if (!isDamage(error) || !file || this.damaged.has(file)) return false;
    this.damaged.add(file);
    this.mending = this.closeSources()
      .then(() => this.open(file))
      .catch((cause: unknown) => {
        // The rebuild failed, as it does if crawl.db itself is damaged. What can be read is still worth showing.
        this.warn(messageOf(cause));
        this.open();
      });
    return true;
  }

  async close(): Promise<void> {
    await this.mending;
    await this.closeSources();
  }

  private open(damaged?: 'library' | 'catalog'): void {
    const { dir, warn } = this;
    const library = openLibrary(dir, { isDamaged: damaged === 'library', onRebuild: warn });
    const catalog = openCatalog(dir, { isDamaged: damaged === 'catalog', onRebuild: warn });
    const locations = { analyse: locationOf(library), catalogue: locationOf(catalog) };
    const background = new Background(dir, locations, (error) => {
      if (!this.mend(error)) warn(`indexing stopped: ${messageOf(error)}`);
    });
    this.sources = {
      dir,
      adviceFor: this.adviceFor,
      library,
      catalog,
      background,
      analyser: new Analyser(dir, library),
      auditor: new Auditor(dir, locations.catalogue.crawl),
      recordTable: new RecordTable(dir),
      readers: new Piscina({
        filename: new URL('reader-worker.js', import.meta.url).href,
        name: 'read',
        minThreads: 0,
        maxThreads: 2,
        idleTimeout: 60_000,
      }),
    };
  }

  private async closeSources(): Promise<void> {
    const { sources } = this;
    this.sources = undefined;
    sources?.auditor.close();
    await Promise.all([sources?.background.close(), sources && endPool(sources.readers)]);
    sources?.catalog.close();
    sources?.library.close();
  }
}
