import { LRUCache } from 'lru-cache';
import type { CrawlEvent } from '../../frontier/events.js';
import { count } from '../../text/format/figures.js';
import { originOf, targetOf } from '../../web/url/url.js';

/** Pages of one pattern that span this many depths are taken for an endless series. */
const LONG_CHAIN = 100;
/** A calendar: this many pages over this many levels, with dates this far ahead. */
const CALENDAR = { pages: 100, levels: 3, years: 5 };
/** Facets: this many pages, which outnumber the choices that they are made of by this much. */
const FACETS = { pages: 200, perChoice: 4, together: 3 };

const MAX_PATTERNS = 2000;
const MAX_CHOICES = 1000;
const MAX_WARNINGS = 3;

const YEAR = /(?<!\d)(2\d{3})[-/_](?:0?[1-9]|1[0-2])(?!\d)|(?:year|[?&]y)=(2\d{3})(?!\d)/i;

/** The pages whose URLs match one regular expression. */
interface Family {
  pages: number;
  readonly depths: Set<number>;
  /** For each query pair or path segment, the places in the URL where it has been, as bits. */
  readonly choices: Map<string, number>;
}

/**
 * Watches a crawl for URL spaces that may have no end. No one URL of a calendar or of facets is
 * wrong, and a large site can look the same, so these are for the user to judge.
 */
export class GrowthWatch {
  private readonly families = new LRUCache<string, Family>({ max: MAX_PATTERNS });
  private readonly warned: RegExp[] = [];

  constructor(private readonly thisYear: number) {}

  /** The warning that this event calls for, if any. */
  see(event: CrawlEvent): string | undefined {
    if (event.type !== 'fetched' || event.status !== 200 || event.depth === 0) return undefined;
    const { url, depth } = event;
    if (this.warned.length === MAX_WARNINGS || this.warned.some((known) => known.test(url)))
      return undefined;
    const [origin, target] = [literal(originOf(url)), targetOf(url)];
    const [path = '', query] = target.split(/\?(.*)/s);
    return (
      this.series(origin, path, query, depth) ??
      (query ? this.queryFacets(origin, path, query) : this.pathFacets(origin, path))
    );
  }

  /** URLs that differ only in numbers or in the values of a query, and lead ever deeper. */
  private series(
    origin: string,
    path: string,
    query: string | undefined,
    depth: number,
  ): string | undefined {
    if (query === undefined && !/\d/.test(path)) return undefined;
    const names = query?.split('&').map((pair) => literal(pair).replace(/=.*/s, '=[^&]*'));
    const pattern = `^${origin}${literal(path).replace(/%[\da-f]{2}|\d+/gi, (run) => (run[0] === '%' ? run : '\\d+'))}${names ? `\\?${names.join('&')}` : ''}$`;
    const { pages, depths } = this.family(pattern);
    if (depths.add(depth).size >= LONG_CHAIN) {
      return this.warn(pattern, `${count(pages)} pages that lead ever deeper, like a calendar`);
    }
    if (pages < CALENDAR.pages || depths.size < CALENDAR.levels) return undefined;
    const date = YEAR.exec(`${path}?${query ?? ''}`);
    const ahead = Number(date?.[1] ?? date?.[2]) - this.thisYear;
    // A number that is much further out than the pages could have led is no year.
    if (!(ahead > CALENDAR.years && ahead <= CALENDAR.years + depths.size)) return undefined;
    return this.warn(
      pattern,
      `${count(pages)} pages of a calendar, up to ${this.thisYear + ahead}`,
    );
  }

  private queryFacets(origin: string, path: string, query: string): string | undefined {
    const choices = query.split(/[&,|]|%2C|%7C/i);
    if (choices.length < FACETS.together) return undefined;
    return this.facets(`^${origin}${literal(path)}\\?.*([&,|]|%2C|%7C)`, choices, () => true);
  }

  /** In a tree such as /en/v2/guide, each name keeps its place. Facets turn up in any. */
  private pathFacets(origin: string, path: string): string | undefined {
    const [top = '', ...segments] = path.split('/').filter(Boolean);
    if (segments.length < FACETS.together) return undefined;
    const changePlaces = (places: number[]): boolean =>
      places.filter((bits) => bits & (bits - 1)).length > places.length * 0.7;
    return this.facets(`^${origin}/${literal(top)}/[^/]+/[^/]+/.`, segments, changePlaces);
  }

  private facets(
    pattern: string,
    made: readonly string[],
    fits: (places: number[]) => boolean,
  ): string | undefined {
    const { pages, choices } = this.family(pattern);
    if (choices.size > MAX_CHOICES) return undefined;
    made.forEach((choice, at) => choices.set(choice, (choices.get(choice) ?? 0) | (1 << at)));
    if (
      pages < Math.max(FACETS.pages, FACETS.perChoice * choices.size) ||
      !fits([...choices.values()])
    )
      return undefined;
    return this.warn(
      pattern,
      `${count(pages)} pages that only combine ${count(choices.size)} choices, like facets`,
    );
  }

  /** Counts one more page of a pattern. */
  private family(pattern: string): Family {
    const { families } = this;
    const family = families.get(pattern) ?? { pages: 0, depths: new Set(), choices: new Map() };
    families.set(pattern, family);
    family.pages++;
    return family;
  }

  private warn(pattern: string, what: string): string {
    this.warned.push(new RegExp(pattern));
    return `one pattern of URLs may have no end: ${what}. To leave it out, add --exclude '${pattern}'`;
  }
}

/** As a regular expression that can stand between single quotes in a shell. */
const literal = (text: string): string =>
  text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll("'", '.');
