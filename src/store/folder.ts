import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, diskError, FatalError } from '../errors.js';
import type { BodyStore } from './body-store.js';
import { Database } from './database.js';
import { fileStore } from './file-store.js';
import { canWrite, openReadOnly, temporaryCopy } from './read-only.js';
import { CRAWL_FORMAT } from './schema.js';

export interface WritableFolder {
  readonly dir: string;
  readonly db: Database;
  readonly store: BodyStore;
  close(): void;
}

class LockedError extends FatalError {}

/** The names that a crawl folder uses for itself. */
export const OWN_FILES = /^(pages|\.partial|\.lock|selectors\.json|(crawl|library|browse)\.db.*)$/;

const databaseIn = (dir: string): string => join(dir, 'crawl.db');
const lockIn = (dir: string): string => join(dir, '.lock');

/** Where files lie until they are whole. */
export const partialIn = (dir: string): string => join(dir, '.partial');

/** A run that was killed as it began can leave a database without tables, which is no crawl. */
export const holdsCrawl = (dir: string): boolean =>
  versionsBehind(dir) < CRAWL_FORMAT.migrations.length;

function versionsBehind(dir: string): number {
  if (!existsSync(databaseIn(dir))) return CRAWL_FORMAT.migrations.length;
  const db = openReadOnly(databaseIn(dir));
  try {
    return db.versionsBehind(CRAWL_FORMAT);
  } finally {
    db.close();
  }
}

/** Opens a crawl folder as its one writer, making it if need be. */
export function openForWriting(dir: string): WritableFolder {
  const partial = partialIn(dir);
  const opened: Database[] = [];
  const close = (): void => opened.toReversed().forEach((database) => database.close());
  try {
    mkdirSync(dir, { recursive: true });
    if (!canWrite(databaseIn(dir))) throw new FatalError(`cannot write to ${dir}: it is read-only`);
    opened.push(lock(dir));
    const db = new Database(databaseIn(dir));
    opened.push(db);
    db.migrate(CRAWL_FORMAT);
    db.exec(
      'PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 8000; PRAGMA foreign_keys = OFF; PRAGMA temp_store = MEMORY',
    );
    // What a killed run was writing.
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial);
    return { dir, db, store: fileStore(dir, { prefix: 'pages/', partial }), close };
  } catch (error) {
    close();
    if (['EEXIST', 'ENOTDIR'].includes(codeOf(error) ?? '')) {
      throw new FatalError(`cannot make the folder ${dir}: a file is in its way`);
    }
    throw error instanceof FatalError ? error : diskError(dir, error);
  }
}

/** Brings crawl.db to today's format. False if it is read-only, or an older rxcrawl is writing to it. */
export function upgradeInPlace(dir: string): boolean {
  const behind = versionsBehind(dir);
  if (behind === 0) return true;
  if (behind === CRAWL_FORMAT.migrations.length) {
    throw new FatalError(
      `${dir} holds no crawl. Start one with "rxcrawl crawl URL", or name another folder with --dir`,
    );
  }
  if (!canWrite(databaseIn(dir))) return false;
  try {
    openForWriting(dir).close();
    return true;
  } catch (error) {
    if (error instanceof LockedError) return false;
    throw error;
  }
}

/** The path of crawl.db in today's format: the folder's own, or else that of a temporary copy. */
export function crawlFileOf(dir: string): string {
  if (upgradeInPlace(dir)) return databaseIn(dir);
  const copy = new Database(temporaryCopy(databaseIn(dir)));
  try {
    copy.migrate(CRAWL_FORMAT);
    return copy.path;
  } finally {
    copy.close();
  }
}

/** Opens a crawl folder's database to read it, which works while a crawl is running. */
export const openForReading = (dir: string): Database => openReadOnly(crawlFileOf(dir));

/** Asks one thing of a crawl folder's database. */
export function readFolder<Answer>(dir: string, ask: (db: Database) => Answer): Answer {
  const db = openForReading(dir);
  try {
    return ask(db);
  } finally {
    db.close();
  }
}

/** `readFolder`, for work that takes a while. */
export async function withFolder<Answer>(
  dir: string,
  use: (db: Database) => Promise<Answer>,
): Promise<Answer> {
  const db = openForReading(dir);
  try {
    return await use(db);
  } finally {
    db.close();
  }
}

/** Whether a crawl, a recrawl or a pull is writing to the folder. */
export function isBeingWritten(dir: string): boolean {
  if (!existsSync(lockIn(dir))) return false;
  const file = new Database(lockIn(dir), { readOnly: true, wait: 0 });
  try {
    // Any read needs a shared lock, which a writer that is starting just waits out.
    file.exec('PRAGMA schema_version');
    return false;
  } catch (error) {
    return isHeld(error);
  } finally {
    file.close();
  }
}

/** A lock of the operating system's, by way of SQLite, so that it ends with the process. */
function lock(dir: string): Database {
  const file = new Database(lockIn(dir), { wait: 250 });
  try {
    file.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return file;
  } catch (error) {
    file.close();
    throw isHeld(error)
      ? new LockedError(`${dir} is locked: another rxcrawl is writing to it`)
      : error;
  }
}

const isHeld = (error: unknown): boolean =>
  error instanceof FatalError && error.message.includes('is locked');
