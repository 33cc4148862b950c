import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, type Dirent } from 'node:fs';
import { basename, dirname, join, parse, relative, resolve, sep } from 'node:path';
import ignore from 'ignore';
import { FatalError, messageOf } from '../errors.js';
import { byText } from '../text/format/printable.js';

export const isMarkdownFile = (path: string): boolean =>
  /\.(md|markdown|mdown|mkd|mdx)$/i.test(path);

export const isHtmlFile = (path: string): boolean => /\.x?html?$/i.test(path);

/** The top of the Git repository that a folder lies in, ignored or not. */
export function gitTopOf(dir: string): string | undefined {
  const folder = resolve(dir);
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitTopOf(dirname(folder));
}

/** Gives a test for what Git would ignore under a folder. Folders must be tested before what is in them. */
export function gitIgnoreUnder(dir: string): (path: string, isFolder: boolean) => boolean {
  const rules = new Map<string, ignore.Ignore | undefined>();
  const rulesIn = (folder: string): ignore.Ignore | undefined => {
    const file = join(folder, '.gitignore');
    if (!rules.has(folder))
      rules.set(
        folder,
        existsSync(file)
          ? ignore().add(readFileSync(file, 'utf8').replace(/^\ufeff/, ''))
          : undefined,
      );
    return rules.get(folder);
  };
  const isIgnored = (top: string, path: string, isFolder: boolean): boolean => {
    // As in Git, the nearest .gitignore that has a rule for the path decides.
    for (let folder = resolve(path); folder !== top;) {
      folder = dirname(folder);
      const verdict = rulesIn(folder)?.test(
        relative(folder, path).replaceAll(sep, '/') + (isFolder ? '/' : ''),
      );
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  };
  const repository = gitTopOf(dir) ?? resolve(dir);
  // Whoever names an ignored folder wants it read.
  const top = isIgnored(repository, dir, true) ? resolve(dir) : repository;
  return (path, isFolder) => isIgnored(top, path, isFolder);
}

/** The top of the repository that a folder is a part of. One that Git ignores is a part of none. */
export function repositoryOf(dir: string): string | undefined {
  const top = gitTopOf(dir);
  return top && !leftOutOf(top)(resolve(dir), true) ? top : undefined;
}

/** Gives a test for the paths that a repository's forge lacks, since Git ignores them. */
export function leftOutOf(top: string): (path: string, isFolder: boolean) => boolean {
  const isIgnored = gitIgnoreUnder(top);
  return (path, isFolder) => {
    if (relative(top, path).split(sep)[0] === '..' || parse(path).root !== parse(top).root)
      return false;
    if (!isIgnored(path, isFolder)) return false;
    // What was added by force is there all the same. A repository's settings must start no program.
    const listing = [
      '-c',
      'core.fsmonitor=',
      '--literal-pathspecs',
      'ls-files',
      '--',
      basename(path),
    ];
    return !spawnSync('git', listing, { cwd: dirname(path) }).stdout?.length;
  };
}

export function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch (error) {
    throw new FatalError(`cannot read the folder ${dir}: ${messageOf(error)}`);
  }
}

export function* filesIn(
  dir: string,
  isIgnored: (path: string, isFolder: boolean) => boolean,
): Iterable<string> {
  for (const entry of entriesOf(dir).sort((a, b) => byText(a.name, b.name))) {
    const path = join(dir, entry.name);
    if (
      entry.name === 'node_modules' ||
      entry.name === '.git' ||
      isIgnored(path, entry.isDirectory())
    )
      continue;
    if (entry.isDirectory()) yield* filesIn(path, isIgnored);
    else yield path;
  }
}
