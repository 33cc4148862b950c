import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { Analyser } from '../analysis/analyser.js';
import { countCategories } from '../analysis/categories/categories.js';
import { openAt } from '../analysis/derived.js';
import { LIBRARY_FORMAT } from '../analysis/library.js';
import { noteOf } from '../store/notes.js';
import { changeMark } from '../store/read-only.js';
import type { Analysis, WorkerData, Message } from './background.js';
import { CATALOG_FORMAT, withLargeCache } from './catalog/catalog.js';
import { Cataloguer, isRecrawled } from './catalog/cataloguer.js';

const LOOK_EVERY = 250;
/** The pause after finding duplicates and categories, as a multiple of the time that this took. */
const REST = 10;

const { dir, job, location } = workerData as WorkerData;
const stop = new AbortController();
const { signal } = stop;
let needsLinks = false;

const pause = (time: number): Promise<void> => sleep(time, undefined, { signal }).catch(() => {});
const report = (news: Partial<Analysis>): void => parentPort?.postMessage(news);

/** Keeps browse.db up to date. Links are indexed only once a view has asked for them, or after a recrawl. */
async function catalogue(): Promise<void> {
  const db = withLargeCache(openAt(location, CATALOG_FORMAT));
  const cataloguer = new Cataloguer(db);
  try {
    while (!signal.aborted) {
      needsLinks ||= noteOf(db, 'linked') !== undefined || isRecrawled(db);
      const isBehind = [cataloguer.list(), needsLinks && cataloguer.link()].includes(true);
      if (!isBehind) cataloguer.compare();
      await pause(isBehind ? 0 : LOOK_EVERY);
    }
  } finally {
    db.close();
  }
}

/** Keeps library.db up to date. */
async function analyse(): Promise<void> {
  const db = openAt(location, LIBRARY_FORMAT);
  const analyser = new Analyser(dir, db).retrySlowPages();
  // These move when another connection commits: a crawl to the one file, `classify` to the other.
  const versions = (): string => ['crawl', 'main'].map((schema) => changeMark(db, schema)).join();
  let [analysed, concluded, restUntil] = ['', '', 0];
  try {
    for (; !signal.aborted; await pause(LOOK_EVERY)) {
      const current = versions();
      if (current !== analysed) {
        let { pending } = analyser;
        report({ pending });
        const onPages = (count: number): void =>
          report({ pending: Math.max(0, (pending -= count)) });
        await analyser.analyse({ signal, onPages });
        analysed = current;
      }
      const began = performance.now();
      if (current === concluded || began < restUntil || signal.aborted) continue;
      await analyser.conclude();
      report({ categories: countCategories(db).categories });
      concluded = current;
      restUntil = performance.now() + REST * (performance.now() - began);
    }
  } finally {
    await analyser.close();
    db.close();
  }
}

parentPort?.on('message', (message: Message) => {
  if (message === 'stop') stop.abort();
  else needsLinks = true;
});
const work = job === 'catalogue' ? catalogue : analyse;
await work();
parentPort?.close();
