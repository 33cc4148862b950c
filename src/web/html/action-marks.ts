// How a page says that a link acts, and is not there to be read.
import type { Tag } from '../../text/html/tag.js';
import { isForgeryGuard, isSureVerb } from '../url/actions.js';
import type { Link } from '../url/link.js';

/** A label alone counts only with credentials: in a public manual, "DELETE" is the name of a page. */
export type ActionSign = 'marked' | 'labelled';

export const withSign = (link: Link, sign: ActionSign | undefined): Link =>
  sign ? { ...link, [sign === 'marked' ? 'action' : 'isLabelledAsAction']: true } : link;

const UNSAFE_METHOD = /^\s*(?:post|put|patch|delete)\s*$/i;
const METHOD = /[-:]method$/;
/** Such as htmx's `hx-delete`. A `data-post` of its own is as likely to name a blog's post. */
const UNSAFE_REQUEST = /^(?:data-)?[a-z]{2}-(?:post|put|patch|delete)$/;
const CONFIRMATION = /[-:]confirm(?:ation)?(?:$|[-.])/;
const ASKS_FIRST = /confirm\w*\s*\(/i;

/** The marks as a CSS selector, for a live page. A POST may only load more, so it takes a surer one. */
export const MARKED_AS_ACTION = `[data-confirm], [data-turbo-confirm], [hx-confirm], [hx-delete],
  [data-method="delete" i], [data-turbo-method="delete" i], [onclick*="confirm(" i]`;

/** None of the marks has a shorter name, which rules out `href`, `class` and `title` at once. */
const SHORTEST_MARK = 'hx-put'.length;

/** Whether a script would send the link with another method than GET, or would ask before following it. */
export const isMarkedAsAction = (link: Tag): boolean => link.someAttribute(SHORTEST_MARK, isMark);

function isMark(name: string, value: string): boolean {
  if (name === 'onclick') return ASKS_FIRST.test(value);
  if (METHOD.test(name)) return UNSAFE_METHOD.test(value);
  return UNSAFE_REQUEST.test(name) || (CONFIRMATION.test(name) && value !== 'false');
}

/** One word, which may follow an icon. */
const LABEL =
  /(?:\s{0,99}<\/?(?:i|b|span|img)\b[^<>]{0,200}>){0,4}\s{0,99}([^\s<]{2,12})\s{0,99}<\//y;
const NAMES_AN_OBJECT = /\?.|\/\d+\/[^.]*$/;

/** Whether a link to one object says just "Delete" or the like. `at` is where its start tag ends. */
export function isLabelledAsAction(href: string, html: string, at: number): boolean {
  if (!NAMES_AN_OBJECT.test(href)) return false;
  LABEL.lastIndex = at;
  return isSureVerb(LABEL.exec(html)?.[1] ?? '');
}

const SHORTEST_TOKEN = 8;

/** The page's token against forged requests, if this tag holds it. A link that repeats it acts, whatever it calls it. */
export function forgeryTokenIn(tag: Tag): string | undefined {
  const name = tag.attribute('name') ?? '';
  if (!isForgeryGuard(name) || /param|header|name/i.test(name)) return undefined;
  const token = tag.attribute(tag.name === 'meta' ? 'content' : 'value') ?? '';
  return token.length >= SHORTEST_TOKEN ? token : undefined;
}
