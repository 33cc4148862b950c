import { posix, type ParsedPath } from 'node:path';
import { groupBy } from '../group-by.js';
import { typosBetween } from '../text/search/near.js';

/** Each missing name is compared with its neighbours. Past this many comparisons, a check suggests no more. */
const MAX_COMPARISONS = 3_000_000;
const MAX_NAME = 300;
const MAX_TYPOS = 4;

const bare = (name: string): string => name.toLowerCase().replace(/[-_ .]|%20/g, '');

/** How unlike two names are, from 0 to 1; Infinity if one is hardly meant for the other. */
function gapBetween(wanted: string, other: string): number {
  const [short = '', long = ''] = [bare(wanted), bare(other)].sort((a, b) => a.length - b.length);
  if (long.length > MAX_NAME) return Infinity;
  const typos = typosBetween(short, long);
  const gap = typos / (long.length || 1);
  const isPart = short.length >= 4 && gap < 0.7 && (long.startsWith(short) || long.endsWith(short));
  return isPart || (gap <= 1 / 3 && typos <= MAX_TYPOS) ? gap : Infinity;
}

function least(names: readonly string[], costOf: (name: string) => number): string | undefined {
  let [best, lowest]: [string | undefined, number] = [undefined, Infinity];
  // Of equals, the first in the alphabet wins, so that the order of the answers plays no part.
  for (const name of names) {
    const cost = costOf(name);
    if (cost < lowest || (cost === lowest && best && name < best)) [best, lowest] = [name, cost];
  }
  return best;
}

/** `docs/a.md`, `docs/a/README.md` and `docs/a/index.html` are all `a` in `docs`. */
const partsOf = (path: string): ParsedPath =>
  posix.parse(path.replace(/\/(index\.html?|readme\.md)?$/i, ''));

/** The files that can stand in for each other. A missing picture is not mended with a page. */
const kindOf = ({ ext }: ParsedPath): string =>
  /^(\.(x?html?|md|mdx|markdown|php|txt|rst))?$/i.test(ext)
    ? 'page'
    : ext.toLowerCase().replace(/^\.(png|jpe?g|gif|svg|webp|avif)$/, 'image');

/** Finds what a broken link was most likely meant to name. */
export class Suggestions {
  private comparisons = 0;

  anchor(wanted: string, anchors: readonly string[]): string | undefined {
    return least(this.affordable(anchors), (anchor) => gapBetween(wanted, anchor));
  }

  /** For paths or URLs: one of nearly the same name in the same folder, or of the same name in another. */
  among(paths: readonly string[]): (missing: string) => string | undefined {
    const byFolder = groupBy(paths, (path) => partsOf(path).dir);
    const byName = groupBy(paths, (path) => bare(partsOf(path).name));
    return (missing) => {
      const wanted = partsOf(missing);
      const near = [byFolder.get(wanted.dir) ?? [], byName.get(bare(wanted.name)) ?? []];
      return least(this.affordable(...near), (path) => {
        const found = partsOf(path);
        if (path === missing || kindOf(found) !== kindOf(wanted)) return Infinity;
        // A move costs less than one typo in a name of twenty letters.
        const move = Math.min(typosBetween(wanted.dir, found.dir), 400) / 10_000;
        return gapBetween(wanted.name, found.name) + move + Number(found.ext !== wanted.ext) / 1e5;
      });
    };
  }

  private affordable(...lists: (readonly string[])[]): readonly string[] {
    for (const { length } of lists) this.comparisons += length;
    return this.comparisons > MAX_COMPARISONS ? [] : lists.flat();
  }
}
