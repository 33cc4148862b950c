import { constants, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { categoriesIn } from '../library/categories/categories.js';
import type { Database } from '../store/database.js';
import { labelFolder } from '../store/file-name.js';
import { pathOf, type SavedPages } from '../store/saved-pages.js';
import { makeFile, withinPages } from './destination.js';
import { exportedPages } from './pages.js';

/** Copies each page that has a category into that category's folder. Returns how many. */
export async function exportCategories(
  saved: SavedPages,
  library: Database,
  to: string,
): Promise<number> {
  const labels = categoriesIn(library);
  const folders = new Map(labels.map((label) => [label, labelFolder(label, labels)]));
  let count = 0;
  for (const { category, file } of exportedPages(library)) {
    const folder = category === null ? undefined : folders.get(category);
    if (folder === undefined) continue;
    await makeFile(join(to, folder, withinPages(saved, file)), (path) =>
      copyFileSync(pathOf(saved, file), path, constants.COPYFILE_FICLONE),
    );
    count++;
  }
  return count;
}
