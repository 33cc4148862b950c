import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  rmSync,
  statSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { diskError } from '../errors.js';
import { Database, readOnlyUri } from './database.js';

// How to read a database in a folder that this process cannot, or must not, write to.

export function hasAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** The files of a database: itself, its log, and the index of that log. */
export const filesOf = (path: string): string[] => [path, `${path}-wal`, `${path}-shm`];

export const canWrite = (path: string): boolean =>
  [dirname(path), ...filesOf(path).filter(existsSync)].every((file) =>
    hasAccess(file, constants.W_OK),
  );

/** Even a reader needs a log and its index, which SQLite cannot make in a read-only folder. */
export function uriForReading(path: string): string {
  const uri = readOnlyUri(pathToFileURL(resolve(path)));
  if (hasAccess(dirname(path), constants.W_OK) || filesOf(path).every(existsSync)) return uri;
  if (!statSync(`${path}-wal`, { throwIfNoEntry: false })?.size) return `${uri}&immutable=1`;
  const copy = temporaryPath(path);
  try {
    for (const suffix of ['', '-wal']) copyFileSync(path + suffix, copy + suffix);
  } catch (error) {
    throw diskError(copy, error);
  }
  return uriForReading(copy);
}

/**
 * A mark that changes when another connection commits to the file. Where the log's index is read-only
 * and no writer is about, SQLite reports a change at every look, and then the files have to tell.
 */
export function changeMark(db: Database, schema: string): string {
  const look = (): unknown => db.value(`PRAGMA ${schema}.data_version`);
  const version = look();
  if (look() === version) return String(version);
  const path = db.value<string>('SELECT file FROM pragma_database_list WHERE name = ?', schema);
  return filesOf(path as string)
    .map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs)
    .join();
}

export const openReadOnly = (path: string): Database =>
  new Database(path, { readOnly: true, uri: uriForReading(path) });

/** A copy to write to, as of one moment even while another process writes to the original. */
export function temporaryCopy(path: string): string {
  const copy = temporaryPath(path);
  const db = openReadOnly(path);
  try {
    db.get('VACUUM INTO ?', copy);
    return copy;
  } finally {
    db.close();
  }
}

/** A place for a file of this name, which is gone when the process ends. */
export function temporaryPath(path: string): string {
  try {
    return join(mkdtempSync(join((temporaryRoot ??= newRoot()), 'db-')), basename(path));
  } catch (error) {
    throw diskError(tmpdir(), error);
  }
}

let temporaryRoot: string | undefined;

function newRoot(): string {
  const root = mkdtempSync(join(tmpdir(), 'rxcrawl-'));
  process.once('exit', () => {
    try {
      rmSync(root, { recursive: true, force: true });
    } catch {
      // Windows keeps a file that the driver still has open.
    }
  });
  return root;
}
