import { constants, copyFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { categoriesIn } from '../analysis/categories/categories.js';
import { labelFolder } from '../store/file-name.js';
import { leftOut, wholePathOf } from '../store/saved-pages.js';
import { withinPages, type ExportJob } from './destination.js';
import { ExportFolder } from './export-folder.js';
import { isEarlierVersion } from './own-files.js';
import { exportedPages } from './pages.js';

/** Copies each page that has a category into that category's folder. Returns how many. */
export async function exportCategories(job: ExportJob): Promise<number> {
  const { saved, db: library, to, warn } = job;
  const labels = categoriesIn(library);
  const folders = new Map(labels.map((label) => [label, labelFolder(label, labels)]));
  const out = new ExportFolder(to, job, { recognises: isEarlierVersion(library) });
  /** The folder that each page has gone to, by the rest of its name. */
  const placed = new Map<string, string>();
  for (const page of exportedPages(library)) {
    const folder = page.category === null ? undefined : folders.get(page.category);
    if (folder === undefined) continue;
    let source: string;
    try {
      source = wholePathOf(saved, page);
    } catch (error) {
      warn(leftOut(page.url, page.file, error));
      continue;
    }
    const name = withinPages(saved, page.file);
    await out.write(join(folder, name), (path) =>
      copyFileSync(source, path, constants.COPYFILE_FICLONE),
    );
    placed.set(name, folder);
  }
  // A page whose category has changed would otherwise be in both folders.
  out.remove((name) => {
    const [folder, ...rest] = name.split(sep);
    return (placed.get(rest.join(sep)) ?? folder) !== folder;
  });
  out.close();
  return placed.size;
}
