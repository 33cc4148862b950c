import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ignore from 'ignore';

export const isMarkdownFile = (path: string): boolean =>
  /\.(md|markdown|mdown|mkd|mdx)$/i.test(path);

/** A folder and those above it, up to the top of its Git repository. Empty if it is in none. */
export function upToRepository(dir: string): string[] {
  const folders = [resolve(dir)];
  for (let top = resolve(dir); !existsSync(join(top, '.git')); folders.push((top = dirname(top)))) {
    if (dirname(top) === top) return [];
  }
  return folders;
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
  const repository = upToRepository(dir).at(-1) ?? resolve(dir);
  // Whoever names an ignored folder wants it read.
  const top = isIgnored(repository, dir, true) ? resolve(dir) : repository;
  return (path, isFolder) => isIgnored(top, path, isFolder);
}
