// How a page says that a link acts, and is not there to be read.
import type { Tag } from '../../text/html/tag.js';
import { isCommand, isForgeryGuard } from '../url/actions.js';
import type { Link } from '../url/link.js';

/** A label alone counts only with credentials: in a public manual, "DELETE" is the name of a page. */
export type ActionSign = 'marked' | 'labelled';

export const withSign = (link: Link, sign: ActionSign | undefined): Link =>
  sign ? { ...link, [sign === 'marked' ? 'action' : 'isLabelledAsAction']: true } : link;

const UNSAFE_METHOD = /^\s*(?:post|put|patch|delete)\s*$/i;
const METHOD = /^(?:data-(?:(?:turbo|ajax|request|remote|http|link)-)?|up-|form)method$/;
const UNSAFE_REQUEST = /^(?:data-)?(?:hx|ic)-(?:post|put|patch|delete)/;
const CONFIRMATION = /[-:]confirm(?:ation)?(?:$|[-.])/;
const ASKS_FIRST = /\bconfirm(?!ation)\w*\s*\(|return\s+[\w.]*confirm/i;
/** A button or an icon that fills the link may be the one that asks. */
const CHILD_ASKS_FIRST =
  /\s{0,99}<(?:button|input|img)\b[^<>]{0,300}(?:\bconfirm\(|data-confirm=)/iy;

/** The marks as a CSS selector, for a live page. A POST may only load more, so it takes a surer one. */
export const MARKED_AS_ACTION = `[data-confirm], [data-turbo-confirm], [hx-confirm], [hx-delete],
  [data-method="delete" i], [data-turbo-method="delete" i], [onclick*="confirm(" i]`;

/** None of the marks has a shorter name, which rules out `href`, `class` and `title` at once. */
const SHORTEST_MARK = 'hx-put'.length;

/** How a link's own markup says that it acts, if it does. */
export function signOfLink(link: Tag, href: string, html: string): ActionSign | undefined {
  CHILD_ASKS_FIRST.lastIndex = link.end;
  if (link.someAttribute(SHORTEST_MARK, isMark) || CHILD_ASKS_FIRST.test(html)) return 'marked';
  return namesAnObject(href) && labelsOf(link, html).some(isCommand) ? 'labelled' : undefined;
}

/** Whether a script would send the link with another method than GET, or would ask before following it. */
function isMark(name: string, value: string): boolean {
  if (name === 'onclick') return ASKS_FIRST.test(value);
  if (METHOD.test(name)) return UNSAFE_METHOD.test(value);
  return UNSAFE_REQUEST.test(name) || (CONFIRMATION.test(name) && value !== 'false');
}

const HAS_ID = /\/\d+(?:\/[^.]*)?$/;
const namesAnObject = (href: string): boolean =>
  href.includes('?') || (!href.includes('.html') && HAS_ID.test(href));
const LONGEST_CONTENT = 400;

/** A short link's text, or else what its icon is called. A count, as in "Trash (2)", makes it a list. */
function labelsOf(link: Tag, html: string): string[] {
  if (link.name === 'input') return [link.attribute('value') ?? ''];
  const following = html.slice(link.end, link.end + LONGEST_CONTENT);
  const content = following.slice(0, Math.max(following.search(/<\/(?:a|button)>/i), 0));
  const text = content.replace(/<[^<>]*>/g, ' ').trim();
  if (/\d/.test(text)) return [];
  if (/[a-z]{2}/i.test(text.replace(/&\w+;/g, ''))) return [text];
  const alt = /\balt=["']([^"']*)/i.exec(content)?.[1];
  return [link.attribute('title'), link.attribute('aria-label'), alt].map((label) => label ?? '');
}

const SHORTEST_TOKEN = 8;

/** The page's token against forged requests, if this tag holds it. A link that repeats it acts, whatever it calls it. */
export function forgeryTokenIn(tag: Tag): string | undefined {
  const name = tag.attribute('name') ?? '';
  if (!isForgeryGuard(name) || /param|header|name/i.test(name)) return undefined;
  const token = tag.attribute(tag.name === 'meta' ? 'content' : 'value') ?? '';
  return token.length >= SHORTEST_TOKEN ? token : undefined;
}
