// What has become of a page that a crawl has a copy of, and whether two pages have gone the same way.
import { unescape } from 'node:querystring';
import type { PageWords } from '../../web/html/page-words.js';
import { originOf, parseUrl, targetOf, withoutQuery } from '../../web/url/url.js';

export type Fate =
  /** It says much what it said. */
  | { readonly type: 'kept' }
  /** It gives no page, or a file in place of one. A request that failed has no answer. */
  | { readonly type: 'missing'; readonly answer?: string }
  | { readonly type: 'moved'; readonly location: string; readonly place: string }
  | Replaced;

interface Replaced {
  readonly type: 'replaced';
  readonly now: PageWords;
  /** Undefined if the copy was not saved, or has no words. */
  readonly before: PageWords | undefined;
}

export const KEPT: Fate = { type: 'kept' };

/** A page that loses this many words, or a quarter of all that it had, may have become a notice. */
const MANY_WORDS = 12;
/** A notice may have one word of its own, such as a reference, for this many that all its pages share. */
const SHARED_PER_STRAY = 4;

const hasDigit = (word: string): boolean => /\d/.test(word);
const without = (words: Iterable<string>, others: ReadonlySet<string>): string[] =>
  [...words].filter((word) => !others.has(word));

export function fateOfText(now: PageWords, before: PageWords | undefined): Fate {
  if (!before) return { type: 'replaced', now, before };
  const lost = without(before.words, now.words).length;
  const hasLostMuch = lost > 0 && lost >= Math.min(MANY_WORDS, before.words.size / 4);
  // Other numbers in the same words are news, such as prices.
  const isReworded = [
    ...without(now.words, before.words),
    ...without(before.words, now.words),
  ].some((word) => !hasDigit(word));
  const isLocked = now.hasPasswordField && !before.hasPasswordField;
  return (hasLostMuch && isReworded) || isLocked ? { type: 'replaced', now, before } : KEPT;
}

/**
 * The `place` of a redirect is its target less the parameters that say where the visitor came from.
 * Another site cannot be asked what is there, so its parameters count only if they come from the URL.
 */
export function fateOfRedirect(url: string, location: string): Fate {
  const path = unescape(targetOf(url)).slice(1);
  const isEcho = (value: string): boolean =>
    path ? unescape(value).includes(path) : /\/$|^$/.test(value);
  const isTelling = (value: string): boolean =>
    !isEcho(value) && (originOf(location) === originOf(url) || path.includes(value));
  const params = [...(parseUrl(location)?.searchParams ?? [])].filter(([, value]) =>
    isTelling(value),
  );
  return { type: 'moved', location, place: withoutQuery(location) + JSON.stringify(params) };
}

export function isSameWay(a: Fate, b: Fate): boolean {
  if (a.type === 'kept' || b.type === 'kept') return false;
  if (a.type === 'replaced' && b.type === 'replaced') return isLike(a, b) && isLike(b, a);
  if (a.type === 'moved' && b.type === 'moved') return a.place === b.place;
  // A server that has lost its site often shows a stock page at the root, and 404 everywhere else.
  return ![a, b].some((fate) => fate.type === 'replaced' && isOfItsSite(fate));
}

export const isLoginForm = (fate: Fate): boolean =>
  fate.type === 'replaced' && fate.now.hasPasswordField && !fate.before?.hasPasswordField;

/** A page that is gone is not "temporarily" so, nor down for maintenance. */
const AWAY =
  /^(?:mainten|manuten|mantenim|wartung|onderhoud|обслуживан|temporar|outage|database$|维$|維$)/;

/** Whether it shows a sign of its own of a site in trouble, which a home page from a cache does not outweigh. */
export const looksLikeTrouble = (fate: Fate): boolean =>
  isLoginForm(fate) ||
  (fate.type === 'replaced' &&
    without(fate.now.words, fate.before?.words ?? new Set()).some((word) => AWAY.test(word)));

const isOfItsSite = (fate: Replaced): boolean =>
  !isLoginForm(fate) &&
  (fate.now.title === fate.before?.title ||
    [...fate.now.hrefs].some((href) => fate.before?.hrefs.has(href)));

/** Whether a page says nothing that the other does not, but for a time or a random reference. */
function isLike({ now, before }: Replaced, other: Replaced): boolean {
  const own = without(now.words, other.now.words);
  // With nothing to compare, a short number may be all that the page is about.
  if (!before) return own.every((word) => hasDigit(word) && word.length > 4);
  const ownBefore = without(before.words, other.before?.words ?? new Set());
  const fresh = without(own, before.words);
  const hasKeptItsOwn = 4 * (own.length - fresh.length) > ownBefore.length;
  const shared = without(now.words, before.words).length - fresh.length;
  const strays = fresh.filter((word) => !hasDigit(word)).length;
  return !hasKeptItsOwn && strays <= Math.round(shared / SHARED_PER_STRAY);
}

/** What pages with this fate do, to end a sentence. */
export function describe(fate: Fate): string {
  if (fate.type === 'moved') return `redirect to ${withoutQuery(fate.location)}`;
  if (fate.type === 'missing') return `answer ${fate.answer}`;
  return isLoginForm(fate) ? 'show a login form' : 'show one and the same text';
}
