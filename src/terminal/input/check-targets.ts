import { existsSync, readdirSync, statSync, type Dirent } from 'node:fs';
import { dirname, join } from 'node:path';
import { urlIn, type Mount } from '../../check/folder-http.js';
import { FatalError, messageOf, UsageError } from '../../errors.js';
import { absoluteUrl } from '../../web/url/url.js';
import { seedOrFault } from './seed-url.js';
import { parseSeed } from './seeds.js';
import { looksLikePath } from './user-file.js';

export interface Targets {
  /** As a report may show them: without passwords. */
  readonly names: readonly string[];
  readonly seeds: readonly string[];
  readonly mounts: readonly Mount[];
  /** Whether all of them are on disk. */
  readonly areLocal: boolean;
}

/** Reads `URL|FOLDER…`. Every HTML file in a folder is a seed, so pages that nothing links to count. */
export function targetsOf(words: readonly string[], baseUrl: string | undefined): Targets {
  const mounts: Mount[] = [];
  const seeds = words.flatMap((word) => {
    if (
      /^[\w-]+(\/.*)?$/.test(word) &&
      !existsSync(word) &&
      typeof seedOrFault(word) === 'string'
    ) {
      throw new UsageError(
        `cannot read ${word}: there is no such file or folder. Build the site first, or for a host of that name, write http://${word}`,
      );
    }
    if (!looksLikePath(word)) return parseSeed(word);
    const stats = existsSync(word) && statSync(word);
    if (!stats) throw new UsageError(`cannot read ${word}: there is no such file or folder`);
    const dir = stats.isDirectory() ? join(word, '.') : dirname(word);
    let mount = mounts.find((known) => known.dir === dir);
    if (!mount) {
      const url = baseUrl
        ? absoluteUrl(parseSeed(baseUrl))
        : `http://folder-${mounts.length}.invalid/`;
      mounts.push((mount = { dir, url: url.endsWith('/') ? url : `${url}/` }));
    }
    const paths = stats.isDirectory() ? [...htmlFilesIn(dir)] : [word];
    if (paths.length === 0) throw new FatalError(`nothing to check: ${word} holds no HTML file`);
    return paths.map((path) => urlIn(mount, path));
  });
  if (baseUrl && mounts.length !== 1) throw new UsageError('--base-url goes with one folder');
  const names = words.map((word) => (looksLikePath(word) ? word : absoluteUrl(parseSeed(word))));
  return { names, seeds, mounts, areLocal: words.every(looksLikePath) };
}

function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch (error) {
    throw new FatalError(`cannot read the folder ${dir}: ${messageOf(error)}`);
  }
}

function* htmlFilesIn(dir: string): Iterable<string> {
  for (const entry of entriesOf(dir).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(dir, entry.name);
    if (!entry.isDirectory()) {
      if (/\.x?html?$/i.test(path)) yield path;
    } else if (entry.name !== 'node_modules' && entry.name !== '.git') {
      yield* htmlFilesIn(path);
    }
  }
}
