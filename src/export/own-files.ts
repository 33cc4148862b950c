import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { Database } from '../store/database.js';
import { digestOfFile } from './manifest.js';

// Signs by which an export knows a file of its own that no manifest names.

const HEAD_BYTES = 4096;

/** The start of a file as text; empty if there is no such file. */
export function headOf(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return '';
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.alloc(HEAD_BYTES);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** Tells whether a file is a copy of one that a recrawl has replaced since. */
export function isEarlierVersion(db: Database): (path: string) => boolean {
  let digests: Set<string> | undefined;
  return (path) =>
    (digests ??= new Set(db.values<string>('SELECT digest FROM versions'))).has(digestOfFile(path));
}
