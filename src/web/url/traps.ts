import { unescape } from 'node:querystring';
import { routeOf, targetOf } from './url.js';

const MAX_URL_LENGTH = 2048;
const MAX_REPEATS = 4;
/** A sign-on passes a URL within a URL within a URL, but no deeper. */
const MAX_NESTING = 3;

const OVER_ESCAPED = new RegExp(`%(25){${MAX_NESTING}}[\\da-f]{2}`, 'i');
/** What is left in front of a parameter's name when `&amp;` is taken for a part of it. */
const AMP = /^(?:(?:amp|#0*38);)+/i;
/** Parameters that have one value. A page that adds another to its own URL does so for ever. */
const SINGLE = /^(?:p|pg|page|paged|offset|start|limit|sort|order|orderby|dir|view|lang|locale)$/i;

/** Whether a URL looks like one of an endless series: too long, or made from itself over and over. */
export function isTrap(url: string): boolean {
  if (url.length > MAX_URL_LENGTH) return true;
  const target = targetOf(url) + routeOf(url);
  if (OVER_ESCAPED.test(target)) return true;
  const parts = target.split(/[/?&;#]/);
  const repeats = parts.length - new Set(parts).size;
  if (repeats >= MAX_REPEATS && (repeatsOnePart(parts) || repeatsManyParts(target))) return true;
  const mark = target.indexOf('?');
  return mark >= 0 && feedsOnItself(target.slice(mark + 1));
}

/** Numbers and empty parts repeat in honest paths too: /tiles/0/0/0/0/0.png, /proxy/https://… */
const isWord = (part: string): boolean => !/^\d*$/.test(part);

function repeatsOnePart(parts: readonly string[]): boolean {
  const counts = new Map<string, number>();
  for (const part of parts) {
    const count = (counts.get(part) ?? 0) + 1;
    if (count > (isWord(part) ? MAX_REPEATS : 2 * MAX_REPEATS)) return true;
    counts.set(part, count);
  }
  return false;
}

/**
 * Relative links on a page that answers at any path: /a/b/a/c/b/a/c. One stretch that comes twice is
 * honest, as in /org/acme/tools/io/net/source/org/acme/tools/io/net.
 */
function repeatsManyParts(target: string): boolean {
  const words = target.split(/[/?&#]/).filter(isWord);
  const firsts = words.flatMap((word, at) => (words.indexOf(word) < at ? words.indexOf(word) : []));
  return firsts.length > MAX_REPEATS && firsts.some((first, at) => first !== firsts[0]! + at);
}

/** Whether a query holds earlier ones: nested in a value, or copied and added to. */
function feedsOnItself(query: string): boolean {
  if (unescaped(query).split(/\?[\w-]+=/).length - 1 > MAX_NESTING) return true;
  const seen = new Map<string, { times: number; mangled?: string }>();
  for (const pair of query.split('&')) {
    const spelling = pair.split('=', 1)[0]!;
    const plain = unescaped(spelling);
    const name = plain.replace(AMP, '');
    if (plain.length - name.length > MAX_NESTING * 'amp;'.length) return true;
    const earlier = seen.get(name);
    const times = (earlier?.times ?? 0) + 1;
    const mangled = name === plain ? earlier?.mangled : spelling;
    // Mangled in two ways, it has been through the same mistake twice.
    if (earlier?.mangled !== undefined && earlier.mangled !== mangled) return true;
    if (times > (SINGLE.test(name) ? MAX_NESTING : Infinity)) return true;
    seen.set(name, { times, mangled });
  }
  return false;
}

/** Undoes any number of escapings. */
const unescaped = (text: string): string =>
  text.includes('%') ? unescape(text.replace(/%(?:25)+(?=[\da-f]{2})/gi, '%')) : text;
