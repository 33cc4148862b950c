import { messageOf } from '../errors.js';
import { Analyser } from '../analysis/analyser.js';
import { locationOf } from '../analysis/derived.js';
import { openLibrary } from '../analysis/library.js';
import { damagedFile } from '../store/database.js';
import { Background } from './background.js';
import { openCatalog } from './catalog/catalog.js';
import { RecordTable } from './record-table.js';
import type { Sources, Wording } from './views/view.js';
import { Threads } from '../threads.js';

/** What the views read. A derived file that turns out to be damaged is made again, once. */
export class ServedFolder {
  /** Undefined while a file is being replaced. */
  sources: Sources | undefined;
  private mending: Promise<void> | undefined;
  private readonly damaged = new Set<string>();

  constructor(
    private readonly dir: string,
    private readonly warn: (message: string) => void,
    private readonly wording: Wording,
  ) {
    this.open();
  }

  /** Takes any error, and tells whether it is damage that will be mended. */
  mend(error: unknown): boolean {
    const { sources } = this;
    if (!sources) return true;
    const path = damagedFile(error);
    const file = (['library', 'catalog'] as const).find((name) => sources[name].path === path);
    if (!file || this.damaged.has(file)) return false;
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
    const background = new Background(dir, locationOf(catalog), locationOf(library), (error) => {
      if (!this.mend(error)) warn(`indexing stopped: ${messageOf(error)}`);
    });
    this.sources = {
      dir,
      ...this.wording,
      library,
      catalog,
      background,
      analyser: new Analyser(dir, library),
      recordTable: new RecordTable(dir),
      readers: new Threads(() => new URL('reader-worker.js', import.meta.url), 2),
    };
  }

  private async closeSources(): Promise<void> {
    const { sources } = this;
    this.sources = undefined;
    await Promise.all([sources?.background.close(), sources?.readers.end()]);
    sources?.catalog.close();
    sources?.library.close();
  }
}
