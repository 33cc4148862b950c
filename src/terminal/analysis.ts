import { setTimeout as sleep } from 'node:timers/promises';
import { InterruptedError, messageOf } from '../errors.js';
import { Analyser } from '../library/analysis/analyser.js';
import { openLibrary } from '../library/library.js';
import type { Database } from '../store/database.js';
import { holdsCrawl } from '../store/folder.js';
import { plural } from '../text/format/figures.js';
import { interrupt } from './interrupt.js';
import { warn } from './output/messages.js';
import { progressBar } from './output/progress.js';

const PROBLEMS_TO_SHOW = 5;
const LOOK_EVERY = 300;

/** Analyses whatever pages are not analysed yet, then hands over the library. */
export function withLibrary<T>(dir: string, use: (db: Database) => T | Promise<T>): Promise<T> {
  return withAnalyser(dir, async (analyser, db) => {
    if (analyser.pending > 0) await analyseInView(analyser);
    await analyser.conclude();
    if (db.value('SELECT 1 FROM documents LIMIT 1') === undefined) {
      warn(`${dir} holds no saved page; a crawl with --no-save keeps none`);
    }
    return use(db);
  });
}

async function withAnalyser<T>(
  dir: string,
  use: (analyser: Analyser, db: Database) => Promise<T>,
): Promise<T> {
  const db = openLibrary(dir);
  const analyser = new Analyser(dir, db);
  try {
    return await use(analyser, db);
  } finally {
    await analyser.close();
    db.close();
  }
}

async function analyseInView(analyser: Analyser): Promise<void> {
  const stop = new AbortController();
  const listening = interrupt().signal.subscribe(() => stop.abort());
  const bar = await progressBar('Analysing', analyser.pending);
  const problems: string[] = [];
  try {
    await analyser.analyse({
      signal: stop.signal,
      onPages: (count) => bar.advance(count),
      onProblem: (url, problem) => problems.push(`no text from ${url}: ${problem}`),
    });
  } finally {
    bar.close();
    listening.unsubscribe();
  }
  problems.slice(0, PROBLEMS_TO_SHOW).forEach(warn);
  const more = problems.length - PROBLEMS_TO_SHOW;
  if (more > 0) warn(`no text from ${plural(more, 'more page')}; see "problem" in the export`);
  if (stop.signal.aborted) throw new InterruptedError('interrupted; the same command carries on');
}

/** Analyses pages as a crawl in this process saves them, until `crawling` settles. */
export async function analyseBeside(dir: string, crawling: Promise<unknown>): Promise<void> {
  const over = new AbortController();
  const { signal } = over;
  void crawling.catch(() => {}).then(() => over.abort());
  const pause = (): Promise<void> => sleep(LOOK_EVERY, undefined, { signal }).catch(() => {});

  await pause();
  if (signal.aborted || !holdsCrawl(dir)) return;
  try {
    await withAnalyser(dir, async (analyser) => {
      for (; !signal.aborted; await pause()) await analyser.analyse({ signal });
    });
  } catch (error) {
    // The crawl is worth finishing all the same.
    warn(`analysis stopped: ${messageOf(error)}`);
  }
}
