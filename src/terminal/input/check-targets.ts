import { parse, resolve } from 'node:path';
import { isMarkdownFile } from '../../check/markdown-files.js';
import { urlIn, type Mount } from '../../check/mounts.js';
import { UsageError } from '../../errors.js';
import { absoluteUrl } from '../../web/url/url.js';
import { filesAt } from './check-files.js';
import { seedOrFault, parseSeed } from './seed-url.js';
import { looksLikePath } from './user-file.js';
import { storedSeedUrl } from '../../web/http/secret-keeper.js';

export interface Targets {
  /** The targets as a report shows them, without passwords. */
  readonly names: readonly string[];
  readonly seeds: readonly string[];
  readonly mounts: readonly Mount[];
  /** Whether all of them are on disk. */
  readonly areLocal: boolean;
}

/** Reads `URL|FOLDER…`. Every page in a folder is a seed, so those that nothing links to count. */
export async function targetsOf(
  words: readonly string[],
  baseUrl: string | undefined,
): Promise<Targets> {
  const mounts = new Map<string, Mount>();
  const mount = (
    key: string,
    made: Omit<Mount, 'url'>,
    url = `http://folder-${mounts.size}.invalid/`,
  ): Mount => {
    const found = mounts.get(key) ?? { ...made, url: url.replace(/\/?$/, '/') };
    mounts.set(key, found);
    return found;
  };
  const seeds: string[][] = [];

  for (const word of words) {
    if (!isPath(word)) {
      seeds.push([parseSeed(word)]);
      continue;
    }
    const { dir, root, pages, markdown } = filesAt(word);
    if (pages.length > 0) {
      const site = mount(`site ${dir}`, { dir }, baseUrl && absoluteUrl(parseSeed(baseUrl)));
      seeds.push(pages.map((path) => urlIn(site, path)));
    }
    if (markdown.length > 0) {
      const { markdownAsHtml: render } = await import('../../check/markdown.js');
      const repository = mount(`forge ${root}`, {
        dir: parse(resolve(root)).root,
        forge: { root, files: new Set(), render },
      });
      for (const path of markdown) repository.forge?.files.add(resolve(path));
      seeds.push(markdown.map((path) => urlIn(repository, path)));
    }
  }
  if (baseUrl && [...mounts.values()].filter(({ forge }) => !forge).length !== 1)
    throw new UsageError('--base-url goes with one folder of HTML');
  const names = words.map((word) =>
    isPath(word) ? word : storedSeedUrl(absoluteUrl(parseSeed(word))),
  );
  return {
    names,
    seeds: seeds.flat(),
    mounts: [...mounts.values()],
    areLocal: words.every(isPath),
  };
}

/** A bare word such as `dist` is more likely a folder that is missing than a host. */
const isPath = (word: string): boolean =>
  looksLikePath(word) ||
  (isMarkdownFile(word) && !word.includes(':') && !/^[\w-]+\.[^/]+\//.test(word)) ||
  (/^[\w-]+(\/.*)?$/.test(word) && typeof seedOrFault(word) === 'string');
