import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, diskError, FatalError } from '../errors.js';
import { fileStore, type BodyStore } from './body-store.js';
import { Database } from './database.js';
import { setNote } from './notes.js';
import { isPrivate, OWNER_ONLY, PRIVATE, shutOutOthers, shutOutOthersBelow } from './owner-only.js';
import { canWrite, openReadOnly, temporaryCopy } from './read-only.js';
import { CRAWL_FORMAT } from './schema.js';
import { areSecretsRemoved, removeStoredSecrets } from './stored-secrets.js';

export interface WritableFolder {
  readonly dir: string;
  readonly db: Database;
  readonly store: BodyStore;
  close(): void;
}

class LockedError extends FatalError {}

/** The names that a crawl folder uses for itself. */
export const OWN_FILES =
  /^(pages|\.partial|\.lock.*|(selectors|delivery)\.json|(crawl|library|browse)\.db.*)$/;

const databaseIn = (dir: string): string => join(dir, 'crawl.db');
const lockIn = (dir: string): string => join(dir, '.lock');

/** Where files lie until they are whole. */
export const partialIn = (dir: string): string => join(dir, '.partial');

/** A run that was killed as it began can leave a database without tables, which is no crawl. */
export const holdsCrawl = (dir: string): boolean =>
  versionsBehind(dir) < CRAWL_FORMAT.migrations.length;

function versionsBehind(dir: string): number {
  if (!existsSync(databaseIn(dir))) return CRAWL_FORMAT.migrations.length;
  return ask(databaseIn(dir), (db) => db.versionsBehind(CRAWL_FORMAT));
}

function ask<Answer>(path: string, question: (db: Database) => Answer): Answer {
  const db = openReadOnly(path);
  try {
    return question(db);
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
    const wasPrivate = isPrivate(db, 'main');
    mkdirSync(partial, { mode: wasPrivate ? OWNER_ONLY.folder : undefined });
    const files = fileStore(dir, { prefix: 'pages/', partial, isPrivate: wasPrivate });
    const keepPrivate = (): void => {
      files.keepPrivate?.();
      shutFolder(dir, !isPrivate(db, 'main'));
      setNote(db, PRIVATE, 'yes');
    };
    removeStoredSecrets(db, keepPrivate, dir);
    return { dir, db, store: { ...files, keepPrivate }, close };
  } catch (error) {
    close();
    if (['EEXIST', 'ENOTDIR'].includes(codeOf(error) ?? '')) {
      throw new FatalError(`cannot make the folder ${dir}: a file is in its way`);
    }
    throw error instanceof FatalError ? error : diskError(dir, error);
  }
}

/** @param isFirst Whether the saved pages are still open to others. */
function shutFolder(dir: string, isFirst: boolean): void {
  const names = readdirSync(dir);
  const own = names.filter((name) => OWN_FILES.test(name));
  // One that holds other things too, such as a home folder, is not the crawl's to close.
  if (own.length === names.length) shutOutOthers(dir);
  for (const name of own) (isFirst ? shutOutOthersBelow : shutOutOthers)(join(dir, name));
}

/** Brings crawl.db to today's format. False if it is read-only, or an older rxcrawl is writing to it. */
export function upgradeInPlace(dir: string): boolean {
  const behind = versionsBehind(dir);
  if (behind === 0 && ask(databaseIn(dir), areSecretsRemoved)) return true;
  if (behind === CRAWL_FORMAT.migrations.length) {
    throw new FatalError(`${dir} holds no crawl`, { remedy: 'startCrawl' });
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
    removeStoredSecrets(copy, () => setNote(copy, PRIVATE, 'yes'));
    return copy.path;
  } finally {
    copy.close();
  }
}

/** Opens a crawl folder's database to read it, which works while a crawl is running. */
export const openForReading = (dir: string): Database => openReadOnly(crawlFileOf(dir));

/** Asks one thing of a crawl folder's database. */
export const readFolder = <Answer>(dir: string, question: (db: Database) => Answer): Answer =>
  ask(crawlFileOf(dir), question);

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

/** `readFolder`, for what is streamed. The connection lasts as long as the reading. */
export function* streamFolder<Item>(
  dir: string,
  read: (db: Database) => Iterable<Item>,
): Iterable<Item> {
  const db = openForReading(dir);
  try {
    yield* read(db);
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

const isHeld = (error: unknown): boolean => codeOf(error) === 'SQLITE_BUSY';
