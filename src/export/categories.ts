import { constants, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../store/database.js';
import { categoriesIn, exportedPages } from './exported.js';
import { labelFolder } from '../store/file-name.js';
import { pathOf, type Shelf } from '../store/saved-pages.js';
import { makeFile, withinPages } from './destination.js';

/** Copies each page that has a category into that category's folder. Returns how many. */
export function exportCategories(shelf: Shelf, library: Database, to: string): number {
  const labels = categoriesIn(library);
  const folders = new Map(labels.map((label) => [label, labelFolder(label, labels)]));
  let count = 0;
  for (const { category, file } of exportedPages(library)) {
    const folder = category === null ? undefined : folders.get(category);
    if (folder === undefined) continue;
    makeFile(join(to, folder, withinPages(shelf, file)), (path) =>
      copyFileSync(pathOf(shelf, file), path, constants.COPYFILE_FICLONE),
    );
    count++;
  }
  return count;
}
