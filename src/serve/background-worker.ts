import { setTimeout as sleep } from 'node:timers/promises';
import { Analyser } from '../analysis/analyser.js';
import { countCategories, type CategoryCounts } from '../analysis/categories/categories.js';
import { openAt, type Location } from '../analysis/derived.js';
import { LIBRARY_FORMAT } from '../analysis/library.js';
import type { Audit } from '../audit/audit.js';
import { noteOf } from '../store/notes.js';
import { changeMark, openReadOnly } from '../store/read-only.js';
import { offer } from '../threads.js';
import { CATALOG_FORMAT } from './catalog/catalog.js';
import { Cataloguer, isRecrawled } from './catalog/cataloguer.js';

export interface Analysis {
  /** Saved pages that search does not know yet. */
  readonly pending: number;
  readonly categories: CategoryCounts['categories'];
}

type Folder = Location & { readonly dir: string };

const LOOK_EVERY = 250;
/** The pause after finding duplicates and categories, as a multiple of the time that this took. */
const REST = 10;

let needsLinks = false;

/** Keeps browse.db up to date. Links are indexed only once a view has asked for them, or after a recrawl. */
async function catalogue(location: Location): Promise<never> {
  const db = openAt(location, CATALOG_FORMAT);
  const cataloguer = new Cataloguer(db);
  try {
    for (;;) {
      needsLinks ||= noteOf(db, 'linked') !== undefined || isRecrawled(db);
      const isBehind = [cataloguer.list(), needsLinks && cataloguer.link()].includes(true);
      if (!isBehind) cataloguer.compare();
      await sleep(isBehind ? 0 : LOOK_EVERY);
    }
  } finally {
    db.close();
  }
}

/** Keeps library.db up to date. */
async function analyse(folder: Folder, report: (news: Partial<Analysis>) => void): Promise<never> {
  const db = openAt(folder, LIBRARY_FORMAT);
  const analyser = new Analyser(folder.dir, db).retrySlowPages();
  // These move when another connection commits: a crawl to the one file, `classify` to the other.
  const versions = (): string => ['crawl', 'main'].map((schema) => changeMark(db, schema)).join();
  let [analysed, concluded, restUntil] = ['', '', 0];
  try {
    for (; ; await sleep(LOOK_EVERY)) {
      const current = versions();
      if (current !== analysed) {
        let { pending } = analyser;
        report({ pending });
        await analyser.analyse({
          onPages: (count) => report({ pending: Math.max(0, (pending -= count)) }),
        });
        analysed = current;
      }
      const began = performance.now();
      if (current === concluded || began < restUntil) continue;
      await analyser.conclude();
      report({ categories: countCategories(db).categories });
      concluded = current;
      restUntil = performance.now() + REST * (performance.now() - began);
    }
  } finally {
    db.close();
  }
}

async function auditOf(folder: Folder): Promise<Audit> {
  // These are slow to load, and the other threads do without them.
  const [{ audit }, { Site }] = await Promise.all([
    import('../audit/audit.js'),
    import('../audit/site.js'),
  ]);
  const [db, library] = [openReadOnly(folder.crawl), openAt(folder, LIBRARY_FORMAT)];
  const analyser = new Analyser(folder.dir, library);
  try {
    const site = new Site(folder.dir, db);
    await analyser.analyse();
    await analyser.conclude();
    return await audit(site, library, undefined, [], () => {});
  } finally {
    await analyser.close();
    for (const each of [db, library]) each.close();
  }
}

export const jobs = offer({
  catalogue,
  needLinks: () => void (needsLinks = true),
  analyse,
  audit: auditOf,
});
