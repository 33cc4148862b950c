import { setTimeout as sleep } from 'node:timers/promises';
import { Analyser } from '../analysis/analyser.js';
import { canUpdate, openIfUsable } from '../analysis/derived.js';
import { LIBRARY_FORMAT, openLibrary } from '../analysis/library.js';
import { FatalError, messageOf } from '../errors.js';
import { isDamage, type Database } from '../store/database.js';
import { holdsCrawl } from '../store/folder.js';
import { plural } from '../text/format/figures.js';
import type { Terminal } from './terminal.js';

const PROBLEMS_TO_SHOW = 5;
const LOOK_EVERY = 300;

/**
 * What a command does with the library.
 *
 * - `query` reads a little. If it meets damage, the library is rebuilt and the query is run again.
 * - `stream` prints every page. It cannot take its output back, so the tables are verified first.
 * - `write` stores something, so a temporary copy of a read-only library will not do.
 */
type Use = 'query' | 'stream' | 'write';

/** Analyses the pages that are not analysed yet, then calls `use` with the open library.db. */
export async function withLibrary<T>(
  dir: string,
  terminal: Terminal,
  use: (db: Database) => T | Promise<T>,
  kind: Use = 'query',
): Promise<T> {
  const isReadOnly = !canUpdate(dir, LIBRARY_FORMAT);
  if (isReadOnly && kind === 'write') {
    throw new FatalError(
      `cannot write to ${dir}: it is read-only, or an older rxcrawl is writing to it`,
    );
  }
  const runOn = (db: Database): Promise<T> =>
    withAnalyser(dir, db, async (analyser) => {
      await catchUp(dir, db, analyser.retrySlowPages(), terminal);
      if (kind === 'stream') for (const table of ['documents', 'texts']) db.verify(table);
      return use(db);
    });
  const isUpToDate = (db: Database): boolean => new Analyser(dir, db).retrySlowPages().isUpToDate;
  // A read-only library is copied in order to be updated, which one that is current can be spared.
  const asItIs = isReadOnly && openIfUsable(dir, LIBRARY_FORMAT, isUpToDate);
  const db = asItIs || openLibrary(dir, { onRebuild: terminal.warn });
  try {
    return await runOn(db);
  } catch (error) {
    if (!isDamage(error)) throw error;
    return runOn(openLibrary(dir, { isDamaged: true, onRebuild: terminal.warn }));
  }
}

async function catchUp(
  dir: string,
  db: Database,
  analyser: Analyser,
  terminal: Terminal,
): Promise<void> {
  const { warn } = terminal;
  const named = analyser.pending > 0 ? await analyseWithProgress(analyser, terminal) : 0;
  await analyser.conclude();
  const { unread, textless } = analyser;
  if (unread > 0) {
    warn(
      `cannot read ${plural(unread, 'saved file')} in ${dir}; the next crawl or recrawl fetches those that are missing or cut short`,
    );
  }
  if (textless > 0 && textless + unread > named)
    warn(`no text from ${plural(textless, 'page')} in ${dir}; see "problem" in the export`);
  if (db.value('SELECT 1 FROM documents LIMIT 1') === undefined) {
    warn(`${dir} holds no saved page; a crawl with --no-save keeps none`);
  }
}

async function withAnalyser<T>(
  dir: string,
  db: Database,
  use: (analyser: Analyser) => Promise<T>,
): Promise<T> {
  const analyser = new Analyser(dir, db);
  try {
    return await use(analyser);
  } finally {
    await analyser.close();
    db.close();
  }
}

/** Resolves to the number of pages whose problems it has named. */
async function analyseWithProgress(
  analyser: Analyser,
  { signal, warn, io }: Terminal,
): Promise<number> {
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const format = 'Analysing {bar} {value}/{total}, {eta_formatted} left';
  // It shows only on a terminal.
  const bar = new SingleBar(
    { format, stream: io.stderr, clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  bar.start(analyser.pending, 0);
  const problems: string[] = [];
  try {
    await analyser.analyse({
      signal,
      onPages: (count) => bar.increment(count),
      onProblem: (url, problem) => problems.push(`no text from ${url}: ${problem}`),
    });
  } finally {
    bar.stop();
  }
  signal.throwIfAborted();
  problems.slice(0, PROBLEMS_TO_SHOW).forEach(warn);
  return Math.min(problems.length, PROBLEMS_TO_SHOW);
}

/** Analyses pages as a crawl in this process saves them, until `crawling` settles. */
export async function analyseBeside(
  dir: string,
  crawling: Promise<unknown>,
  terminal: Terminal,
): Promise<void> {
  const over = new AbortController();
  const { signal } = over;
  void crawling.catch(() => {}).then(() => over.abort());
  const pause = (): Promise<void> => sleep(LOOK_EVERY, undefined, { signal }).catch(() => {});

  await pause();
  if (signal.aborted || !holdsCrawl(dir)) return;
  try {
    await withAnalyser(dir, openLibrary(dir, { onRebuild: terminal.warn }), async (analyser) => {
      for (; !signal.aborted; await pause()) await analyser.analyse({ signal });
    });
  } catch (error) {
    // The crawl is worth finishing all the same.
    terminal.warn(`analysis stopped: ${messageOf(error)}`);
  }
}
