// Which URLs may be barren at all, and how much a barren one says of the others.
import { has, Role } from '../../store/roles.js';
import { isDated, isPager, shapeOf, type Shape } from '../../web/url/shape.js';
import { originOf } from '../../web/url/url.js';
import type { Candidate } from '../candidate.js';
import type { Experience, Memory } from './memory.js';
import { WEIGHT, type Yield } from './yield.js';

/** A chain of paths soon gets this deep, and a site's own tree seldom does. */
const CHAIN_DEPTH = 10;
const GROWING = '/…';
/** It stands for a revision or a session, and seldom for a page. */
const HASH = /^[\da-f]{32,}$/i;
/** The user or the site has named these, so they are never in doubt. */
const NAMED = Role.seed | Role.listed | Role.followed | Role.chosen | Role.sitemap | Role.embedded;

/** A URL that may be barren, and the names under which its kind is counted. */
export interface Doubt {
  readonly shape: Shape;
  /** Its shape, once for each parameter whose value is new: a new id and a new session are not alike. */
  readonly names: readonly string[];
  /** The name under which its parameters are counted across the site. Absent for a pager, or if they have led to a good page here. */
  readonly siteWide?: string;
  /** The one value that tells it from those that were fetched, if there is just one. */
  readonly id?: string;
}

/** Rules out the pages of a static site at next to no cost. */
export const mayBeInDoubt = ({ url, depth }: Candidate, { growing }: Experience): boolean =>
  url.includes('?') || depth >= CHAIN_DEPTH || growing.length > 0;

/** What is remembered of a URL that was fetched: its path, and then each of its values. */
export function tracesOf(url: string, { path, params }: Shape): string[] {
  const base = originOf(url) + path;
  return [base, ...params.map(([name, value]) => `${base}?${name}=${value}`)];
}

/** Only another query on a path that was fetched is ever in doubt, or a shape that feeds on itself. */
export function doubtAbout(
  link: Candidate,
  experience: Experience,
  memory: Memory,
): Doubt | undefined {
  if (!mayBeInDoubt(link, experience) || has(link, NAMED) || link.request?.method) return undefined;
  const shape = shapeOf(link.url);
  const { path, params, place, query } = shape;
  if (path.split('/').filter((segment) => experience.growing.includes(segment)).length > 1)
    return { shape, names: [GROWING] };
  if (!query)
    return link.depth >= CHAIN_DEPTH && place.includes('*') ? { shape, names: [place] } : undefined;
  const [base, ...values] = tracesOf(link.url, shape);
  if (!memory.has(base!)) return undefined;

  const name = place + query;
  const isSingle = params.length === 1;
  const fresh = params.filter((_, at) => isSingle || !memory.has(values[at]!));
  const names =
    isSingle || fresh.length === 0 ? [name] : fresh.map(([param]) => `${name} ${param}`);
  const hasHadLuck = [name, ...names].some((each) => experience.yields[each]?.fruitful);
  const siteWide = hasHadLuck || isPager(shape) ? undefined : query;
  return { shape, names, siteWide, id: fresh.length === 1 ? fresh[0]![1] : undefined };
}

/** In what way a visit was barren. */
export interface Barrenness {
  /** It leads on to a new URL of its own kind, as a month of a calendar does. */
  readonly isChain: boolean;
  /** It says `noindex`. */
  readonly isHidden: boolean;
  readonly isMissing: boolean;
  /** A barren page led to it, so there may be no end of its kind. */
  readonly isFromBarren: boolean;
}

/** How much a barren visit counts against its shape, of which `known` is the record. */
export function weightOf({ shape, names, id }: Doubt, how: Barrenness, known: Yield): number {
  if (names[0] === GROWING) return WEIGHT.wary;
  if (how.isChain) return how.isHidden ? WEIGHT.wary : WEIGHT.patient;
  // Paths that lead no further have an end.
  if (!shape.query) return 0;
  const isId = id !== undefined && (known.lastPath ?? shape.path) === shape.path;
  const isNumber = isId && /^\d+$/.test(id);
  // A list of ids on one path has an end too, though it may have long gaps, or pages that differ in little but the id.
  if (isId && !how.isHidden && how.isMissing) return WEIGHT.patient;
  if (isNumber && !how.isHidden) return 0;
  // Real pages link to runs of unwritten articles, withdrawn products and empty months, and then to a good one.
  const isName = isId && !HASH.test(id) && (shape.params.length === 1 || known.fruitful > 0);
  const isListed = isNumber || isName || isPager(shape) || isDated(shape);
  if (!how.isFromBarren && isListed) return WEIGHT.patient;
  return isId && !how.isHidden ? WEIGHT.wary : WEIGHT.usual;
}

/** The gaps in one list or chain say nothing of other places. */
export function siteWideWeightOf(weight: number, how: Barrenness): number {
  if (weight < WEIGHT.usual) return 0;
  return how.isHidden ? WEIGHT.usual : WEIGHT.siteWide;
}
