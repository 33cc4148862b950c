import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Database, isDamage, type Format } from '../store/database.js';
import { crawlFileOf, upgradeInPlace } from '../store/folder.js';
import { noteOf, setNote } from '../store/notes.js';
import { isPrivate, shutOutOthers } from '../store/owner-only.js';
import {
  canWrite,
  filesOf,
  openReadOnly,
  temporaryCopy,
  temporaryPath,
  uriForReading,
} from '../store/read-only.js';
import { belongsToCrawl, noteProvenance } from './provenance.js';

/** A kind of file beside crawl.db whose contents can be worked out from the crawl again. */
export interface DerivedFormat extends Format {
  readonly name: string;
  /** The table that has the `id` and `url` of the crawl's rows. */
  readonly urlTable: string;
  /** Notes that cannot be worked out, and so are saved from a damaged file if they can be read. */
  readonly keptNotes: readonly string[];
  /** Run on each connection that writes. */
  readonly pragmas?: string;
}

export interface Opening {
  /** The file has proved to be damaged. */
  readonly isDamaged?: boolean;
  readonly onRebuild?: (reason: string) => void;
}

/** Where an open derived file and its crawl are: in the crawl folder, or in temporary copies. */
export interface Location {
  readonly path: string;
  readonly crawl: string;
}

/**
 * Opens a derived file for writing, with crawl.db attached read-only as `crawl`. One that is missing,
 * damaged or another crawl's starts empty. If the folder cannot be written to, this is a copy.
 */
export function openDerived(dir: string, format: DerivedFormat, opening: Opening = {}): Database {
  const { isDamaged = false, onRebuild } = opening;
  const own = join(dir, format.name);
  let db: Database | undefined;
  try {
    if (isDamaged) verifyCrawl(dir);
    // In a read-only folder this file is copied before crawl.db is, so that it cannot be ahead of the crawl.
    const path = canUpdate(dir, format)
      ? own
      : isDamaged || !existsSync(own)
        ? temporaryPath(own)
        : temporaryCopy(own);
    const location = { path, crawl: crawlFileOf(dir) };
    const kept = isDamaged ? salvage({ ...location, path: own }, format) : [];
    db = isDamaged ? undefined : openAt(location, format);
    if (!db || !belongsToCrawl(db, format.urlTable)) {
      onRebuild?.(`${own} ${db ? 'is from another crawl' : 'is damaged'}, so it is made again`);
      db?.close();
      db = openAt({ ...location, path: emptied(path) }, format);
    }
    if (isPrivate(db, 'crawl')) filesOf(db.path).forEach(shutOutOthers);
    for (const [name, value] of kept) setNote(db, name, value);
    if (noteOf(db, 'provenance') === undefined) noteProvenance(db);
    db.commit();
    return db;
  } catch (error) {
    db?.close();
    if (isDamaged || !isDamage(error)) throw error;
    return openDerived(dir, format, { ...opening, isDamaged: true });
  }
}

/** False in a read-only folder, and in one that an older rxcrawl is at work in. */
export const canUpdate = (dir: string, { name }: DerivedFormat): boolean =>
  upgradeInPlace(dir) && canWrite(join(dir, name));

/** Opens a derived file only to read it, if it is sound, in today's format and passes a test. */
export function openIfUsable(
  dir: string,
  format: DerivedFormat,
  isUsable: (db: Database) => boolean,
): Database | undefined {
  const path = join(dir, format.name);
  if (!existsSync(path)) return undefined;
  const db = openReadOnly(path);
  try {
    if (db.versionsBehind(format) === 0) {
      attach(db, crawlFileOf(dir));
      if (belongsToCrawl(db, format.urlTable) && isUsable(db)) return db;
    }
  } catch {
    // `openDerived` meets the same fault, and mends or reports it.
  }
  db.close();
  return undefined;
}

export const locationOf = (db: Database): Location => ({
  path: db.path,
  crawl: db.value<string>(`SELECT file FROM pragma_database_list WHERE name = 'crawl'`) as string,
});

/** Another connection to what `openDerived` has opened. */
export function openAt({ path, crawl }: Location, format: DerivedFormat): Database {
  const db = new Database(path, { wait: 120_000 });
  try {
    db.migrate(format);
    if (format.pragmas) db.exec(format.pragmas);
    attach(db, crawl);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

function attach(db: Database, crawl: string): void {
  db.get('ATTACH ? AS crawl', uriForReading(crawl));
}

/** SQLite does not say which of a connection's files is damaged. This throws if crawl.db is. */
function verifyCrawl(dir: string): void {
  const crawl = openReadOnly(join(dir, 'crawl.db'));
  try {
    crawl.verify();
  } finally {
    crawl.close();
  }
}

/** Reads the `keptNotes` of a damaged file, if they can still be read and belong to this crawl. */
function salvage(
  { path, crawl }: Location,
  { keptNotes, urlTable }: DerivedFormat,
): [string, string][] {
  let db: Database | undefined;
  try {
    db = openReadOnly(path);
    attach(db, crawl);
    const notes: [string, string][] = [];
    for (const name of belongsToCrawl(db, urlTable) ? keptNotes : []) {
      const value = noteOf(db, name);
      if (value !== undefined) notes.push([name, value]);
    }
    return notes;
  } catch {
    return [];
  } finally {
    db?.close();
  }
}

/** Removes a file and returns its path. If it cannot, as when Windows has it open, it returns a temporary path. */
function emptied(path: string): string {
  try {
    for (const file of filesOf(path)) rmSync(file, { force: true });
    return path;
  } catch {
    return temporaryPath(path);
  }
}
