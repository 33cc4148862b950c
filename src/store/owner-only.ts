import { chmodSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../errors.js';
import type { Database } from './database.js';

// What was fetched with credentials is for the user who had them, and so is all that is made of it.

export const OWNER_ONLY = { file: 0o600, folder: 0o700 } as const;

/** The note by which a crawl folder knows that it is private. */
export const PRIVATE = 'private';

/** @param schema The name under which crawl.db is open. */
export const isPrivate = (db: Database, schema: 'main' | 'crawl'): boolean =>
  db.value(`SELECT 1 FROM ${schema}.notes WHERE name = ?`, PRIVATE) !== undefined;

/** Takes others' permissions from a file or a folder, if it is there. */
export function shutOutOthers(path: string): void {
  try {
    const stats = lstatSync(path);
    if (stats.mode & 0o077 && !stats.isSymbolicLink()) chmodSync(path, stats.mode & 0o700);
  } catch (error) {
    // Some disks, such as FAT, have no permissions, and another user's file keeps its own.
    if (!['ENOENT', 'EPERM', 'ENOTSUP', 'EROFS'].includes(codeOf(error) ?? '')) throw error;
  }
}

/** The same, with all that it holds. */
export function shutOutOthersBelow(path: string): void {
  shutOutOthers(path);
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory())
    for (const name of readdirSync(path)) shutOutOthersBelow(join(path, name));
}
