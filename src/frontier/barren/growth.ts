// The segments by which a site's paths keep growing. Only a page at a directory-like path can show that.
import { LRUCache } from 'lru-cache';
import { targetOf } from '../../web/url/url.js';

type Links = readonly { readonly url: string }[];

/**
 * The first segments of the relative links of a page that links to itself one level down, as `/a/` does to `/a/a/`. Such a
 * page is served at any path, so those links never run out.
 */
export function repeatingSegments(url: string, links: Links): string[] {
  const directory = url.slice(0, url.lastIndexOf('/'));
  const prefix = `${directory}/`;
  const isBelow = (link: Links[number]): boolean =>
    link.url.length > url.length && link.url.startsWith(prefix);
  const ending = (link: Links[number]): string => link.url.slice(directory.length);
  const repeats = links.some((link) => isBelow(link) && url.endsWith(ending(link)));
  return repeats ? links.filter(isBelow).map((link) => ending(link).split('/')[1]!) : [];
}

/** A page of a manual may be reached in two ways, by its name and by its language. Three take facets. */
const WAYS = 3;

const segmentsOf = (url: string): string[] => targetOf(url).split('/').filter(Boolean);

/** Finds the facets that a shop writes into its paths, as in `/shop/red/wool/small`. */
export class PathFacets {
  /** For each set of segments, what was added to other pages' paths to arrive at it. */
  private readonly ways = new LRUCache<string, Set<string>>({
    maxSize: 20_000,
    sizeCalculation: () => 1,
  });

  /** The segments that this page's links have shown to combine freely. */
  shownBy(url: string, links: Links): string[] {
    if (/\?|\.\w+$/.test(targetOf(url))) return [];
    const own = segmentsOf(url);
    if (own.length < WAYS - 1) return [];
    const origin = url.slice(0, 1 - targetOf(url).length || undefined);
    return links.flatMap((link) => {
      if (link.url.length <= url.length || !link.url.startsWith(origin)) return [];
      const all = segmentsOf(link.url);
      const added = all.filter((segment) => !own.includes(segment));
      if (added.length > 2 || all.length !== own.length + added.length) return [];
      const key = origin + all.sort().join('/');
      const ways = (this.ways.get(key) ?? new Set<string>()).add(added.join('/'));
      this.ways.set(key, ways);
      return ways.size >= WAYS ? [...ways].flatMap((way) => way.split('/')) : [];
    });
  }
}
